"""Named statements. `sql("users.lock", user_id=...)` is the one after `-- name: lock` in users.sql.

A statement returns one column of JSON unless it says otherwise: pg8000 decodes typed columns five times as slowly.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

M = TypeVar("M", bound=BaseModel)


class Statement(NamedTuple):
    text: str
    parameters: dict[str, Any]


class Rows(list[bytes]):
    def values(self) -> list[Any]:
        return from_json(b"[" + b",".join(self) + b"]", cache_strings="keys")  # type: ignore[no-any-return]

    def value(self) -> Any:
        return from_json(self[0], cache_strings="keys") if self and self[0] else None

    def all(self, model: type[M]) -> list[M]:
        return [model.model_validate_json(row) for row in self]

    def first(self, model: type[M]) -> M | None:
        return model.model_validate_json(self[0]) if self else None


@cache
def statements_in(file: str) -> dict[str, str]:
    source = (Path(__file__).parent / f"{file}.sql").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)\n", source, flags=re.MULTILINE)
    return {name: re.sub(r"\s*--.*", "", text).strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}


def sql(name: str, /, **parameters: Any) -> Statement:
    file, _, statement = name.partition(".")
    return Statement(statements_in(file)[statement], parameters)
