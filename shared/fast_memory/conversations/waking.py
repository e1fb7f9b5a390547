"""Finds the users whose background work is due, a page at a time, and wakes the worker for them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.catalog.vectors import CATALOG_JOB, needs_vectors
from fast_memory.catalog.versions import version_in_use
from fast_memory.records.times import utc_now
from fast_memory.service import Service

PAGE = 500
_across_users = SqlFile(__file__, "across_users")
_SECONDS_FOR_A_PAGE = 1


def wake_due_users(service: Service) -> tuple[int, bool]:
    """Picks up idle conversations, retries, and anything that the queue lost. Returns how many, and if that is all."""
    if service.embedder and needs_vectors(service, version_in_use(service)):
        service.queue.wake(CATALOG_JOB)
    woken: set[str] = set()
    is_all = True
    for page in chain(_with_due_conversations(service), _with_unembedded_passages(service)):
        service.queue.wake(*(user_id for user_id in dict.fromkeys(page) if user_id not in woken))
        woken.update(page)
        if deadline.remaining() < _SECONDS_FOR_A_PAGE:
            is_all = False
            break
    observability.count("Backlog", len(woken))
    return len(woken), is_all


def _with_due_conversations(service: Service) -> Iterator[list[str]]:
    if not service.model:
        return
    now = utc_now()

    def page_after(time: str, user_id: str) -> list[list[str]]:
        page = _across_users("due_conversations", after_time=time, after_user=user_id, now=now, limit=PAGE)
        return service.database.get(page.reading(Rows.values))

    due = page_after("-infinity", "")
    oldest = datetime.fromisoformat(due[0][0]) if due else now
    observability.count("BacklogAgeSeconds", (now - oldest).total_seconds())
    while due:
        yield [user_id for _, user_id in due]
        due = page_after(*due[-1])


def _with_unembedded_passages(service: Service) -> Iterator[list[str]]:
    """The index groups users by the model that embedded them, so the current model's are stepped over unread."""
    model = "" if service.embedder else None
    while model is not None:
        if model != service.embedding_model:
            yield from _embedded_by(service, model)
        model = service.database.get(_across_users("next_embedder", after=model).reading(Rows.value))


def _embedded_by(service: Service, model: str) -> Iterator[list[str]]:
    after = ""
    while users := service.database.get(
        _across_users("embedded_by", model=model, after=after, now=utc_now(), limit=PAGE).reading(Rows.values)
    ):
        yield users
        after = users[-1]
