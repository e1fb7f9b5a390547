"""The shape of an extraction's reply, and how it is read. Every field is paid for on every fact."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from fast_memory.adapters.chat_model import Completion
from fast_memory.errors import UnusableReply
from fast_memory.llm.json_replies import parse_json
from fast_memory.records.fields import clean_json, is_name

# The model answers in words. Asked for a number, a small one repeats any that the prompt has.
CONFIDENCE = {"yes": 1.0, "fairly": 0.7, "no": 0.3}

_TEXT_OR_NULL = {"type": ["string", "null"]}
_FACT_PROPERTIES: dict[str, Any] = {
    "quote": {"type": "string"},
    "content": {"type": "string"},
    "kind": {"type": "string", "enum": ["fact", "preference", "event", "instruction"]},
    "key": _TEXT_OR_NULL,
    "value": _TEXT_OR_NULL,
    "unit": _TEXT_OR_NULL,
    "subject": _TEXT_OR_NULL,
    "change": {"type": "string", "enum": ["new", "same", "refines", "ends"]},
    "on": _TEXT_OR_NULL,
    "to": _TEXT_OR_NULL,
    "importance": {"type": "number"},
    "sure": {"type": "string", "enum": list(CONFIDENCE)},
    "sensitive": {"type": "boolean"},
    "suspect": {"type": "boolean"},
}
_FACTS_OPEN = re.compile(r'"facts"\s*:\s*\[')
_BETWEEN_FACTS = re.compile(r"[\s,]*")


def _strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_GROUPS = _list_of(_list_of({"type": "string"}))
SCHEMA = _strict_object({"facts": _list_of(_strict_object(_FACT_PROPERTIES)), "names": _GROUPS, "echoes": _GROUPS})


class ExtractionReply(NamedTuple):
    facts: list[Any]
    names: list[list[str]]
    echoes: list[list[str]]
    is_whole: bool


def read_reply(completion: Completion) -> ExtractionReply:
    """Of a reply that was cut off, the facts that are whole."""
    try:
        reply = {"facts": _whole_facts(completion.text)} if completion.cut_off else parse_json(completion.text)
    except (ValueError, RecursionError):
        reply = {}
    facts = reply.get("facts")
    if completion.cut_off and not facts:
        raise UnusableReply("the extraction was cut off")
    if not isinstance(facts, list):
        raise UnusableReply("the extraction is not JSON with a list of facts")
    distinct = {json.dumps(fact): fact for fact in facts}  # small models repeat themselves
    names = [[*filter(is_name, group)] for group in _groups(reply.get("names"))]
    return ExtractionReply([*distinct.values()], names, _groups(reply.get("echoes")), not completion.cut_off)


def _groups(given: object) -> list[list[str]]:
    lists = (group for group in (given if isinstance(given, list) else ()) if isinstance(group, list))
    return [[text for text in group if isinstance(text, str)] for group in lists]


def _whole_facts(text: str) -> list[Any]:
    facts, decoder = [], json.JSONDecoder(strict=False)
    gap = _FACTS_OPEN.search(text)
    with suppress(ValueError):
        while gap and (gap := _BETWEEN_FACTS.match(text, gap.end())):
            fact, end = decoder.raw_decode(text, gap.end())
            facts.append(clean_json(fact, 32))
            gap = _BETWEEN_FACTS.match(text, end)
    return facts
