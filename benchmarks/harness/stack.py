"""A throwaway service: an empty database, the stand-ins, and an environment that points at nothing else."""

import compileall
import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from fast_memory.adapters.postgres_connect import Address, connect
from fast_memory.client import Client
from fast_memory_cli.local.environment import changed, without
from fast_memory_cli.local.postgres import EmbeddedPostgres

ROOT = Path(__file__).parents[2]
CLI = [sys.executable, "-m", "fast_memory_cli"]

database_option = click.option(
    "--database-url",
    metavar="URL",
    help="A Postgres server on which to make, and then drop, a database. The default is the embedded one.",
)


@contextmanager
def stack(database_url: str | None = None) -> Iterator[Path]:
    """Sets this process's environment, which its children inherit. Yields a scratch folder."""
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="fast-memory-benchmark-")))
        server_url = database_url or exits.enter_context(EmbeddedPostgres(folder / "postgres")).url
        stand_ins = exits.enter_context(child([sys.executable, "-m", "benchmarks.harness.stand_ins"], cwd=ROOT))
        settings = {
            "FAST_MEMORY_HOME": str(folder / "home"),
            "FAST_MEMORY_API_KEY": secrets.token_hex(24),
            "FAST_MEMORY_DATABASE_URL": exits.enter_context(_scratch_database(server_url)),
            "FAST_MEMORY_EMBEDDING_MODEL": "stub",
            "FAST_MEMORY_MODEL_CALLS_PER_HOUR": "1000000",
            "OPENAI_API_KEY": "stub",
            "no_proxy": "127.0.0.1",
        }
        inherited = without("FAST_MEMORY_", "OPENAI_", "OPENROUTER_", "AWS_", "POWERTOOLS_")
        exits.enter_context(changed(inherited | settings | json.loads(read_line(stand_ins))))
        yield folder


@contextmanager
def served(folder: Path) -> Iterator[Client]:
    """`fast-memory serve`, in its own process. It starts in `folder`, so that it reads nobody's .env."""
    with child([*CLI, "serve", "--port", "0"], cwd=folder) as server:
        try:
            url = read_line(server).split()[-1]
            with Client(url) as client:
                yield client
        finally:
            server.terminate()


def child(command: list[str], **options: Any) -> subprocess.Popen[str]:
    """A process to talk to in lines. Leaving its `with` block closes its input and waits for it to end."""
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)


def read_line(process: subprocess.Popen[str], after_sending: object = None) -> str:
    assert process.stdin and process.stdout
    if after_sending is not None:
        print(json.dumps(after_sending), file=process.stdin, flush=True)
    if line := process.stdout.readline():
        return str(line)
    raise click.ClickException(f"a child process ended with status {process.wait()}; its message is above")


def execute(*statements: str, url: str | None = None) -> list[Any]:
    """Runs SQL outside the service and its timeouts. Returns the last statement's rows."""
    connection = connect(Address.parse(url or os.environ["FAST_MEMORY_DATABASE_URL"]))
    try:
        connection._usock.settimeout(None)
        return [connection.run(statement) for statement in statements][-1] or []
    finally:
        connection.discard()


def compile_bytecode() -> None:
    """As the layer ships it. uv has compiled the dependencies already."""
    for folder in ("shared", "functions", "cli"):
        compileall.compile_dir(ROOT / folder, quiet=2)


@contextmanager
def _scratch_database(server_url: str) -> Iterator[str]:
    name = f"fast_memory_benchmark_{secrets.token_hex(4)}"
    execute(f"CREATE DATABASE {name}", url=server_url)
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)", url=server_url)
