"""What lets the tables be spread by user. These read the schema and the SQL; none of them runs Citus."""

import re

import pytest

from fast_memory.adapters.statements import statements_in
from tests.deploy.stack import ROOT

FILES = [file for file in ROOT.glob("shared/**/*.sql") if file.stem not in ("across_users", "scope", "fragments")]
FILES = [file for file in FILES if file.parent.name != "catalog"]
STATEMENTS = {f"{file.stem}.{name}": text for file in FILES for name, text in statements_in(file).items()}


def scope_at(text, start):
    """From `start` to the end of its own query or clause, with what is nested in it left out."""
    kept, depth = "", 0
    for character in text[start:]:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        kept += character * (depth == 0)
    return re.split(r"\b(?:UNION|INTERSECT|EXCEPT)\b", kept)[0]


def tables_not_tied_to_the_user(text, tables):
    loose = []
    for use in re.finditer(
        rf"(FROM|JOIN|UPDATE|USING|INTO|,)\s+({'|'.join(tables)})\b(?![.,])(?: AS)?( [a-z_]+\b)?", text
    ):
        keyword, table, alias = use.groups()
        scope = scope_at(text, use.end())
        if keyword == "INTO":
            tied = re.match(r"\s*\(\s*user_id\b[^)]*\)\s*(VALUES\s*\(|SELECT)\s*:user_id\b", text[use.end() :])
        else:
            tied = re.search(rf"(?<![\w.])({(alias or table).strip()}\.)?user_id = :user_id\b", scope)
            tied = tied and not re.search(r"\bOR\b", re.sub(r"(?s)^.*?\bWHERE\b", "", scope).split("ORDER BY")[0])
        loose += [] if tied else [table]
    return loose


def test_every_table_in_a_users_statement_is_tied_to_that_user(api):
    tables = api.users_tables()
    without_user = {name.split(".")[0] for name, text in STATEMENTS.items() if ":user_id" not in text}
    assert without_user == {"migrate", "postgres"}  # which touch none of these tables
    loose = {name: found for name, text in STATEMENTS.items() if (found := tables_not_tied_to_the_user(text, tables))}
    assert loose == {}


@pytest.mark.parametrize(
    "text",
    [
        "SELECT 1 FROM memories WHERE id = :id",
        "SELECT 1 FROM memories WHERE user_id = :user_id AND pinned OR sensitive",
        "SELECT 1 FROM memories WHERE id IN (SELECT id FROM users WHERE user_id = :user_id)",
        "SELECT 1 FROM users u JOIN memories m ON true WHERE u.user_id = :user_id",
        "SELECT 1 FROM memories UNION SELECT 1 FROM users WHERE user_id = :user_id",
        "INSERT INTO memories (user_id, id) SELECT user_id, id FROM json_to_recordset(:rows)",
    ],
)
def test_that_check_finds_a_loose_table(text):
    assert tables_not_tied_to_the_user(text, ["users", "memories"]) == ["memories"]


def test_the_user_leads_every_key_and_every_index_but_the_schedules(api):
    indexes = api.sql("""
        SELECT json_build_array(tablename, indexname, indexdef) FROM pg_indexes
        WHERE schemaname = 'public' AND tablename <> 'fast_memory_migrations'
            AND NOT starts_with(tablename, 'catalog')""")
    assert {table for table, name, _ in indexes if name.endswith("_pkey")} == set(api.users_tables())
    for _, name, definition in indexes:
        assert "btree (user_id" in definition or (name.startswith("sweep_") and "UNIQUE" not in definition), name


def test_nothing_in_the_schema_ties_users_together(api):
    assert api.sql("SELECT to_json(sequencename) FROM pg_sequences WHERE schemaname = 'public'") == []
    assert (
        api.sql("SELECT to_json(trigger_name) FROM information_schema.triggers WHERE trigger_schema = 'public'") == []
    )


def test_the_citus_script_distributes_every_table_by_user(api):
    script = (ROOT / "schema/citus/distribute.sql").read_text()
    assert sorted(re.findall(r"create_distributed_table\('(\w+)', 'user_id'", script)) == api.users_tables()
    assert sorted(re.findall(r"create_\w+_table\('(\w+)'", script)) == api.tables()


def test_writes_return_and_resolve_conflicts_with_immutable_functions_only(api):
    """Citus refuses any other there, and `to_json` is one."""
    mutable = set(api.sql("SELECT to_json(proname) FROM pg_proc GROUP BY proname HAVING bool_and(provolatile <> 'i')"))
    assert "to_json" in mutable
    for name, text in STATEMENTS.items():
        for clause in re.finditer("RETURNING|DO UPDATE SET", text):
            assert not mutable & set(re.findall(r"(\w+)\)", scope_at(text, clause.end()))), name


def test_on_citus_a_statement_is_planned_with_its_parameters(api, administer, empty_database_url):
    """Without them Citus can plan no INSERT ... SELECT. The setting stands in for the extension."""
    name = empty_database_url.split("?")[0].rpartition("/")[2]
    administer(f"ALTER DATABASE {name} SET citus.version = '13.0'")
    api.configure(FAST_MEMORY_DATABASE_URL=empty_database_url)
    assert api.sql("SELECT to_json(current_setting('plan_cache_mode'))") == ["auto"]
    assert api.sql("SELECT to_json(name) FROM pg_prepared_statements") == []
