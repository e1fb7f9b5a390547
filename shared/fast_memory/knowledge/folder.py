"""Loads a knowledge folder: profile.yaml, and catalog.json or catalog.csv. Either may be left out."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from fast_memory.errors import ConfigurationError
from fast_memory.knowledge.catalog import FolderCatalog
from fast_memory.knowledge.catalog_csv import read_csv_catalog
from fast_memory.knowledge.catalog_json import read_json_catalog
from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.profile import Profile
from fast_memory.knowledge.profile_yaml import read_profile

_PROFILE = "profile.yaml"
_CATALOG_READERS = {"catalog.json": read_json_catalog, "catalog.csv": read_csv_catalog}
_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class Knowledge:
    profile: Profile
    catalog: FolderCatalog
    digest: str  # changes with any byte of the files, and cached answers go with it


def load_knowledge(folder: Path) -> Knowledge:
    files = _read_files(folder)
    catalog = read_json_catalog("[]")
    for name, read in _CATALOG_READERS.items():
        if name in files:
            catalog = _parse(folder / name, files[name], read)
    profile = _parse(folder / _PROFILE, files.get(_PROFILE, b""), lambda text: read_profile(text, catalog))
    digest = hashlib.sha256()
    for name, data in sorted(files.items()):
        digest.update(f"{name} {len(data)}\n".encode())
        digest.update(data)
    return Knowledge(profile, catalog, digest.hexdigest())


def load_folder_or_file(path: Path) -> Knowledge:
    """A file is a catalog under any name, with the default profile."""
    if not path.is_file():
        return load_knowledge(path)
    if not (read := _CATALOG_READERS.get(f"catalog{path.suffix.lower()}")):
        raise ConfigurationError(f"{path}: a catalog must be a .json or a .csv file")
    data = path.read_bytes()
    return Knowledge(Profile(), _parse(path, data, read), hashlib.sha256(data).hexdigest())


def _read_files(folder: Path) -> dict[str, bytes]:
    try:
        names = sorted(path.name for path in folder.iterdir())
        files = {name: (folder / name).read_bytes() for name in names if name == _PROFILE or name in _CATALOG_READERS}
    except OSError as error:
        raise ConfigurationError(f"{error.filename}: the knowledge folder cannot be read: {error.strerror}") from None
    if files.keys() >= _CATALOG_READERS.keys():
        raise ConfigurationError(f"{folder}: holds both catalog.json and catalog.csv; keep one")
    # A profile.yml or a Catalog.xlsx that was passed over in silence would leave the service running on defaults.
    for stem, wanted in (("profile.", _PROFILE), ("catalog.", "catalog.json or catalog.csv (UTF-8)")):
        alike = [name for name in names if name.lower().startswith(stem)]
        if alike and files.keys().isdisjoint(alike):
            raise ConfigurationError(f"{folder / alike[0]}: is not read under this name; save it as {wanted}")
    return files


def _parse(path: Path, data: bytes, read: Callable[[str], _Parsed]) -> _Parsed:
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, 16 or 32, with or without a byte-order mark
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigurationError(
            f'{path}: line {line}: the encoding is not UTF-8; save the file as UTF-8 (in Excel, "CSV UTF-8")'
        ) from None
    try:
        return read(text.replace("\r\n", "\n").replace("\r", "\n"))
    except FileProblem as problem:
        raise ConfigurationError(f"{path}: {problem}") from None
