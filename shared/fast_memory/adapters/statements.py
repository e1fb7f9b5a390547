"""Named SQL, and typed handles to its results.

Each module keeps its statements in a .sql file of the same name. A statement is also the handle to its own result, so
several can travel in one round trip and each is then read by name:

    user, progress = read_user(user_id), read_progress(user_id, session_id)
    database.run(user, progress)
    user.result.timezone

A statement returns one column of JSON unless it says otherwise: pg8000 decodes typed columns five times as slowly.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

from fast_memory import records

T = TypeVar("T")
P = TypeVar("P")
M = TypeVar("M", bound=BaseModel)

_INCLUDED = [Path(records.__file__).with_name(name) for name in ("scope.sql", "fragments.sql")]


class Rows(list[bytes]):
    """A result's cells, undecoded."""

    def values(self) -> list[Any]:
        return from_json(b"[" + b",".join(self) + b"]", cache_strings="keys")  # type: ignore[no-any-return]

    def value(self) -> Any:
        return from_json(self[0], cache_strings="keys") if self and self[0] else None

    def aggregate(self) -> list[Any]:
        """Of one `json_agg`, which is null where there were no rows."""
        return self.value() or []

    def all(self, model: type[M]) -> list[M]:
        return [model.model_validate_json(row) for row in self]

    def first(self, model: type[M]) -> M | None:
        return model.model_validate_json(self[0]) if self else None


class Statement:
    def __init__(self, text: str, parameters: dict[str, Any]) -> None:
        self.text = text
        self.parameters = parameters
        self.rows: Rows | None = None  # until it has run

    @property
    def parts(self) -> "list[Statement]":
        """What is sent for it."""
        return [self]

    def reading(self, decode: Callable[[Rows], T]) -> "Read[T]":
        return Read(self.text, self.parameters, decode)

    def all(self, model: type[M]) -> "Read[list[M]]":
        return self.reading(lambda rows: rows.all(model))

    def first(self, model: type[M]) -> "Read[M | None]":
        return self.reading(lambda rows: rows.first(model))

    def one(self, model: type[M]) -> "Read[M]":
        """For a statement that always returns a row."""
        return self.reading(lambda rows: model.model_validate_json(rows[0]))


class Read(Statement, Generic[T]):
    def __init__(self, text: str, parameters: dict[str, Any], decode: Callable[[Rows], T]) -> None:
        super().__init__(text, parameters)
        self._decode = decode
        self._decoded: list[T] = []

    @property
    def result(self) -> T:
        if not self._decoded:
            assert self.rows is not None, "the statement has not run"
            self._decoded.append(self._decode(self.rows))
        return self._decoded[0]


class _Together(Read[T]):
    def __init__(self, reads: Sequence[Read[Any]], join: Callable[[list[Any]], T]) -> None:
        super().__init__("", {}, lambda _: join([read.result for read in reads]))
        self._reads = reads
        self.rows = Rows()  # it has none of its own

    @property
    def parts(self) -> list[Statement]:
        return [part for read in self._reads for part in read.parts]


def together(reads: Sequence[Read[P]], join: Callable[[list[P]], T]) -> Read[T]:
    """One handle for several reads, whose result is made of theirs."""
    return _Together(reads, join)


class SqlFile:
    """`SqlFile(__file__)("lock", user_id=...)` is the statement after `-- name: lock` in that module's .sql file."""

    def __init__(self, module: str, stem: str | None = None) -> None:
        self._path = Path(module).with_name(f"{stem or Path(module).stem}.sql")

    def __call__(self, name: str, /, **parameters: Any) -> Statement:
        return Statement(statements_in(self._path)[name], parameters)


@cache
def statements_in(path: Path) -> dict[str, str]:
    return {name: _expanded(text) for name, text in _named_texts(path).items()}


def _expanded(text: str) -> str:
    parts = {name: part for path in _INCLUDED for name, part in _named_texts(path).items()}
    return re.sub(r"\{(\w+)\}", lambda included: _expanded(parts[included[1]]), text)


@cache
def _named_texts(path: Path) -> dict[str, str]:
    _, *pieces = re.split(r"^-- name: (\w+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {name: re.sub(r"\s*--.*", "", text).strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}
