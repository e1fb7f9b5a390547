"""One log line and one set of metrics for each invocation. They hold ids and counts, never anything a user wrote."""

import hashlib
import logging
import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from pydantic_core import to_json

from fast_memory.errors import FastMemoryError

NAMESPACE = "FastMemory"
_UNITS = {"RecallMilliseconds": MetricUnit.Milliseconds, "BacklogAgeSeconds": MetricUnit.Seconds}

_SERVICE = os.environ.get("POWERTOOLS_SERVICE_NAME", "fast-memory")
_OF_ANY_RECORD = frozenset(vars(logging.makeLogRecord({})))


class _Formatter(LambdaPowertoolsFormatter):
    """Quicker than Powertools' own, since our lines have no templates, no exceptions and no location."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "level": record.levelname,
            "message": record.msg,
            "timestamp": datetime.fromtimestamp(record.created, UTC),
            "service": _SERVICE,
            "xray_trace_id": os.environ.get("_X_AMZN_TRACE_ID", "").partition(";")[0].removeprefix("Root=") or None,
        }
        line |= {name: value for name, value in vars(record).items() if name not in _OF_ANY_RECORD}
        return to_json({name: value for name, value in line.items() if value is not None}, fallback=str).decode()


logger = Logger(service=_SERVICE, stream=sys.stderr, logger_formatter=_Formatter())
_current: ContextVar[tuple[dict[str, Any], dict[str, float]] | None] = ContextVar("invocation", default=None)


@contextmanager
def invocation(name: str, context: Any = None) -> Iterator[None]:
    fields: dict[str, Any] = {"request_id": getattr(context, "aws_request_id", None)}
    metrics: dict[str, Any] = Counter()
    token = _current.set((fields, metrics))
    started = time.perf_counter()
    try:
        yield
    finally:
        _current.reset(token)
        fields["milliseconds"] = round((time.perf_counter() - started) * 1000, 1)
        log = logger.error if metrics.get("ServerError") else logger.info
        log(fields.pop("route", name), extra=fields | metrics)
        if metrics and "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
            _emit(metrics)


def note(**fields: Any) -> None:
    if current := _current.get():
        current[0].update(fields)


def note_user(user_id: str) -> None:
    """A user id is often an email address."""
    note(user=_hashed(user_id))


def note_space(space_id: str) -> None:
    note(space=_hashed(space_id))


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def note_error(error: Exception) -> None:
    """Our own messages are safe to log. Any other may quote a user, so only its type and its path are."""
    if isinstance(error, FastMemoryError):
        note(error=error.code, cause=str(error) if error.status >= 500 else None)
    else:
        frames = traceback.extract_tb(error.__traceback__)
        note(error=type(error).__name__, trace=[f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames])


def count(metric: str, amount: float = 1) -> None:
    if current := _current.get():
        current[1][metric] += amount


@cache
def _metrics() -> EphemeralMetrics:
    """One will do, since Lambda gives a process one invocation at a time."""
    return EphemeralMetrics(namespace=NAMESPACE)


def _emit(values: dict[str, float]) -> None:
    metrics = _metrics()
    for name, value in values.items():
        metrics.add_metric(name, _UNITS.get(name, MetricUnit.Count), value)
    metrics.flush_metrics()
