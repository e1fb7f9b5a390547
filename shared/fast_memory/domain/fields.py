"""The types that all input is made of, and the limits on them."""

import json
import math
import re
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

MAX_BODY_BYTES = 2_500_000
MAX_ITEMS = 1_000
MAX_CONTENT_CHARS = 4_000
MAX_MESSAGE_BYTES = 256 * 1024
MAX_NAME_BYTES = 256
MAX_METADATA_BYTES = 8 * 1024
MAX_METADATA_DEPTH = 8
MAX_BUDGET_TOKENS = 32_000
MAX_MEMORIES = 100_000

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Input(BaseModel):
    # Validators are built at first use, so a cold start pays only for the route that it serves.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def too_large(limit: str) -> PydanticCustomError:
    return PydanticCustomError("too_large", "is over the limit of {limit}", {"limit": limit})


def clean(text: str) -> str:
    """Replaces what Postgres and UTF-8 cannot hold: NUL, and half of a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


def count_tokens(text: str) -> int:
    """Four bytes of UTF-8 to a token, whatever the model."""
    return -(-len(text.encode()) // 4)


def clip(text: str, most_bytes: int) -> str:
    return text.encode()[: max(0, most_bytes)].decode(errors="ignore")


def _name(value: Any) -> Any:
    if isinstance(value, str):
        if not value.strip():
            raise ValueError("must not be empty")
        if _UNPRINTABLE.search(value):
            raise ValueError("must be printable text")
        if len(value.encode()) > MAX_NAME_BYTES:
            raise too_large(f"{MAX_NAME_BYTES} bytes")
    return value


def _content(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if len(value) > MAX_CONTENT_CHARS:
        raise too_large(f"{MAX_CONTENT_CHARS:,} characters")
    return clean(value)


def message_text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = clean(value)
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        raise too_large(f"{MAX_MESSAGE_BYTES // 1024} KB")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def clean_json(value: Any, levels: int) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds a number that JSON cannot express")
    if not isinstance(value, dict | list):
        return value
    if levels == 0:
        raise too_large("nesting levels")
    if isinstance(value, list):
        return [clean_json(item, levels - 1) for item in value]
    return {clean(key): clean_json(item, levels - 1) for key, item in value.items()}


def _metadata(value: Any) -> Any:
    try:
        cleaned = clean_json(value, MAX_METADATA_DEPTH)
    except PydanticCustomError:
        raise too_large(f"{MAX_METADATA_DEPTH} levels") from None
    if len(json.dumps(cleaned, ensure_ascii=False, separators=(",", ":")).encode()) > MAX_METADATA_BYTES:
        raise too_large(f"{MAX_METADATA_BYTES // 1024} KB")
    return cleaned


def _at_most_max_items(value: Any) -> Any:
    if isinstance(value, list) and len(value) > MAX_ITEMS:
        raise too_large(f"{MAX_ITEMS:,} items")
    return value


def _plausible(time: datetime) -> datetime:
    # The margin keeps a conversion between zones inside what both Python and Postgres can hold.
    if not 1000 <= time.year <= 9998:
        raise ValueError("must lie between the years 1000 and 9998")
    return time


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("must be an IANA time zone, such as Europe/Oslo") from None
    return name


Name = Annotated[str, BeforeValidator(_name), WithJsonSchema({"type": "string", "minLength": 1, "maxLength": 256})]
Words = Annotated[str, BeforeValidator(_content)]
Content = Annotated[Words, AfterValidator(_not_blank)]
Text = Annotated[str, BeforeValidator(message_text)]
Question = Annotated[Text, AfterValidator(_not_blank)]
Value = Annotated[
    str | Annotated[StrictInt, Field(gt=-(10**30), lt=10**30)] | Annotated[float, Field(strict=True)],
    BeforeValidator(_content),
]
Metadata = Annotated[dict[str, Any], BeforeValidator(_metadata)]
Time = Annotated[datetime, AfterValidator(_plausible)]
Zone = Annotated[Name, AfterValidator(_zone)]
Share = Annotated[float, Field(ge=0, le=1)]
BOUNDED = BeforeValidator(_at_most_max_items)
Names = Annotated[list[Name], BOUNDED]


def describe_problems(error: ValidationError) -> str:
    """Names the first few fields that are wrong, without repeating their values."""
    problems = []
    for problem in error.errors(include_url=False, include_input=False)[:5]:
        where = clean(".".join(map(str, problem["loc"])))[:200]
        message = "unknown field" if problem["type"] == "extra_forbidden" else problem["msg"]
        problems.append(": ".join(filter(None, (where, message.removeprefix("Value error, ")))))
    return "; ".join(problems)
