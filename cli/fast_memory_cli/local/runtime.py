"""Puts the service together on this machine: the Lambda handlers, with a local part for each AWS one.

API Gateway  gateway                     Aurora    shared_postgres, postgres
SQS          background.Queue            DynamoDB  dynamodb
EventBridge  background.scheduled
"""

import os
import secrets
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fast_memory import observability
from fast_memory.adapters.aws import aws_client
from fast_memory.adapters.credentials import service_keys
from fast_memory.adapters.local_embeddings import LocalEmbedder
from fast_memory.api.events import as_http
from fast_memory.api.http_server import Reply, Request, listen, serving, url_of
from fast_memory.errors import ConfigurationError, DatabaseUnavailable
from fast_memory.limits import MAX_BODY_BYTES
from fast_memory.service import Service, service
from fast_memory.settings import Settings
from fast_memory.store.migrate import migrate
from fast_memory.upgrade.users import upgrade_after_migrating
from fast_memory_cli.local import gateway
from fast_memory_cli.local.background import Queue, scheduled
from fast_memory_cli.local.embedder import DownloadingEmbedder
from fast_memory_cli.local.environment import changed, for_stand_in, local_defaults, without
from fast_memory_cli.local.home import Address, Home
from fast_memory_cli.local.postgres import EmbeddedPostgres
from fast_memory_cli.local.shared_postgres import shared_postgres
from fast_memory_cli.local.signals import stop_on_signals

_SCHEDULE_SECONDS = 15
_THREADS = 64
_GRACE_SECONDS = 2
_DOWNLOAD_WAIT_SECONDS = 15


@contextmanager
def public_service(home: Home, host: str, port: int) -> Iterator[tuple[Service, Address]]:
    """The service that `serve` runs, and that other commands find through the home."""
    settings = Settings.from_environment()
    home.create()
    with ExitStack() as stack:
        stack.enter_context(home.claim())
        listener = stack.enter_context(listen(host, port))
        stack.enter_context(changed(_keys_of_the_home(home, settings)))
        stack.enter_context(_cache())
        running = stack.enter_context(configured_service(home))
        address = stack.enter_context(_handlers(running, listener, download_wait_seconds=0))
        _warm_up(running)
        stack.enter_context(scheduled(first_after=0, every=_SCHEDULE_SECONDS))
        stack.enter_context(home.announce(address))
        yield running, address


@contextmanager
def private_service(*, throwaway: bool, on_schedule: bool = True) -> Iterator[Address]:
    """A service for one command, with a port and a key that nothing else knows."""
    with ExitStack() as stack:
        stack.enter_context(changed(without("FAST_MEMORY_API_KEY") | {"FAST_MEMORY_API_KEY": secrets.token_hex(32)}))
        if throwaway:
            stack.enter_context(_throwaway_stores())
        # Otherwise there is no stand-in for the cache: it would be slow to start, and gone before its first hit.
        running = stack.enter_context(configured_service(Home.from_environment()))
        listener = stack.enter_context(listen("127.0.0.1", 0))
        address = stack.enter_context(_handlers(running, listener, _DOWNLOAD_WAIT_SECONDS))
        if on_schedule:  # a quick command ends before the first run, and so takes on no work but its own
            stack.enter_context(scheduled(first_after=_SCHEDULE_SECONDS, every=_SCHEDULE_SECONDS))
        yield address
        if isinstance(running.embedder, DownloadingEmbedder):
            running.embedder.finish_download()


@contextmanager
def configured_service(home: Home) -> Iterator[Service]:
    """The process's service, on the database that the settings name or else on the home's own."""
    settings = Settings.from_environment()
    with ExitStack() as stack:
        stack.enter_context(changed(local_defaults(settings)))
        if not (settings.erasure_log_table or settings.erasure_log_dir):
            stack.enter_context(changed({"FAST_MEMORY_ERASURE_LOG_DIR": str(home.erasures)}))
        if not (settings.database_url or settings.database_secret):
            home.create()
            url = stack.enter_context(shared_postgres(home.postgres))
            stack.enter_context(changed({"FAST_MEMORY_DATABASE_URL": url}))
        service.cache_clear()
        stack.callback(service.cache_clear)
        stack.callback(service().close)
        if not os.environ.get("POWERTOOLS_LOG_LEVEL"):  # a line for each request would bury what matters
            stack.callback(observability.logger.setLevel, observability.logger.log_level)
            observability.logger.setLevel("WARNING")
        try:
            yield service()
        except DatabaseUnavailable as error:
            if settings.database_url:
                raise ConfigurationError(f"FAST_MEMORY_DATABASE_URL: {error}") from None
            raise


@contextmanager
def _handlers(running: Service, listener: socket.socket, download_wait_seconds: float) -> Iterator[Address]:
    """Migrates, then runs the handlers behind the port and the queue."""
    address = Address(url_of(listener), service_keys(running.settings)[0])
    migrate(running.database)
    upgrade_after_migrating(running)
    with ExitStack() as stack:
        running.queue = queue = Queue()
        stack.callback(queue.close, _GRACE_SECONDS)
        if isinstance(running.embedder, LocalEmbedder):
            running.embedder = embedder = DownloadingEmbedder(running.embedder, download_wait_seconds)
            stack.callback(embedder.close)
        stack.callback(queue.drain, _GRACE_SECONDS)
        stack.enter_context(serving(listener, _respond, threads=_THREADS, most_body_bytes=MAX_BODY_BYTES))
        yield address


def _keys_of_the_home(home: Home, settings: Settings) -> dict[str, str]:
    """An owner who brings the service key gets no key that they did not set."""
    if settings.api_key or settings.api_key_secret:
        return {}
    given = {
        "api": None,
        "support": settings.support_key or settings.support_key_secret,
        "reader": settings.reader_key or settings.reader_key_secret,
    }
    return {f"FAST_MEMORY_{name.upper()}_KEY": home.key(name) for name, own in given.items() if not own}


def _respond(request: Request) -> Reply:
    return Reply(*as_http(gateway.call(*request)))


@contextmanager
def _cache() -> Iterator[None]:
    """The owner's table if one is named, or else a stand-in."""
    settings = Settings.from_environment()
    with ExitStack() as stack:
        if not settings.cache_table:
            if settings.erasure_log_table:  # its calls would go to the stand-in too
                raise ConfigurationError("FAST_MEMORY_ERASURE_LOG_TABLE: set FAST_MEMORY_CACHE_TABLE too")
            from fast_memory_cli.local.dynamodb import local_dynamodb

            stack.enter_context(changed(for_stand_in(settings, stack.enter_context(local_dynamodb()))))
        yield


def _warm_up(running: Service) -> None:
    """Loads now what the first requests would otherwise wait for."""
    from botocore.exceptions import BotoCoreError

    for name in ("answer", "remember", "forget", "inspector"):
        gateway.function(name)
    try:
        aws_client("dynamodb")
    except BotoCoreError as error:
        raise ConfigurationError(f"the cache table cannot be used: {error}") from None
    if isinstance(running.embedder, DownloadingEmbedder):
        running.embedder.warm_up()


@contextmanager
def _throwaway_stores() -> Iterator[None]:
    with (
        stop_on_signals(signal.SIGTERM, signal.SIGHUP),
        tempfile.TemporaryDirectory(prefix="fast-memory-") as folder,
        EmbeddedPostgres(Path(folder), durable=False) as postgres,
        changed(without("FAST_MEMORY_DATABASE_", "FAST_MEMORY_CACHE_TABLE", "FAST_MEMORY_ERASURE_LOG_")),
        changed({"FAST_MEMORY_DATABASE_URL": postgres.url, "FAST_MEMORY_ERASURE_LOG_DIR": f"{folder}/erasures"}),
        _cache(),
    ):
        yield
