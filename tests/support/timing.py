"""Keeps a slow or busy machine, and the time of day, from deciding a test."""

import time
from contextlib import contextmanager

import pytest

from fast_memory.adapters import aws
from fast_memory.catalog import vectors
from fast_memory.recall import embedding
from fast_memory.store import erasures

# After these few seconds the service goes on without a part. A stand-in on a busy machine can take as long.
_SHORT_LIMITS = [
    (aws, "_MOST_SECONDS"),
    (embedding, "_MOST_SECONDS"),
    (embedding, "_SECONDS_FOR_THE_QUERY"),
    (erasures, "_MOST_SECONDS"),
    (vectors, "_FOREGROUND_SECONDS"),
]
_AS_SHIPPED = {limit: getattr(*limit) for limit in _SHORT_LIMITS}
_PATIENT_SECONDS = 20
_DAY_SECONDS = 86_400
_LONG_TEST_SECONDS = 30


def be_patient():
    for limit in _SHORT_LIMITS:
        setattr(*limit, _PATIENT_SECONDS)


@contextmanager
def shipped_limits():
    """For the step of a test in which a part is silent."""
    with pytest.MonkeyPatch.context() as patch:
        for limit, seconds in _AS_SHIPPED.items():
            patch.setattr(*limit, seconds)
        yield


def let_midnight_pass():
    """Prompts, cache keys and message ids hold the date, so a test must not start on one day and end on the next."""
    seconds_left = -time.time() % _DAY_SECONDS
    if seconds_left < _LONG_TEST_SECONDS:
        time.sleep(seconds_left)


class StoppedClock:
    """Stands in for the `time` module of `deadline.py`. A deadline comes closer only by `shift`."""

    def __init__(self):
        self._seconds = 0

    def monotonic(self):
        return self._seconds

    def shift(self, seconds):
        self._seconds += seconds
