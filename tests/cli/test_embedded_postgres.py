import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from fast_memory.errors import ConfigurationError
from fast_memory_cli.local.postgres import EmbeddedPostgres
from fast_memory_cli.local.shared_postgres import shared_postgres
from tests.cli.running import has_ended, wait_until


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    closed = tmp_path_factory.mktemp("closed")
    closed.chmod(0o700)
    with EmbeddedPostgres(closed / "data båse", durable=False) as postgres:
        sql(postgres.url, "create table notes (note text); insert into notes values ('花生')")
    return closed / "data båse"


def sql(url, statement):
    psql = EmbeddedPostgres.program("psql")
    return subprocess.run([psql, "-XAtw", url, "-c", statement], capture_output=True, text=True)


def server_process(folder):
    return psutil.Process(int((folder / "cluster/data/postmaster.pid").read_text().split()[0]))


def test_a_restart_keeps_the_data_and_the_port_and_opens_no_folder(folder):
    with EmbeddedPostgres(folder) as postgres:
        url, first = postgres.url, server_process(folder)
        assert first.uids().real != 0
        postgres.stop()
        assert has_ended(first)
        postgres.start()
        assert postgres.url == url
        assert sql(url, "select note, length(note) from notes").stdout == "花生|2\n"
    assert [path.stat().st_mode & 0o777 for path in (folder.parent, folder)] == [0o700, 0o700]


def test_a_copy_of_the_folder_starts(folder, tmp_path):
    """For root, the copy has another owner than the original."""
    shutil.copytree(folder, tmp_path / "copy")
    with EmbeddedPostgres(tmp_path / "copy") as postgres:
        assert sql(postgres.url, "select note from notes").stdout == "花生\n"


def test_it_needs_the_password(folder):
    with EmbeddedPostgres(folder) as postgres:
        guessed = sql("postgresql://fast_memory:guess@" + postgres.url.partition("@")[2], "select 1")
    assert "password authentication failed" in guessed.stderr


def test_a_failed_statement_leaves_no_text_in_the_log(folder):
    with EmbeddedPostgres(folder) as postgres:
        assert "my diagnosis" in sql(postgres.url, "select 'my diagnosis'::int").stderr
    log = (folder / "postgres.log").read_text()
    assert "shut down" in log
    assert "diagnosis" not in log


def test_a_folder_has_one_owner(folder):
    with EmbeddedPostgres(folder), pytest.raises(ConfigurationError, match="another process"):
        EmbeddedPostgres(folder).start()


@pytest.mark.parametrize("watchdog_too", [False, True])
def test_it_recovers_when_its_owner_is_killed(folder, watchdog_too):
    program = (
        "import sys, pathlib; from fast_memory_cli.local.postgres import EmbeddedPostgres\n"
        "with EmbeddedPostgres(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, folder], **pipes) as owner:
        owner.stdout.readline()
        orphan = server_process(folder)
        for child in psutil.Process(owner.pid).children():
            if watchdog_too and child != orphan:
                child.kill()
        owner.kill()
    if not watchdog_too:
        wait_until(lambda: has_ended(orphan))

    with EmbeddedPostgres(folder) as postgres:
        assert has_ended(orphan)
        assert sql(postgres.url, "select count(*) from notes").stdout == "1\n"


def test_a_stale_pid_that_is_now_another_programs_is_left_alone(folder):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        (folder / "cluster/data/postmaster.pid").write_text(f"{bystander.pid}\n\n\n\n\n\n\nready\n")
        with EmbeddedPostgres(folder) as postgres:
            assert sql(postgres.url, "select 1").stdout == "1\n"
        os.kill(bystander.pid, signal.SIGTERM)
    assert bystander.returncode == -signal.SIGTERM


def test_a_shared_server_outlives_who_started_it_and_ends_with_its_last_user(folder):
    first, second = shared_postgres(folder), shared_postgres(folder)
    url = first.__enter__()
    with second as same_url:
        first.__exit__(None, None, None)
        assert same_url == url
        assert sql(url, "select 1").stdout == "1\n"
        server = server_process(folder)
    assert has_ended(server)


def test_a_shared_server_says_why_it_did_not_start(tmp_path):
    (tmp_path / "cluster/data").mkdir(parents=True)
    with pytest.raises(ConfigurationError, match=r"did not start: .*data"), shared_postgres(tmp_path):
        pass
