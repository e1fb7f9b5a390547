"""Embeds the catalog in use: a small one as it is published, any other in the background.

No text is embedded twice.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.adapters.postgres import Database
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.catalog.versions import Version, version_in_use
from fast_memory.errors import CatalogReplaced, Unavailable
from fast_memory.records.ids import digest
from fast_memory.records.times import utc_now
from fast_memory.replies import Entry
from fast_memory.service import Service
from fast_memory.store.index.embedding import embed_or_skip, model_tag
from fast_memory.store.index.vectors import pack

_sql = SqlFile(__file__)
CATALOG_JOB = "\tcatalog"  # stands in the queue where a user's id does, and cannot be one
_BATCH = 128
_FOREGROUND_SECONDS = 3
_TEXT_CHARACTERS = 600  # what an entry is about stands at its start
_TURN_SECONDS = 45
_SECONDS_FOR_A_BATCH = 15


def vectors_name(service: Service, version: Version) -> str:
    return f"{version.name} {model_tag(service)}"


def needs_vectors(service: Service, version: Version) -> bool:
    return bool(service.embedder and len(version.catalog)) and version.state.embedded != vectors_name(service, version)


def embed_soon(service: Service, version: Version) -> None:
    if not needs_vectors(service, version):
        return
    if len(version.catalog) > _BATCH or _embed(service, version, _FOREGROUND_SECONDS) != "done":
        service.queue.wake(CATALOG_JOB)


def embed_in_background(service: Service) -> None:
    version = version_in_use(service)
    if needs_vectors(service, version) and _embed(service, version, _TURN_SECONDS) != "blocked":
        service.queue.wake(CATALOG_JOB)  # for the rest, or for a version that came meanwhile


def read_signs(database: Database, embedded: str, size: int) -> Sequence[bytes]:
    """The entries' numbers as big-endian int32, and their signs, which have `size` bytes each."""
    return database.get(_sql("signs", embedded=embedded, bytes=size).reading(list))


def read_vectors(embedded: str, numbers: list[int]) -> Read[bytes]:
    """End to end, in order of number."""
    return _sql("vectors", embedded=embedded, numbers=numbers).reading(lambda rows: rows[0])


def _embed(service: Service, version: Version, seconds: float) -> Literal["done", "more to do", "blocked"]:
    """It is blocked if someone else is at work or the embedder is down. The schedule will then try again."""
    database, name, size = service.database, vectors_name(service, version), len(version.catalog)
    until = utc_now() + timedelta(seconds=seconds + _SECONDS_FOR_A_BATCH)
    leased = _sql("lease", now=utc_now(), until=until).reading(bool)
    progress = _sql("done", embedded=name).reading(Rows.value)
    database.run(leased, progress, durable=False)
    if not leased.result:
        return "blocked"
    try:
        for first in range(progress.result, size, _BATCH):
            left = min(deadline.remaining(), (until - utc_now()).total_seconds())
            if first > progress.result and left < _SECONDS_FOR_A_BATCH:
                return "more to do"
            entries = version.catalog.numbered(range(first, min(size, first + _BATCH)))
            _embed_batch(service, name, entries, min(seconds, left))
        database.run(_sql("finish", embedded=name), _sql("delete_others", embedded=name))
        return "done"
    except CatalogReplaced:
        return "more to do"
    except Unavailable as error:
        observability.note_error(error)
        return "blocked"
    finally:
        database.run(_sql("release", until=until), durable=False)


def _embed_batch(service: Service, name: str, entries: dict[int, Entry], seconds: float) -> None:
    texts = {number: f"{entry['title']}. {entry['text']}"[:_TEXT_CHARACTERS] for number, entry in entries.items()}
    digests = {number: model_tag(service) + digest(text)[:24] for number, text in texts.items()}
    known = dict(service.database.get(_sql("twins", digests=list(digests.values())).reading(Rows.values)))
    new = {digests[number]: text for number, text in texts.items() if digests[number] not in known}
    with deadline.within(seconds):
        vectors = embed_or_skip(service, list(new.values()))
    for text_digest, vector in zip(new, vectors, strict=True):
        signs, packed = pack(vector) if vector else ("", b"")
        known[text_digest] = signs.removeprefix("x"), packed.hex()
    rows = [{"number": n, "digest": d, "signs": known[d][0], "vector": known[d][1]} for n, d in digests.items()]
    service.database.run(_sql("save", embedded=name, rows=to_json(rows)), durable=False)
