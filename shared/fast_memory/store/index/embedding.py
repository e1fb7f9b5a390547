"""Gives passages their vectors. No write waits for that: the worker does it, or else the next recall.

Whoever saves vectors holds the user's lease on embedding, and saves nothing if a forget has come in between.
A write that gives a passage another text ends the lease: see write.py.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import TypedDict

from pydantic_core import to_json

from fast_memory import deadline
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.errors import EmbeddingsRefused
from fast_memory.records.ids import digest
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.index.packs import repack
from fast_memory.store.index.passages import embedding_text
from fast_memory.store.index.vectors import pack
from fast_memory.store.users import hold_lock, read_user

_sql = SqlFile(__file__)
_BATCH = 64  # at the longest, well under the 300,000 tokens that OpenAI takes in one request
_LEASE = timedelta(seconds=40)
_SECONDS_FOR_A_BATCH = 10

Texts = dict[int, str]  # by position


class _Vector(TypedDict):
    digest: str
    signs: str | None
    vector: str | None


def model_tag(service: Service) -> str:
    return _tag_of(service.embedding_model)


@cache
def _tag_of(model: str | None) -> str:
    return digest(model)[:8]


def read_latest_unembedded(service: Service, user_id: str, limit: int) -> Read[Texts]:
    """Newest first."""
    return _sql("latest_unembedded", user_id=user_id, model=service.embedding_model, limit=limit).reading(_as_texts)


def save_unless_busy(service: Service, user: User, texts: Texts, vectors: dict[str, bytes]) -> list[Statement]:
    """For a recall, which waits for no lock, and saves nothing if the user has changed. `vectors` are by text.

    The revision stays: an answer is cached under it only if its own recall embedded all that waited.
    """
    now = utc_now()  # names a lease that lasts only for this transaction
    rows = {position: _as_row(_digest(service, text), vectors[text]) for position, text in texts.items()}
    saves, _ = _saving(service, user, rows, now, changes=0)
    lease = _sql("lease_unless_busy", user_id=user.user_id, revision=user.revision, now=now)
    return [lease, *saves, _sql("release", user_id=user.user_id, until=now)]


def retry_refused_passages(user_id: str) -> Statement:
    return _sql("retry", user_id=user_id)


def embed_backlog(service: Service, user_id: str) -> bool:
    """Works until nothing is left or time is short. True if there is more to do."""
    more, database, model = service.embedder is not None, service.database, service.embedding_model
    while more and deadline.remaining() > _SECONDS_FOR_A_BATCH:
        until = utc_now() + _LEASE
        leased = _sql("lease", user_id=user_id, model=model, now=utc_now(), until=until).reading(bool)
        user = read_user(user_id)
        waiting = _sql("first_unembedded", user_id=user_id, model=model, limit=_BATCH).reading(_as_texts)
        database.run(leased, user, waiting, durable=False)
        if not (leased.result and user.result):
            return False
        try:
            rows = _vectors_of(service, user_id, waiting.result)
            saves, has_more = _saving(service, user.result, rows, until, changes=len(rows))
            # Not waiting for the disk is safe: the vectors and the mark of how far they reach are lost together.
            database.run(hold_lock(user_id), *saves, durable=False)
            more = has_more.result is not False  # None: the lease was lost, and nothing was saved
        finally:
            database.run(_sql("release", user_id=user_id, until=until), durable=False)
    return more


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


def _vectors_of(service: Service, user_id: str, texts: Texts) -> dict[int, _Vector]:
    """A text that was embedded before takes its twin's vector."""
    digests = {text: _digest(service, text) for text in texts.values()}
    twins = _sql("twins", user_id=user_id, digests=list(digests.values())).reading(Rows.values)
    known: dict[str, _Vector] = {twin["digest"]: twin for twin in service.database.get(twins)}
    new = [text for text, name in digests.items() if name not in known]
    with deadline.within(_LEASE.seconds):
        for text, vector in zip(new, embed_or_skip(service, new), strict=True):
            known[digests[text]] = _as_row(digests[text], vector)
    return {position: known[digests[text]] for position, text in texts.items()}


def _saving(
    service: Service, user: User, rows: dict[int, _Vector], lease: datetime, *, changes: int
) -> tuple[list[Statement], Read[bool | None]]:
    """The statements, and the one of them that says whether more passages wait."""
    common = {"user_id": user.user_id, "model": service.embedding_model, "lease": lease}
    listed = to_json([{**row, "position": position} for position, row in rows.items()])
    save = _sql("save_vectors", **common, secret=user.secret, positions=list(rows), rows=listed)
    has_more = _sql("advance_embedded", **common, changes=changes).reading(Rows.value)
    return [save, *repack(user.user_id, rows, lease), has_more], has_more


def _as_texts(rows: Rows) -> Texts:
    return {row["position"]: embedding_text(row["text"], name=row["name"]) for row in rows.values()}


def _as_row(name: str, vector: bytes | None) -> _Vector:
    signs, packed = pack(vector) if vector else (None, None)
    return {"digest": name, "signs": signs, "vector": packed.hex() if packed else None}


def _digest(service: Service, text: str) -> str:
    return model_tag(service) + digest(text)[:24]
