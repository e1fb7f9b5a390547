"""`serve`."""

import os
import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from fast_memory_cli.local.signals import Stopped, stop_on_signals
from fast_memory_cli.terminal import note, one_line

if TYPE_CHECKING:
    from fast_memory.service import Service
    from fast_memory_cli.local.home import Address, Home

DEFAULT_PORT = 8765


@click.command("serve", short_help="Run the service on this machine.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 picks one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def serve_command(port: int, host: str) -> None:
    """Run the API, the inspector and the background work, until Ctrl-C.

    It needs no Docker, AWS account or model key. Data is kept in FAST_MEMORY_HOME, in an embedded Postgres, unless
    FAST_MEMORY_DATABASE_URL names another.
    """
    with suppress(Stopped), stop_on_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        from fast_memory_cli.local.home import Home
        from fast_memory_cli.local.runtime import public_service

        home = Home.from_environment()
        given = {name for name, value in os.environ.items() if value.strip()}
        with public_service(home, host, port) as (service, address):
            click.secho(f"fast-memory is ready at {address.url}", bold=True)
            for label, text in _describe(service, address, home, given).items():
                click.echo(one_line(f"  {label:<13}{text}"))
            if not host.startswith(("127.", "::1", "localhost")):
                note(f"Listening on {host} without TLS: the key and the memories cross the network in the clear.")
            note("Press Ctrl-C to stop.")
            while True:
                time.sleep(0.2)  # a signal that lands on another thread is handled only once this one wakes


def _describe(service: "Service", address: "Address", home: "Home", given: set[str]) -> dict[str, str]:
    """A key or a database that is among the `given` variables is named, never shown."""

    def setting(*names: str) -> str | None:
        return next((f"from FAST_MEMORY_{name}" for name in names if f"FAST_MEMORY_{name}" in given), None)

    own_key = setting("API_KEY_SECRET", "API_KEY")
    return {
        "Inspector": f"{address.url}/ui" + ("" if own_key else f"#key={quote(address.api_key)}"),
        "API key": own_key or address.api_key,
        "Support key": setting("SUPPORT_KEY_SECRET", "SUPPORT_KEY") or service.settings.support_key or "none",
        "Reader key": setting("READER_KEY_SECRET", "READER_KEY") or service.settings.reader_key or "none",
        "Data": setting("DATABASE_SECRET", "DATABASE_URL") or str(home.folder),
        "Cache": setting("CACHE_TABLE") or "in memory",
        "Knowledge": str(service.settings.knowledge_dir),
        "Model": service.settings.model if service.model else "none: answers quote memories (set OPENAI_API_KEY)",
        "Embeddings": service.embedding_model or "none: keywords only",
    }
