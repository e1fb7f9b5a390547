"""Servers that speak OpenAI's API each refuse some part of it. This learns which, from the refusals themselves.

A refused request is changed and sent again. The changes that led to a reply are remembered for that model, for as long
as the process lives. Nothing here knows a vendor.
"""

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from fast_memory import observability
from fast_memory.adapters.refusals import Refusal

T = TypeVar("T")
Request = dict[str, Any]


class Adaptation(NamedTuple):
    parameter: str
    cue: str  # a pattern, found in the refusals that this answers
    change: Callable[[Request], Request]
    worth_a_guess: bool = False  # when a refusal names no parameter at all


class Adaptations:
    def __init__(self, known: Sequence[Adaptation]) -> None:
        self._known = known
        self._learned: dict[tuple[str, str | None], list[Adaptation]] = {}

    def send(self, request: Request, post: Callable[[Request], T], *, keep: Collection[str] = ()) -> T:
        """Raises the last Refusal if no change helps. The parameters in `keep` are never changed."""
        usable = [adaptation for adaptation in self._known if adaptation.parameter not in keep]
        lessons = {_subject(request, adaptation): None for adaptation in usable}
        applied = [each for subject in lessons for each in self._learned.get(subject, ()) if each in usable]
        adapted, new = request, []
        for adaptation in applied:
            adapted = adaptation.change(adapted)
        while True:
            try:
                reply = post(adapted)
                break
            except Refusal as refusal:
                untried = [each for each in usable if each not in new and each.change(adapted) != adapted]
                if not (chosen := _choose(untried, refusal)):
                    raise
                new.append(chosen)
                adapted = chosen.change(adapted)
        self._remember(request, new)
        return reply

    def _remember(self, request: Request, new: list[Adaptation]) -> None:
        for adaptation in new:
            subject = _subject(request, adaptation)
            earlier = [each for each in self._learned.get(subject, ()) if each != adaptation]
            self._learned[subject] = [*earlier, adaptation]
        if new:
            observability.note(adapted=[adaptation.parameter for adaptation in new])


def _subject(request: Request, adaptation: Adaptation) -> tuple[str, str | None]:
    """What a lesson holds for. A server that refuses one schema may well take another."""
    is_about_schema = adaptation.parameter == "response_format"
    return request["model"], json.dumps(request.get("response_format")) if is_about_schema else None


def _choose(untried: list[Adaptation], refusal: Refusal) -> Adaptation | None:
    if refusal.needs_the_owner or refusal.status == 429:
        return None
    cued = [each for each in untried if re.search(each.cue, refusal.text, re.IGNORECASE)]
    blamed = [each for each in cued if each.parameter == refusal.parameter]
    is_vague = refusal.status in (400, 422) and not refusal.parameter
    guesses = [each for each in untried if each.worth_a_guess and is_vague]
    return next(iter(blamed + cued + guesses), None)


def _without(request: Request, *names: str) -> Request:
    return {name: value for name, value in request.items() if name not in names}


def _renamed(request: Request, old: str, new: str) -> Request:
    return _without(request, old) | {new: request[old]} if old in request else request


def _without_store(request: Request) -> Request:
    """`store: false` keeps users' text off OpenAI's servers, behind a gateway too, so it is sent until refused."""
    return _without(request, "store") if request.get("store") is False else request


def _tools_without_reasoning(request: Request) -> Request:
    return request | {"reasoning_effort": "none"} if request.get("tools") else request


def _history_without_reasoning(request: Request) -> Request:
    return request | {"messages": [_without(said, "reasoning", "reasoning_content") for said in request["messages"]]}


def _strict_schema(request: Request) -> Request:
    wanted = request.get("response_format", {})
    if "json_schema" not in wanted:
        return request
    return request | {"response_format": wanted | {"json_schema": wanted["json_schema"] | {"strict": True}}}


def _schema_in_prompt(request: Request) -> Request:
    wanted = request.get("response_format", {})
    if "json_schema" not in wanted:
        return request
    system, *rest = request["messages"]
    rule = f"Reply with one JSON object that fits this schema: {json.dumps(wanted['json_schema']['schema'])}"
    messages = [system | {"content": f"{system['content']}\n\n{rule}"}, *rest]
    return request | {"messages": messages, "response_format": {"type": "json_object"}}


_FORMAT = "response.format|json.(schema|object|mode)|structured.output"
# Not "too large": a server that says so reads `max_tokens`, and may pass over the other name.
_MAX_TOKENS_UNKNOWN = r"(?s)\A(?=.*max_tokens).*(max_completion_tokens|support|unknown|unrecogni|deprecat|extra)"

FOR_CHAT = (
    Adaptation("store", r"""["'`]store\\?["'`]|(argument|parameter|field|property)[\w ]*:? store\b""", _without_store),
    Adaptation("stream_options", "stream.options|include.usage", lambda r: _without(r, "stream_options")),
    Adaptation("stream", r"""["'`]stream\\?["'`]|\bstreaming\b""", lambda r: _without(r, "stream", "stream_options")),
    Adaptation("max_tokens", _MAX_TOKENS_UNKNOWN, lambda r: _renamed(r, "max_tokens", "max_completion_tokens")),
    Adaptation(
        "max_completion_tokens", "max_completion_tokens", lambda r: _renamed(r, "max_completion_tokens", "max_tokens")
    ),
    Adaptation("reasoning_effort", "reasoning.effort", _tools_without_reasoning),
    Adaptation("messages", r"reasoning(_content)?\b", _history_without_reasoning),
    Adaptation("response_format", r"\bstrict\b", _strict_schema),
    Adaptation("response_format", _FORMAT, _schema_in_prompt, worth_a_guess=True),
    Adaptation("response_format", _FORMAT, lambda r: _without(r, "response_format"), worth_a_guess=True),
)

FOR_EMBEDDINGS = (
    Adaptation("dimensions", "dimensions", lambda r: _without(r, "dimensions")),
    Adaptation("encoding_format", "encoding|base64", lambda r: _without(r, "encoding_format"), worth_a_guess=True),
)
