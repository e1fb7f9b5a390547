"""Keeps the schedule away from a database that pauses, until there is a reason to wake it."""

import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

from fast_memory import observability
from fast_memory.adapters.schedule_table import LastRun, ScheduleTable
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.forget.expire import empty_report, expire
from fast_memory.records.ids import digest
from fast_memory.replies import Expired
from fast_memory.service import Service
from fast_memory.store.responses import KEPT_FOR

_across_users = SqlFile(__file__, "across_users")
_MOST_SECONDS_AWAY = 23 * 3_600  # after a whole day's pause, Aurora takes longer to resume than a request may wait


def expire_when_due(service: Service) -> Expired:
    table = service.schedule_table
    if table is None:
        return expire(service)
    if not _has_reason_to_run(service, table):
        observability.note(skipped=True)
        observability.count("Backlog", 0)  # an alarm takes silence for a failure
        return empty_report() | {"complete": True}
    started_at = time.time()
    with closing(service.database.unnoted()) as database:  # or each run would be a reason for the next
        service = replace(service, database=database)
        report = expire(service)
        next_due = _next_due(service) if report["complete"] and not report["woken"] else started_at
    table.save_run(LastRun(started_at=started_at, next_due=next_due, configuration=_configuration(service)))
    return report


def _has_reason_to_run(service: Service, table: ScheduleTable) -> bool:
    last = table.last_run()
    if last is None or last.configuration != _configuration(service):
        return True
    return last.next_due <= time.time() or table.used_until() >= last.started_at


def _configuration(service: Service) -> str:
    """What can make work due with no write."""
    return digest(f"{service.knowledge.digest} {service.embedding_model} {service.settings.has_model}")


def _next_due(service: Service) -> float:
    retention = service.profile.retention
    earliest = _across_users(
        "next_due",
        has_model=service.settings.has_model,
        responses_days=KEPT_FOR / timedelta(days=1),
        history_days=retention.history_days,
        messages_days=retention.messages_days,
    )
    daily = time.time() + _MOST_SECONDS_AWAY
    return min(daily, float(service.database.get(earliest.reading(Rows.value)) or daily))
