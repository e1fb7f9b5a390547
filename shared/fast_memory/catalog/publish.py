"""Replaces the catalog. Parts are stored under a new version, and the last one also switches to it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from pydantic_core import to_json

from fast_memory import observability
from fast_memory.adapters.postgres import Transaction
from fast_memory.adapters.statements import Read, Rows, SqlFile
from fast_memory.catalog.vectors import embed_soon
from fast_memory.catalog.versions import page_of, read_state, version_in_use
from fast_memory.errors import Conflict, Invalid, NotFound, TooLarge
from fast_memory.knowledge.catalog_json import checked_entries, without_repeats
from fast_memory.knowledge.index import Index
from fast_memory.knowledge.problems import FileProblem
from fast_memory.limits import MAX_CATALOG_BODY_BYTES, MAX_CATALOG_ENTRIES, PAGE_BYTES
from fast_memory.records.base import Record
from fast_memory.records.fields import Input, Name, clean
from fast_memory.records.ids import new_id
from fast_memory.records.times import utc_now
from fast_memory.replies import CatalogInUse, Entry, Published
from fast_memory.service import Service

_sql = SqlFile(__file__)
_UPLOAD_LASTS = timedelta(days=1)
_MOST_PROBLEM_CHARACTERS = 500


class PublishRequest(Input):
    """A whole catalog, or a part: the first has `total`, and the others have `upload` and `offset`."""

    most_bytes = MAX_CATALOG_BODY_BYTES

    entries: list[Any]
    total: Annotated[int, Field(ge=0)] | None = None
    upload: Name | None = None
    offset: Annotated[int, Field(ge=0)] = 0

    @staticmethod
    def read_json(body: bytes) -> Any:
        with _problems_as_invalid():
            return json.loads(body, object_pairs_hook=without_repeats)

    @model_validator(mode="after")
    def _is_one_kind_of_part(self) -> Self:
        if bool(self.upload) != bool(self.offset) or (self.upload and self.total is not None):
            raise ValueError("the first part has `total`, and each later one has `upload` and `offset`")
        if self.total and not self.entries:
            raise ValueError("entries: a part must have at least one")
        return self


class _Upload(Record):
    version: str
    total: int
    received: int = 0


def publish(service: Service, request: PublishRequest) -> Published:
    total = len(request.entries) if request.total is None else request.total
    if (count := max(total, request.offset + len(request.entries))) > MAX_CATALOG_ENTRIES:
        raise TooLarge(f"entries: {count:,} is over the limit of {MAX_CATALOG_ENTRIES:,} in a catalog")
    with _problems_as_invalid():
        entries = checked_entries(request.entries, request.offset + 1)
    end = request.offset + len(entries)
    index = Index()  # before the transaction, which must not stand idle
    for number, entry in enumerate(entries.values(), request.offset):
        index.add(number, entry)

    version = request.upload or new_id()
    state, started = read_state(), _sql("upload", version=version).first(_Upload)
    start = None if request.upload else _sql("start", version=version, total=total, now=utc_now())
    with service.database.transaction() as transaction:
        transaction.run(_sql("lock"), start, state, started)
        upload = started.result
        if upload is None and state.result.version != version:
            raise NotFound("upload: there is no such upload; start again with the first part")
        is_complete = upload is None or upload.total == end
        is_repeat = upload is None or (request.offset < upload.received and end <= upload.received)
        if upload and not is_repeat:
            _add(transaction, upload, request.offset, entries, index)
            if is_complete:
                _check_profile(service, transaction, version)
                _switch(transaction, upload, state.result.version)
        transaction.commit()

    in_use = version_in_use(service)
    if is_complete:
        observability.note(catalog=version)
        embed_soon(service, in_use)
    return {**in_use.public(), "upload": None if is_complete else version}


def withdraw(service: Service) -> CatalogInUse:
    """Goes back to the folder's catalog."""
    state = read_state()
    with service.database.transaction() as transaction:
        transaction.run(_sql("lock"), state)
        _switch(transaction, None, state.result.version)
        transaction.commit()
    in_use = version_in_use(service)
    embed_soon(service, in_use)
    return in_use.public()


@contextmanager
def _problems_as_invalid() -> Iterator[None]:
    try:
        yield
    except FileProblem as problem:
        raise Invalid(clean(str(problem))[:_MOST_PROBLEM_CHARACTERS]) from None


def _add(transaction: Transaction, upload: _Upload, offset: int, entries: dict[str, Entry], index: Index) -> None:
    version, received = upload.version, offset + len(entries)
    if offset != upload.received:
        raise Conflict(f"offset: the next part starts at {upload.received}")
    if received > upload.total:
        raise Invalid(f"entries: there are more than the total of {upload.total:,}")
    if offset and (taken := transaction.get(_read_numbers(version, list(entries)))):
        key, number = next(iter(taken.items()))
        place = offset + list(entries).index(key)
        raise Invalid(f"entry {place + 1} ({key!r}): the key {key!r} is already used by entry {number + 1}")
    pages: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    for heading, values in index.lists().items():
        pages[page_of(heading, upload.total)][heading] = values
    entry_rows = [_row(number, entry) for number, entry in enumerate(entries.values(), offset)]
    page_rows = [{"page": page, "lists": to_json(lists)} for page, lists in pages.items()]
    transaction.run(
        _sql("add_entries", version=version, rows=to_json(entry_rows)),
        _sql("add_pages", version=version, part=offset, rows=to_json(page_rows)),
        _sql("count_received", version=version, received=received),
    )


def _row(number: int, entry: Entry) -> dict[str, Any]:
    if len(text := to_json(entry)) > PAGE_BYTES:
        raise TooLarge(f"entry {number + 1} ({entry['key']!r}): is over the limit of {PAGE_BYTES:,} bytes")
    return {"number": number, "key": entry["key"], "entry": text}


def _check_profile(service: Service, transaction: Transaction, version: str) -> None:
    needed = service.profile.knowledge_keys
    present = transaction.get(_read_numbers(version, needed))
    if missing := [key for key in needed if key not in present]:
        raise Invalid(f"entries: the service's profile names {missing[0]!r}, which is not in the catalog")


def _switch(transaction: Transaction, upload: _Upload | None, replaced: str | None) -> None:
    """Also deletes the version before, and the uploads that were never finished."""
    if upload:
        transaction.run(
            _sql("switch", version=upload.version, entries=upload.total, now=utc_now()),
            _sql("delete_uploads", versions=[upload.version]),
        )
    else:
        transaction.run(_sql("switch", version=None, entries=0, now=None))
    abandoned = transaction.get(_sql("abandoned", before=utc_now() - _UPLOAD_LASTS).reading(Rows.values))
    unused = [*abandoned, replaced] if replaced else abandoned
    transaction.run(*(_sql(f"delete_{rows}", versions=unused) for rows in ("uploads", "entries", "pages")))


def _read_numbers(version: str, keys: list[str]) -> Read[dict[str, int]]:
    return _sql("numbers", version=version, keys=keys).reading(lambda rows: dict(rows.values()))
