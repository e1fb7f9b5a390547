"""One user's background work. Postgres says what is due, so waking a user twice, or for nothing, does no harm."""

from fast_memory import deadline, observability
from fast_memory.domain.records import Progress, now
from fast_memory.errors import EmbeddingsUnavailable
from fast_memory.operations.distil import distil_batch
from fast_memory.operations.embed import embed_backlog
from fast_memory.operations.pending import leased
from fast_memory.operations.summarise import summarise
from fast_memory.operations.transcript import progress_of
from fast_memory.service import Service
from fast_memory.sql import sql

_SECONDS_FOR_A_STEP = 20
_MOST_STEP_SECONDS = 120  # a silent model must not hold the worker
_EMBEDDING_SECONDS = 45  # before the user's conversations, and other users, get their turn


def reflect(service: Service, user_id: str) -> None:
    observability.note_user(user_id)
    try:
        with deadline.within(_EMBEDDING_SECONDS):
            more = embed_backlog(service, user_id)
    except EmbeddingsUnavailable as error:
        observability.note_error(error)
        more = False  # the schedule will try again
    while service.model and (due := service.database.run(sql("conversations.due", user_id=user_id, now=now()))[0]):
        if deadline.remaining() < _SECONDS_FOR_A_STEP:
            more = True
            break
        with deadline.within(_MOST_STEP_SECONDS):
            _step(service, user_id, due.value())
    if more:
        service.queue.wake(user_id)


def _step(service: Service, user_id: str, session_id: str) -> None:
    with leased(service, user_id, session_id) as ours:
        progress = Progress.model_validate_json(service.database.run(progress_of(user_id, session_id))[0][0])
        if ours and progress.extract_at and progress.extract_at <= now():
            distil_batch(service, user_id, session_id)
        elif ours and progress.summarise_at and progress.summarise_at <= now():
            summarise(service, user_id, session_id)


def retry_failed(service: Service, user_id: str) -> None:
    service.database.run(
        sql("users.hold", user_id=user_id),
        sql("conversations.retry", user_id=user_id, now=now()),
        sql("index.retry", user_id=user_id),
    )
    service.queue.wake(user_id)
