"""One user's background work. Postgres says what is due, so waking a user twice, or for nothing, does no harm."""

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.catalog.vectors import CATALOG_JOB, embed_in_background
from fast_memory.conversations.pending import leased
from fast_memory.conversations.schedule import read_progress
from fast_memory.errors import EmbeddingsUnavailable
from fast_memory.records.times import utc_now
from fast_memory.reflect.extraction import extract_batch
from fast_memory.reflect.summaries import summarise
from fast_memory.service import Service
from fast_memory.store.index.embedding import embed_backlog, retry_refused_passages
from fast_memory.store.users import hold_lock

_sql = SqlFile(__file__)
_SECONDS_FOR_A_STEP = 20
_MOST_STEP_SECONDS = 120  # a silent model must not hold the worker
_EMBEDDING_SECONDS = 45  # before the user's conversations, and other users, get their turn


def reflect(service: Service, user_id: str) -> None:
    if user_id == CATALOG_JOB:
        embed_in_background(service)
        return
    observability.note_user(user_id)
    more = _embed(service, user_id)
    while service.model and (session_id := service.database.get(_read_next_due(user_id))):
        if deadline.remaining() < _SECONDS_FOR_A_STEP:
            more = True
            break
        with deadline.within(_MOST_STEP_SECONDS):
            may_have_new_facts = _step(service, user_id, session_id)
        if may_have_new_facts:
            more = more or _embed(service, user_id)
    if more:
        service.queue.wake(user_id)


def _embed(service: Service, user_id: str) -> bool:
    """True if there is more to do."""
    try:
        with deadline.within(_EMBEDDING_SECONDS):
            return embed_backlog(service, user_id)
    except EmbeddingsUnavailable as error:
        observability.note_error(error)
        return False  # the schedule will try again


def _read_next_due(user_id: str) -> Read[str | None]:
    return _sql("due", user_id=user_id, now=utc_now()).reading(Rows.value)


def _step(service: Service, user_id: str, session_id: str) -> bool:
    """True if it was an extraction."""
    with leased(service, user_id, session_id) as ours:
        progress = service.database.get(read_progress(user_id, session_id))
        if ours and progress.extract_at and progress.extract_at <= utc_now():
            extract_batch(service, user_id, session_id)
            return True
        if ours and progress.summarise_at and progress.summarise_at <= utc_now():
            summarise(service, user_id, session_id)
    return False


def retry_failed(service: Service, user_id: str) -> None:
    retry_conversations = _sql("retry", user_id=user_id, now=utc_now())
    service.database.run(hold_lock(user_id), retry_conversations, retry_refused_passages(user_id))
    service.queue.wake(user_id)
