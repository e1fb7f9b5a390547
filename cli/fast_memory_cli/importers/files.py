"""Finds the JSON in files, folders and zips, and streams its items one at a time."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ijson

from fast_memory.errors import BadRequest

_LIST_FIELDS = {"records", "results", "memories", "conversations"}
_CONVERSATIONS = re.compile(r"conversations([-_ ]?\d+)?\.json", re.IGNORECASE)
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_ESCAPE_CHARS = len(r"\ud83d")
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)  # RuntimeError: a zip's password


class Unreadable(BadRequest):
    """A whole file cannot be imported."""


@dataclass(frozen=True)
class Document:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@contextmanager
def documents(paths: Iterable[Path]) -> Iterator[list[Document]]:
    with ExitStack() as archives:
        yield [document for path in paths for document in _documents_at(path, archives)]


def items(document: Document, advance: Callable[[int], None]) -> Iterator[Any]:
    """The document's list, whether bare or in a field such as `results`; failing that, its top-level values.

    `advance` is told of the bytes read.
    """
    count = 0
    try:
        with document.open() as file, closing(_Utf8(file, lambda _: None)) as text:
            prefix = _list_prefix(text)
        with document.open() as file, closing(_Utf8(file, advance)) as text:
            for item in ijson.items(text, prefix, multiple_values=True):
                count += 1
                yield item
    except UnicodeError:
        raise Unreadable(f"{document.name} is not UTF-8 text: save it again as UTF-8") from None
    except ijson.JSONError as error:
        cause = "it is empty or cut short" if "premature EOF" in str(error) else " ".join(str(error).split())
        raise Unreadable(f"{document.name} is not valid JSON after {count:,} items: {cause}") from None
    except _READ_ERRORS as error:
        raise Unreadable(f"{document.name} cannot be read: {error}") from None


def _documents_at(path: Path, archives: ExitStack) -> list[Document]:
    try:
        if path.is_dir():
            files = (file for file in path.rglob("*") if file.is_file())
            return _exports_among([_plain_file(file) for file in files], path)
        if not path.is_file():
            raise Unreadable(f"{path} is not a regular file: an import reads it twice, so save it first")
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                return [_plain_file(path)]
        archive = archives.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile:
        raise Unreadable(f"{path} is a damaged or incomplete zip: download it again") from None
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    members = archive.infolist()
    return _exports_among(
        [Document(f"{path}/{m.filename}", m.file_size, partial(archive.open, m)) for m in members], path
    )


def _plain_file(path: Path) -> Document:
    return Document(path.as_posix(), path.stat().st_size, lambda: path.open("rb"))


def _exports_among(found: list[Document], where: Path) -> list[Document]:
    """A chat export's conversations, which lie among settings and attachments; otherwise all the JSON."""
    named = [(PurePosixPath(document.name).name, document) for document in sorted(found, key=lambda d: d.name)]
    named = [(name.lower(), document) for name, document in named if not name.startswith(".")]
    if chats := [document for name, document in named if _CONVERSATIONS.fullmatch(name)]:
        return chats
    if any(name.endswith(".zip") for name, _ in named):
        raise Unreadable(f"{where} holds other zips: take out those with the conversations, and import them")
    if others := [document for name, document in named if name.endswith((".json", ".jsonl"))]:
        return others
    raise Unreadable(f"{where} holds no JSON file")


def _list_prefix(text: "_Utf8") -> str:
    for prefix, event, _ in ijson.parse(text, multiple_values=True):
        if event == "start_array" and (prefix == "" or prefix in _LIST_FIELDS):
            return f"{prefix}.item".lstrip(".")
        if prefix == "" and event not in ("start_map", "map_key"):
            break
    return ""


class _Utf8:
    """A JSON file as the UTF-8 that ijson reads. Half an emoji is replaced: ijson would fail or eat what follows it."""

    def __init__(self, file: IO[bytes], advance: Callable[[int], None]) -> None:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self._file = file
        self._text = io.TextIOWrapper(file, encoding)
        self._advance = advance

    def read(self, size: int) -> bytes:
        start = self._file.tell()
        pieces = [self._text.read(size)]
        while "\\" in pieces[-1][-_ESCAPE_CHARS:]:  # never stop inside an escape, or between the halves of a pair
            pieces.append(self._text.read(100))
        self._advance(self._file.tell() - start)
        return _HALF_EMOJI.sub(lambda match: match[1] or "\ufffd", "".join(pieces)).encode()

    def close(self) -> None:
        self._text.close()
