"""Lets a caller work between sending an HTTP request and reading its reply. A thread would cost more than it saves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

_to_do: ContextVar[list[Callable[[], None]]] = ContextVar("meanwhile")


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Does the work when the block first waits for a server of an `overlapping_pool`, or else after the block.

    The work keeps the deadline from outside the block, and its error is raised at the block's end.
    """
    outside, errors = copy_context(), []

    def run() -> None:
        try:
            outside.run(work)
        except Exception as error:  # or it would be taken for the request's
            errors.append(error)

    token = _to_do.set([run])
    try:
        yield
        _catch_up()
    finally:
        _to_do.reset(token)
    if errors:
        raise errors.pop()


def overlapping_pool(url: str, most_connections: int) -> urllib3.HTTPConnectionPool:
    pool = urllib3.connection_from_url(url, maxsize=most_connections)
    pool.ConnectionCls = _Secure if pool.scheme == "https" else _Plain
    return pool


def _catch_up() -> None:
    with suppress(IndexError):
        _to_do.get([]).pop()()


class _Plain(HTTPConnection):
    def getresponse(self) -> Any:
        _catch_up()
        return super().getresponse()


class _Secure(_Plain, HTTPSConnection):
    pass
