import shutil

import pytest

from fast_memory.adapters.postgres import Database
from fast_memory.adapters.postgres_connect import Address, connect
from fast_memory.bundled import bundled
from fast_memory.errors import ConfigurationError, DatabaseUnavailable
from fast_memory.records.ids import new_id
from fast_memory.store.migrate import migrate
from tests.support.harness import at_once

FILES = [file.name for file in sorted(bundled("schema").glob("*.sql"))]


@pytest.fixture
def empty(postgres, request):
    name = f"db_{new_id()}"
    with connect(Address.parse(postgres.url)) as connection:
        connection.run(f"CREATE DATABASE {name} {getattr(request, 'param', '')}")
    address, _, options = postgres.url.partition("?")
    database = Database(lambda _: f"{address.rpartition('/')[0]}/{name}?{options}")
    yield database
    database.close()


def test_several_at_once_apply_each_file_once(empty):
    assert sorted(at_once(4, lambda _: migrate(empty))) == [[], [], [], FILES]


def test_a_failed_migration_names_its_file_and_leaves_nothing(empty, tmp_path):
    folder = shutil.copytree(bundled("schema"), tmp_path / "schema")
    (folder / "900_bad.sql").write_text("SELECT 1; ALTER TABLE nowhere ADD x int;")
    with pytest.raises(DatabaseUnavailable, match=r"900_bad\.sql.*nowhere"):
        migrate(empty, folder)
    assert migrate(empty) == FILES


def test_this_code_runs_on_a_schema_that_has_gained_columns(api, empty):
    migrate(empty)
    api.configure(FAST_MEMORY_DATABASE_URL=empty._url(False))
    for table in api.tables():
        api.sql(f"ALTER TABLE {table} ADD added_later integer NOT NULL DEFAULT 1")
    api.remember("Plays cello")
    api.answer("cello?", session_id="s")
    assert "added_later" not in str([api.recall("cello"), api.get("export")])


@pytest.mark.parametrize(
    "empty", ["TEMPLATE template0 ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C'"], indirect=True
)
def test_a_database_that_cannot_hold_every_script_is_refused(empty):
    with pytest.raises(ConfigurationError, match="LATIN1"):
        migrate(empty)
