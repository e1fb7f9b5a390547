"""Files that only their owner can read, and locks on them. The system drops a lock when its holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


def open_private(path: Path) -> TextIO:
    """Opens for reading and writing, and creates the file if need be."""
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="utf-8")


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[TextIO]:
    """Waits for the lock."""
    with open_private(path) as file:
        fcntl.flock(file, mode)
        yield file


def try_lock(file: TextIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_locked(file: TextIO) -> bool:
    """Whether someone holds the file exclusively. Two who ask at once do not mistake each other for that someone."""
    return not try_lock(file, fcntl.LOCK_SH)
