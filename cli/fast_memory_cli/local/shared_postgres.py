"""Lets `serve` and any number of commands use one embedded Postgres, which runs for as long as any of them does.

None of them can own it, since any may end first. A small keeper process does: this module, run as a program.
Three locks in the folder settle the rest:

- `users` is held shared by each user. The keeper waits to hold it alone, and then stops Postgres.
- `keeper` is held by the keeper while Postgres runs, and holds its URL.
- `door` lets one user at a time come or go. A new keeper inherits it, so it stays shut until Postgres is ready even if
  the user who started the keeper is killed.
"""

import fcntl
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from fast_memory.errors import ConfigurationError
from fast_memory_cli.local.locks import is_locked, locked, open_private, try_lock
from fast_memory_cli.local.postgres import EmbeddedPostgres
from fast_memory_cli.local.signals import stop_on_signals

_READY = "ready"


@contextmanager
def shared_postgres(folder: Path) -> Iterator[str]:
    """Yields the database's URL. The last user to leave waits until Postgres has stopped."""
    with open_private(folder / "users") as users:
        keeper = None
        try:
            with locked(folder / "door") as door:
                fcntl.flock(users, fcntl.LOCK_SH)
                if not (url := _running_at(folder)):
                    keeper = _start_keeper(folder, door)
                    url = _wait_for(keeper, folder)
            yield url
        finally:
            last = _leave(folder, users)
            if keeper and last:
                keeper.wait()
            elif keeper:
                threading.Thread(target=keeper.wait, daemon=True).start()


def _running_at(folder: Path) -> str | None:
    with open_private(folder / "keeper") as keeper:
        return keeper.read() if is_locked(keeper) else None


def _start_keeper(folder: Path, door: TextIO) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(folder)],  # -P: import nothing from the current folder
        stdin=door,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def _wait_for(keeper: subprocess.Popen[str], folder: Path) -> str:
    assert keeper.stdout
    said = "the embedded Postgres did not start"
    with keeper.stdout:
        for line in keeper.stdout:
            said = line.strip()
            if said == _READY and (url := _running_at(folder)):
                return url
    raise ConfigurationError(said)


def _leave(folder: Path, users: TextIO) -> bool:
    with locked(folder / "door"):
        fcntl.flock(users, fcntl.LOCK_UN)
        last = try_lock(users, fcntl.LOCK_EX)
        if not last:
            fcntl.flock(users, fcntl.LOCK_SH)  # returns at once if others remain, and waits if the keeper was quicker
        fcntl.flock(users, fcntl.LOCK_UN)
        if last or not _running_at(folder):
            with locked(folder / "keeper", fcntl.LOCK_SH):
                return True
    return False


def _keep(folder: Path) -> None:
    # `users` is opened first so that it is let go last: who waits on it finds Postgres stopped and no keeper.
    with open_private(folder / "users") as users, locked(folder / "keeper") as keeper:
        keeper.truncate(0)
        with EmbeddedPostgres(folder) as postgres:
            keeper.write(postgres.url)
            keeper.flush()
            with suppress(BrokenPipeError):  # who started us may be gone, and another waiting
                print(_READY, flush=True)
            fcntl.flock(sys.stdin, fcntl.LOCK_UN)  # the door
            fcntl.flock(users, fcntl.LOCK_EX)


if __name__ == "__main__":
    try:
        with stop_on_signals(signal.SIGINT, signal.SIGTERM):
            _keep(Path(sys.argv[1]))
    except (ConfigurationError, OSError) as error:
        sys.exit(str(error))
