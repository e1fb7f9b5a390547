"""The catalog in use as the API shows it: one entry, a page, or a search."""

from collections.abc import Sequence

from pydantic_core import to_json

from fast_memory.catalog.versions import Version, version_in_use
from fast_memory.errors import BadRequest, Conflict, NotFound
from fast_memory.knowledge.wording import Wording
from fast_memory.llm.calls import again_if_interrupted
from fast_memory.records.fields import Words
from fast_memory.records.requests import Paged
from fast_memory.replies import CatalogPage, Entry
from fast_memory.service import Service
from fast_memory.store.paging import fitting, read_cursor, write_cursor


class CatalogQuery(Paged):
    query: Words = ""


def get_entry(service: Service, key: str) -> Entry:
    if entry := again_if_interrupted(lambda: version_in_use(service).catalog.get(key)):
        return entry
    raise NotFound("key: the catalog has no such entry")


def list_entries(service: Service, query: CatalogQuery) -> CatalogPage:
    return again_if_interrupted(lambda: _page(version_in_use(service), query))


def _page(version: Version, query: CatalogQuery) -> CatalogPage:
    name, start = read_cursor(query.cursor, (version.name, 0))
    if name != version.name:
        raise Conflict("cursor: the catalog has been replaced; start again from the first page")
    if start < 0:
        raise BadRequest("cursor: pass the next_cursor of the previous page")
    numbers: Sequence[int] = range(len(version.catalog))
    if query.query.strip():
        from fast_memory.knowledge.close_words import search  # imports numpy

        numbers = search(version.catalog, Wording(query.query))
    entries = list(version.catalog.numbered(numbers[start : start + query.limit]).values())
    end = start + len(fitting([to_json(entry) for entry in entries], query.limit))
    cursor = write_cursor(name, end) if end < len(numbers) else None
    return {**version.public(), "entries": entries[: end - start], "next_cursor": cursor}
