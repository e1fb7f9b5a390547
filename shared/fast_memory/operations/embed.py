"""Gives passages their vectors: a few at once after a write, the rest in the background. No text is embedded twice."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.domain.records import User, digest, now
from fast_memory.errors import EmbeddingsRefused, Unavailable
from fast_memory.search.passages import embedding_text
from fast_memory.search.vectors import pack
from fast_memory.service import Service
from fast_memory.sql import Rows, Statement, sql

MOST_AT_ONCE = 16
FOREGROUND_SECONDS = 3
_BATCH = 64  # at the longest, well under the 300,000 tokens that OpenAI takes in one request
_LEASE = timedelta(seconds=40)
_SECONDS_FOR_A_BATCH = 10


def model_tag(service: Service) -> str:
    return digest(service.embedding_model)[:8]


def _digests(service: Service, texts: dict[int, str]) -> dict[int, str]:
    tag = model_tag(service)
    return {position: tag + digest(text)[:24] for position, text in texts.items()}


def find_twins(service: Service, user_id: str, texts: dict[int, str]) -> Statement:
    return sql("index.twins", user_id=user_id, digests=list(set(_digests(service, texts).values())))


def embed_at_once(service: Service, user: User, texts: dict[int, str], twins: Rows) -> int:
    """Returns how many were embedded. The write has been committed, so a failure here only leaves work for later."""
    try:
        _embed(service, user, texts, twins, FOREGROUND_SECONDS)
    except Unavailable as error:
        observability.note_error(error)
        return 0
    return len(texts)


def embed_backlog(service: Service, user_id: str) -> bool:
    """Works until nothing is left or time is short. True if there is more to do."""
    more, database, model = service.embedder is not None, service.database, service.embedding_model
    while more and deadline.remaining() > _SECONDS_FOR_A_BATCH:
        until = now() + _LEASE
        leased, row, waiting = database.run(
            sql("index.lease", user_id=user_id, model=model, now=now(), until=until),
            sql("users.get", user_id=user_id),
            sql("index.unembedded", user_id=user_id, model=model, limit=_BATCH),
            durable=False,
        )
        user = row.first(User)
        if not (leased and user):
            return False
        try:
            texts = {item["position"]: embedding_text(item["text"], name=item["name"]) for item in waiting.values()}
            more = _embed(service, user, texts, database.run(find_twins(service, user_id, texts))[0], _LEASE.seconds)
        finally:
            database.run(sql("index.release", user_id=user_id, until=until), durable=False)
    return more


def _embed(service: Service, user: User, texts: dict[int, str], twins: Rows, seconds: float) -> bool:
    digests = _digests(service, texts)
    known: dict[str, dict[str, Any]] = {twin["digest"]: twin for twin in twins.values()}
    new = {digests[position]: text for position, text in texts.items() if digests[position] not in known}
    with deadline.within(seconds):
        vectors = _vectors(service, list(new.values()))
    for name, vector in zip(new, vectors, strict=True):
        signs, packed = pack(vector) if vector else (None, None)
        known[name] = {"digest": name, "signs": signs, "vector": packed and packed.hex()}
    rows = [known[name] | {"position": position} for position, name in digests.items()]
    common = {"user_id": user.user_id, "model": service.embedding_model}
    # Not waiting for the disk is safe: the vectors and the mark of how far they reach are lost together, or not at all.
    *_, more = service.database.run(
        sql("users.hold", user_id=user.user_id),
        sql("index.save_vectors", **common, secret=user.secret, positions=list(texts), rows=to_json(rows)),
        sql("index.advance_embedded", **common, changes=len(rows)),
        durable=False,
    )
    return bool(more.value())


def _vectors(service: Service, texts: list[str]) -> list[bytes | None]:
    """None for a text that the embedder refuses, so that it does not hold up the others."""
    assert service.embedder
    if not texts:
        return []
    with suppress(EmbeddingsRefused):
        return [*service.embedder.embed(texts)]
    if len(texts) == 1:
        service.embedder.embed(["test"])  # if this is refused too, the fault is not the text's
        return [None]
    return _vectors(service, texts[: len(texts) // 2]) + _vectors(service, texts[len(texts) // 2 :])
