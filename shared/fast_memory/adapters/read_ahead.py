"""Reads from a source that blocks, in such a way that the reader can attend to other things meanwhile."""

from collections.abc import Iterator
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

T = TypeVar("T")


class ReadAhead(Generic[T]):
    """Yields the source's items, and None after each `tick` seconds without one. Its errors are raised here."""

    def __init__(self, source: Iterator[T], tick: float) -> None:
        self._source, self._tick = source, tick
        self._queue: SimpleQueue[T | Exception] = SimpleQueue()
        self._thread = Thread(target=self._read, name="read-ahead", daemon=True)
        self._thread.start()

    def __iter__(self) -> "ReadAhead[T]":
        return self

    def __next__(self) -> T | None:
        try:
            item = self._queue.get(timeout=self._tick)
        except Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def has_ended(self, within: float = 0) -> bool:
        self._thread.join(within)
        return not self._thread.is_alive()

    def _read(self) -> None:
        try:
            while True:
                self._queue.put(next(self._source))
        except Exception as error:  # StopIteration too
            self._queue.put(error)
