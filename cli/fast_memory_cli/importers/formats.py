"""Recognises each item by its fields, and reads it with its format's module."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fast_memory.manage.import_records import RECORD_TYPES
from fast_memory_cli.importers import chatgpt, claude, mem0
from fast_memory_cli.importers.files import Document, Unreadable, items
from fast_memory_cli.importers.records import Read, Record, Refused, refusal

_READERS = {"mapping": chatgpt.read, "chat_messages": claude.read, "memory": mem0.read}
_OWN_TYPES = tuple(RECORD_TYPES)
_UNKNOWN = (
    "not from an export that can be read: expected the field memory (Mem0), mapping (ChatGPT), chat_messages (Claude) "
    f"or type ({', '.join(_OWN_TYPES)})"
)


def read(documents: Iterable[Document], advance: Callable[[int], None]) -> Iterator[Read]:
    for document in documents:
        yield from _read_document(document, advance)


def _read_document(document: Document, advance: Callable[[int], None]) -> Iterator[Read]:
    owner = None  # our own export names its user once, ahead of their records
    number = unknown = 0
    for number, item in enumerate(_unpaged(items(document, advance)), 1):
        fields = item if isinstance(item, dict) else {}
        label = _label(document, number, fields)
        if reader := next((reader for mark, reader in _READERS.items() if mark in fields), None):
            try:
                yield from reader(fields, label)
            except ValueError as error:
                yield refusal(label, error)
        elif fields.get("type") in _OWN_TYPES:
            if fields["type"] == "user" and fields.get("user_id") is not None:
                owner = str(fields["user_id"])
            yield Record(label, fields, owner)
        else:
            unknown += 1
            yield Refused(label, _UNKNOWN)
    if number and unknown == number:
        if document.is_manifest:
            raise Unreadable(f"{document.name} only lists an export's zips: download them, and import their folder")
        raise Unreadable(f"{document.name} is {_UNKNOWN}")


def _unpaged(found: Iterable[Any]) -> Iterator[Any]:
    """Mem0 answers for one user or page at a time, so people save a list of its replies."""
    for item in found:
        page = item.get("results") if isinstance(item, dict) else item
        yield from page if isinstance(page, list) else [item]


def _label(document: Document, number: int, fields: dict[str, Any]) -> str:
    known_as = fields.get("conversation_id") or fields.get("id") or fields.get("uuid")
    return f"{document.name}, item {number}" + (f" ({str(known_as)[:64]})" if known_as else "")
