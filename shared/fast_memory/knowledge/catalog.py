"""One version of the catalog, which never changes, and the kind that a folder holds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

from fast_memory.knowledge.index import Index
from fast_memory.replies import Entry

_MOST_READ_WHOLE = 5_000  # entries. Every process indexes a folder for itself, so a larger one has only its names done


class Catalog(ABC):
    """Entries are numbered from 0. Each call may be a round trip, so ask for everything at once."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def keyed(self, keys: Iterable[str]) -> dict[str, Entry]:
        """Those that exist."""

    @abstractmethod
    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        """In the order given."""

    @abstractmethod
    def look_up(self, headings: Iterable[str]) -> dict[str, Sequence[Any]]:
        """The lists that the index has under these headings."""

    def get(self, key: str) -> Entry | None:
        return self.keyed([key]).get(key)


class FolderCatalog(Catalog):
    """Entries and the index are built on demand, so that a large catalog costs little at start-up."""

    def __init__(
        self, keys: Collection[str], entry_of: Callable[[str], Entry], names_only: Callable[[str], Entry]
    ) -> None:
        """`names_only` is a quicker `entry_of` that leaves out the text and the data."""
        self._keys, self._entry_of, self._names_only = keys, entry_of, names_only

    @classmethod
    def of(cls, entries: dict[str, Entry]) -> "FolderCatalog":
        return cls(entries, lambda key: deepcopy(entries[key]), lambda key: entries[key] | {"text": "", "data": {}})

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def keyed(self, keys: Iterable[str]) -> dict[str, Entry]:
        return {key: self._entry_of(key) for key in keys if key in self._keys}

    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return {number: self._entry_of(self._keys_in_order[number]) for number in numbers}

    def look_up(self, headings: Iterable[str]) -> dict[str, Sequence[Any]]:
        return {heading: self._lists[heading] for heading in headings if heading in self._lists}

    @cached_property
    def _keys_in_order(self) -> list[str]:
        return list(self._keys)

    @cached_property
    def _lists(self) -> dict[str, list[Any]]:
        index = Index()
        read = self._entry_of if len(self) <= _MOST_READ_WHOLE else self._names_only
        for number, key in enumerate(self._keys):
            index.add(number, read(key))
        return index.lists()
