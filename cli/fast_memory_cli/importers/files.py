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
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ijson

from fast_memory.errors import BadRequest

_LIST_FIELDS = {"records", "results", "memories", "conversations"}
_CONVERSATIONS = re.compile(r"conversations([-_ ]?\d+)?\.json", re.IGNORECASE)
_MANIFEST = re.compile(r"manifest.*\.json", re.IGNORECASE)
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_ESCAPE_CHARS = len(r"\ud83d")
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)  # RuntimeError: a zip's password
_by_name = attrgetter("name")


class Unreadable(BadRequest):
    """A whole file cannot be imported."""


@dataclass(frozen=True)
class Document:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.name).name.lower()

    @property
    def is_manifest(self) -> bool:
        return bool(_MANIFEST.fullmatch(self.file_name))


@contextmanager
def documents(paths: Iterable[Path]) -> Iterator[list[Document]]:
    paths = list(paths)
    with ExitStack() as archives:
        found = [(path, _documents_at(path, archives)) for path in paths]
        together = [document for _, at_path in found for document in at_path]
        # The files beside a manifest are parts of one export, and most parts hold no conversations.
        if any(_MANIFEST.fullmatch(path.name) for path in paths) and (chats := _chats_among(together)):
            yield chats
        else:
            yield [document for path, at_path in found for document in _exports_among(at_path, path)]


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
            return _documents_in_folder(path, archives)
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
    return [Document(f"{path}/{m.filename}", m.file_size, partial(archive.open, m)) for m in archive.infolist()]


def _documents_in_folder(folder: Path, archives: ExitStack) -> list[Document]:
    files = [file for file in folder.rglob("*") if file.is_file() and not file.name.startswith(".")]
    found = [_plain_file(file) for file in files if file.suffix.lower() != ".zip"]
    zips = [file for file in files if file.suffix.lower() == ".zip"]
    if _chats_among(found):  # an unpacked export, whose other zips are attachments
        zips = [file for file in zips if file.name.lower().startswith("conversations")]
    return found + [document for file in zips for document in _documents_at(file, archives)]


def _plain_file(path: Path) -> Document:
    return Document(path.as_posix(), path.stat().st_size, lambda: path.open("rb"))


def _exports_among(found: list[Document], where: Path) -> list[Document]:
    """A chat export's conversations, which lie among settings and attachments; otherwise all the JSON."""
    if [document.name for document in found] == [where.as_posix()]:  # a file that was asked for by name
        return found
    if chats := _chats_among(found):
        return chats
    visible = sorted((document for document in found if not document.file_name.startswith(".")), key=_by_name)
    if any(document.file_name.endswith(".zip") for document in visible):
        raise Unreadable(f"{where} holds other zips: take out those with the conversations, and import them")
    if others := [document for document in visible if document.file_name.endswith((".json", ".jsonl"))]:
        return others
    raise Unreadable(f"{where} holds no JSON file")


def _chats_among(found: list[Document]) -> list[Document]:
    return sorted((document for document in found if _CONVERSATIONS.fullmatch(document.file_name)), key=_by_name)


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
