"""The version of the catalog that is in use.

A published version never changes, so a process keeps what it has read of it. It reads only the pages of the index and
the entries that its requests need.
"""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from fast_memory.adapters.postgres import Database
from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.errors import CatalogReplaced
from fast_memory.knowledge.catalog import Catalog
from fast_memory.records.rows import CatalogState, User
from fast_memory.replies import CatalogInUse, Entry
from fast_memory.service import Service

_sql = SqlFile(__file__)
_ENTRIES_A_PAGE = 24
_MOST_ENTRIES_KEPT = 5_000


@dataclass(frozen=True)
class Version:
    state: CatalogState
    name: str
    catalog: Catalog

    def public(self) -> CatalogInUse:
        return {
            "source": "published" if self.state.version else "folder",
            "version": self.name,
            "count": len(self.catalog),
            "published_at": self.state.published_at,
        }


def read_state() -> Read[CatalogState]:
    return _sql("state").reading(lambda rows: rows.first(CatalogState) or CatalogState())


def version_in_use(service: Service, user: User | None = None) -> Version:
    """A user from `read_user_state` says which it is, and saves the round trip."""
    state = (user.catalog or CatalogState()) if user else service.database.get(read_state())
    if state.version is None:
        return Version(state, service.knowledge.digest[:32], service.knowledge.catalog)
    return Version(state, state.version, _published(service.database, state.version, state.entries))


class StillInUse:
    """Send `read` along with a round trip that is made anyway, and then `check`."""

    def __init__(self, version: Version | None) -> None:
        self._version = version
        self.read = read_state() if version else None

    def check(self) -> None:
        if self._version and self.read and self.read.result.version != self._version.state.version:
            raise CatalogReplaced


def page_of(heading: str, entries: int) -> int:
    """A stored format."""
    return zlib.crc32(heading.encode(errors="replace")) % (entries // _ENTRIES_A_PAGE + 1)


class _PublishedCatalog(Catalog):
    """Threads may share it: they can at worst read the same thing twice. Callers must not change what they get."""

    def __init__(self, database: Database, version: str, entries: int) -> None:
        self._database, self._version, self._size = database, version, entries
        self._pages: dict[int, dict[str, Sequence[Any]]] = {}
        self._entries: dict[int | str, Entry] = {}  # by number and by key

    def __len__(self) -> int:
        return self._size

    def keyed(self, keys: Iterable[str]) -> dict[str, Entry]:
        return self._find("keyed", "keys", list(keys))

    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return self._find("numbered", "numbers", list(numbers))

    def look_up(self, headings: Iterable[str]) -> dict[str, Sequence[Any]]:
        pages = {heading: page_of(heading, self._size) for heading in headings}
        if missing := {page for page in pages.values() if page not in self._pages}:
            self._read_pages(missing)
        return {heading: found for heading, page in pages.items() if (found := self._pages[page].get(heading))}

    def _find(self, statement: str, parameter: str, wanted: list[Any]) -> dict[Any, Entry]:
        if len(self._entries) > 2 * _MOST_ENTRIES_KEPT:
            self._entries = {}
        known = self._entries
        if missing := [name for name in wanted if name not in known]:
            for number, entry in self._read(_sql(statement, version=self._version, **{parameter: missing})):
                known[number] = known[entry["key"]] = entry
        return {name: known[name] for name in wanted if name in known}

    def _read_pages(self, numbers: set[int]) -> None:
        pages: dict[int, dict[str, Any]] = {number: {} for number in numbers}
        for number, lists in self._read(_sql("pages", version=self._version, pages=list(numbers))):
            for heading, values in lists.items():
                empty = array("I") if isinstance(values[0], int) else []
                pages[number].setdefault(heading, empty).extend(values)
        self._pages.update(pages)

    def _read(self, statement: Statement) -> list[Any]:
        """A version is deleted as it is replaced. If it is in use after the read, the read saw all of it."""
        rows, state = statement.reading(Rows.values), read_state()
        self._database.run(rows, state)
        if state.result.version != self._version:
            raise CatalogReplaced
        return rows.result


_published = lru_cache(maxsize=1)(_PublishedCatalog)
