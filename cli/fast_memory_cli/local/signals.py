"""Turns the signals that ask a program to stop into an exception, so that `with` blocks clean up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Stopped(SystemExit):
    """Its exit code is the shell's: 128 plus the signal's number."""


@contextmanager
def stop_on_signals(*numbers: signal.Signals) -> Iterator[None]:
    """A second signal ends the process at once. Postgres still stops: see `postgres_launcher`."""
    if threading.current_thread() is not threading.main_thread():  # only the main thread gets signals
        yield
        return

    def stop(number: int, _frame: object) -> None:
        for handled in earlier:
            signal.signal(handled, signal.SIG_DFL)
        raise Stopped(128 + number)

    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    earlier = {n: signal.getsignal(n) for n in numbers if not (n is signal.SIGHUP and under_nohup)}
    for number in earlier:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
