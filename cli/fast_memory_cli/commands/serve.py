"""`serve`."""

import signal
import time
from contextlib import ExitStack, suppress

import click

from fast_memory_cli.local.signals import Stopped, stop_on_signals
from fast_memory_cli.terminal import note, one_line

DEFAULT_PORT = 8765


@click.command("serve", short_help="Run the service on this machine.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 picks one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def serve_command(port: int, host: str) -> None:
    """Run the API, the inspector and the background work, until Ctrl-C.

    It needs no Docker, AWS account or model key. Data is kept in FAST_MEMORY_HOME, in an embedded Postgres, unless
    FAST_MEMORY_DATABASE_URL names another.
    """
    with suppress(Stopped), stop_on_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP), ExitStack() as stack:
        from fast_memory_cli.local.home import Home
        from fast_memory_cli.local.http_server import listen
        from fast_memory_cli.local.runtime import describe, http_api, local_service

        home = Home.from_environment()
        home.create()
        stack.enter_context(home.claim())
        listener = stack.enter_context(listen(host, port))
        running = stack.enter_context(local_service(home))
        address = stack.enter_context(http_api(running, listener, long_lived=True))
        stack.enter_context(home.announce(address))

        click.secho(f"fast-memory is ready at {address.url}", bold=True)
        for label, text in describe(running, home, address).items():
            click.echo(one_line(f"  {label:<12}{text}"))
        if not listener.getsockname()[0].startswith(("127.", "::1")):
            note(f"Listening on {host} without TLS: the key and the memories cross the network in the clear.")
        note("Press Ctrl-C to stop.")
        while True:
            time.sleep(1)  # a signal that lands on another thread is handled only once this one wakes
