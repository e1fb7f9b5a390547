"""Gives passages their vectors: a few at once after a write, the rest in the background. No text is embedded twice."""

from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import NamedTuple, TypedDict

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.errors import EmbeddingsRefused, Unavailable
from fast_memory.records.base import Record
from fast_memory.records.ids import digest
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.replies import Degraded
from fast_memory.service import Service
from fast_memory.store.index.passages import embedding_text
from fast_memory.store.index.vectors import pack
from fast_memory.store.users import hold_lock, read_user
from fast_memory.store.write import Write

_sql = SqlFile(__file__)
_MOST_AT_ONCE = 16
FOREGROUND_SECONDS = 3
_BATCH = 64  # at the longest, well under the 300,000 tokens that OpenAI takes in one request
_LEASE = timedelta(seconds=40)
_SECONDS_FOR_A_BATCH = 10


class _Vector(TypedDict):
    digest: str
    signs: str | None
    vector: str | None


class _Unembedded(Record):
    position: int
    name: str | None
    text: str


class Embedded(NamedTuple):
    passages: int = 0
    degraded: tuple[Degraded, ...] = ()


def model_tag(service: Service) -> str:
    return _tag_of(service.embedding_model)


@cache
def _tag_of(model: str | None) -> str:
    return digest(model)[:8]


def commit_and_embed(write: Write, *reads: Statement | None) -> Embedded:
    """Embeds a few new passages before it returns, and leaves more than that to the worker."""
    service, statements = write.service, write.statements()
    texts = write.index.to_embed if service.embedder else {}
    if len(texts) > _MOST_AT_ONCE:
        write.after_commit(service.queue.wake)
        texts = {}
    twins = _read_twins(service, write.user_id, texts) if texts else None
    write.send(statements, *reads, twins)
    if twins is None:
        return Embedded()
    try:
        _embed(service, write.user, texts, twins.result, FOREGROUND_SECONDS)
    except Unavailable as error:  # the write has been committed, so this only leaves work for later
        observability.note_error(error)
        return Embedded(degraded=("embeddings",))
    return Embedded(len(texts))


def retry_refused_passages(user_id: str) -> Statement:
    return _sql("retry", user_id=user_id)


def _read_twins(service: Service, user_id: str, texts: dict[int, str]) -> Read[list[_Vector]]:
    """The vectors of those texts that were embedded before."""
    return _sql("twins", user_id=user_id, digests=list(set(_digests(service, texts).values()))).reading(Rows.values)


def _digests(service: Service, texts: dict[int, str]) -> dict[int, str]:
    tag = model_tag(service)
    return {position: tag + digest(text)[:24] for position, text in texts.items()}


def embed_backlog(service: Service, user_id: str) -> bool:
    """Works until nothing is left or time is short. True if there is more to do."""
    more, database, model = service.embedder is not None, service.database, service.embedding_model
    while more and deadline.remaining() > _SECONDS_FOR_A_BATCH:
        until = utc_now() + _LEASE
        leased = _sql("lease", user_id=user_id, model=model, now=utc_now(), until=until).reading(bool)
        user = read_user(user_id)
        waiting = _sql("unembedded", user_id=user_id, model=model, limit=_BATCH).all(_Unembedded)
        database.run(leased, user, waiting, durable=False)
        if not (leased.result and user.result):
            return False
        try:
            texts = {item.position: embedding_text(item.text, name=item.name) for item in waiting.result}
            twins = database.get(_read_twins(service, user_id, texts))
            more = _embed(service, user.result, texts, twins, _LEASE.seconds)
        finally:
            database.run(_sql("release", user_id=user_id, until=until), durable=False)
    return more


def _embed(service: Service, user: User, texts: dict[int, str], twins: list[_Vector], seconds: float) -> bool:
    digests = _digests(service, texts)
    known = {twin["digest"]: twin for twin in twins}
    new = {digests[position]: text for position, text in texts.items() if digests[position] not in known}
    with deadline.within(seconds):
        vectors = embed_or_skip(service, list(new.values()))
    for name, vector in zip(new, vectors, strict=True):
        signs, packed = pack(vector) if vector else (None, None)
        known[name] = {"digest": name, "signs": signs, "vector": packed.hex() if packed else None}
    rows = [{**known[name], "position": position} for position, name in digests.items()]
    common = {"user_id": user.user_id, "model": service.embedding_model}
    save = _sql("save_vectors", **common, secret=user.secret, positions=list(texts), rows=to_json(rows))
    has_more = _sql("advance_embedded", **common, changes=len(rows)).reading(Rows.value)
    # Not waiting for the disk is safe: the vectors and the mark of how far they reach are lost together, or not at all.
    service.database.run(hold_lock(user.user_id), save, has_more, durable=False)
    return bool(has_more.result)


def embed_or_skip(service: Service, texts: list[str]) -> list[bytes | None]:
    """None for a text that the embedder refuses, so that it does not hold up the others."""
    assert service.embedder
    if not texts:
        return []
    with suppress(EmbeddingsRefused):
        return [*service.embedder.embed(texts)]
    if len(texts) == 1:
        service.embedder.embed(["test"])  # if this is refused too, the fault is not the text's
        return [None]
    return embed_or_skip(service, texts[: len(texts) // 2]) + embed_or_skip(service, texts[len(texts) // 2 :])
