"""The types that all input is made of."""

import json
import math
import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

from fast_memory.guards.secrets import mask_json
from fast_memory.limits import (
    MAX_BODY_BYTES,
    MAX_CONTENT_CHARS,
    MAX_ITEMS,
    MAX_MESSAGE_BYTES,
    MAX_METADATA_BYTES,
    MAX_METADATA_DEPTH,
    MAX_NAME_BYTES,
    MAX_SEARCH_CHARS,
)

_MOST_PROBLEMS_READ = 5_000

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_OUR_WORDS = {
    "extra_forbidden": "unknown field",
    "model_type": "must be an object",
    "string_unicode": "holds half of a surrogate pair",
}


class Input(BaseModel):
    # Validators are built at first use, so a cold start pays only for the route that it serves.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    most_bytes: ClassVar[int] = MAX_BODY_BYTES  # as a request's body

    @staticmethod
    def read_json(body: bytes) -> Any:
        return json.loads(body)


def too_large(limit: str) -> PydanticCustomError:
    return PydanticCustomError("too_large", "is over the limit of {limit}", {"limit": limit})


def clean(text: str) -> str:
    """Replaces what Postgres and UTF-8 cannot hold: NUL, and half of a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


def _name(value: Any) -> Any:
    if isinstance(value, str):
        if not value.strip():
            raise ValueError("must not be empty")
        if _UNPRINTABLE.search(value):
            raise ValueError("must be printable text")
        if len(value.encode()) > MAX_NAME_BYTES:
            raise too_large(f"{MAX_NAME_BYTES} bytes")
    return value


def is_name(value: object) -> bool:
    try:
        return isinstance(_name(value), str)
    except ValueError:
        return False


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


def _short_enough_to_search(text: str) -> str:
    if len(text) > MAX_SEARCH_CHARS:
        raise too_large(f"{MAX_SEARCH_CHARS} characters")
    return text


def clean_json(value: Any, levels: int) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds a number that JSON cannot express")
    if not isinstance(value, dict | list):
        return value
    if levels == 0:
        raise PydanticCustomError("too_large", "is nested too deeply")
    if isinstance(value, list):
        return [clean_json(item, levels - 1) for item in value]
    return {clean(key): clean_json(item, levels - 1) for key, item in value.items()}


def _json_object(value: Any) -> Any:
    try:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        if len(text.encode(errors="surrogatepass")) <= MAX_METADATA_BYTES:
            return clean_json(value, MAX_METADATA_DEPTH)
    except (PydanticCustomError, RecursionError):
        raise too_large(f"{MAX_METADATA_DEPTH} levels") from None
    raise too_large(f"{MAX_METADATA_BYTES // 1024} KB")


def _at_most_max_items(value: Any) -> Any:
    if isinstance(value, list) and len(value) > MAX_ITEMS:
        raise too_large(f"{MAX_ITEMS:,} items")
    return value


def _plausible(time: datetime) -> datetime:
    # The margin keeps a conversion between zones inside what both Python and Postgres can hold.
    if not 1000 <= time.year <= 9998:
        raise ValueError("must lie between the years 1000 and 9998")
    return time


def _iso_time(value: Any) -> datetime:
    """Pydantic alone would read "2024" or 3600 as seconds since 1970, and keep an offset that Postgres refuses."""
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        time = time.astimezone(UTC) if time.tzinfo else time
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be an ISO 8601 time, such as 2030-06-12T09:30:00Z") from None
    return _plausible(time)


def _value(value: Any) -> Any:
    if isinstance(value, str):
        return _content(value)
    if type(value) not in (int, float) or not -1e30 < value < 1e30:
        raise ValueError("must be text, or a number of at most 30 digits")
    return value


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("must be an IANA time zone, such as Europe/Oslo") from None
    return name


Name = Annotated[str, BeforeValidator(_name), WithJsonSchema({"type": "string", "minLength": 1, "maxLength": 256})]
Words = Annotated[str, BeforeValidator(_content), Field(json_schema_extra={"maxLength": MAX_CONTENT_CHARS})]
Content = Annotated[Words, AfterValidator(_not_blank)]
Text = Annotated[str, BeforeValidator(message_text)]
Question = Annotated[Text, AfterValidator(_not_blank)]
SearchWords = Annotated[Question, AfterValidator(_short_enough_to_search)]
Value = Annotated[str | int | float, BeforeValidator(_value)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_json_object)]
Metadata = Annotated[JsonObject, AfterValidator(lambda given: mask_json(given))]  # once, however many items inherit it
Time = Annotated[datetime, AfterValidator(_plausible)]  # for files, which may count seconds since 1970
IsoTime = Annotated[datetime, BeforeValidator(_iso_time)]
Zone = Annotated[Name, AfterValidator(_zone)]
Share = Annotated[float, Field(ge=0, le=1)]
T = TypeVar("T")
Items = Annotated[
    list[T],
    Field(fail_fast=True),
    BeforeValidator(_at_most_max_items),
    Field(json_schema_extra={"maxItems": MAX_ITEMS}),
]
Names = Items[Name]


def describe_problems(error: ValidationError) -> str:
    """Names the first few fields that are wrong, without repeating their values."""
    if error.error_count() > _MOST_PROBLEMS_READ:  # reading them would take a hundred times the memory of the input
        return "thousands of fields are unknown"
    problems = []
    for problem in error.errors(include_url=False, include_input=False)[:5]:
        where = clean(".".join(map(str, problem["loc"])))[:200]
        message = _OUR_WORDS.get(problem["type"], problem["msg"])
        problems.append(": ".join(filter(None, (where, message.removeprefix("Value error, ")))))
    return "; ".join(problems)


def passes_a_limit(error: ValidationError) -> bool:
    if error.error_count() > _MOST_PROBLEMS_READ:
        return False
    return any(problem["type"] == "too_large" for problem in error.errors(include_url=False, include_input=False))
