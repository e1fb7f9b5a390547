"""The case file: one user a line, with what to store, what to forget and what to ask. See docs/evaluating.md."""

import gzip
import json
import unicodedata
import zlib
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictBool, ValidationError, model_validator

from fast_memory.errors import Invalid
from fast_memory.records.fields import Input, Name, Question, Time
from fast_memory.records.requests import NewMemory, NewMessage


def letters_and_digits(text: str) -> str:
    """The form in which texts are compared, so that a context's quoting and spacing do not matter."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()


def _comparable(text: str) -> str:
    if not letters_and_digits(text):
        raise ValueError("needs a letter or a digit")
    return text


class CaseMemory(NewMemory):
    id: Name | None = None


class Session(Input):
    session_id: Name
    messages: list[NewMessage]


class ForgetStep(Input):
    ids: list[Name] | None = None
    keys: list[Name] | None = None
    session_id: Name | None = None
    all: StrictBool = False

    @model_validator(mode="after")
    def _names_one_target(self) -> Self:
        if sum(map(bool, (self.ids, self.keys, self.session_id, self.all))) != 1:
            raise ValueError("give exactly one of ids, keys, session_id and all")
        return self


class Ask(Input):
    question: Question
    asked_at: Time | None = None
    type: Name | None = None
    evidence: list[Name] = Field(default_factory=list)
    must_not: list[Annotated[str, AfterValidator(_comparable)]] = Field(default_factory=list)
    answer: Any = None  # what --answer judges against


class Case(Input):
    user_id: Name
    memories: list[CaseMemory] = Field(default_factory=list)
    sessions: list[Session] = Field(default_factory=list)
    forget: list[ForgetStep] = Field(default_factory=list)
    questions: list[Ask] = Field(default_factory=list)

    @property
    def items(self) -> list[CaseMemory | NewMessage]:
        return [*self.memories, *(message for session in self.sessions for message in session.messages)]

    @cached_property
    def texts(self) -> dict[str, str]:
        return {item.id: item.content or "" for item in self.items if item.id}

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        uses = Counter(item.id for item in self.items)
        for name in (name for ask in self.questions for name in ask.evidence):
            if uses[name] != 1:
                raise ValueError(f"the evidence {name!r} must be the id of one memory or message, not of {uses[name]}")
            if not letters_and_digits(self.texts[name]):
                raise ValueError(f"the evidence {name!r} has no letter or digit to look for")
        memory_ids = Counter(memory.id for memory in self.memories)
        for name in (name for step in self.forget for name in step.ids or ()):
            if memory_ids[name] != 1:
                raise ValueError(f"{name!r} in forget must be the id of one memory, not of {memory_ids[name]}")
        return self


def read_cases(path: Path, *, for_answers: bool = False) -> list[Case]:
    """Checks the whole file, so that a fault on its last line is found before anything is stored."""
    cases: dict[str, Case] = {}
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                place = f"{path.name}, line {number}"
                case = _parse(line, place)
                if case.user_id in cases:
                    raise Invalid(f"{place}: the user {case.user_id!r} is on an earlier line too")
                cases[case.user_id] = case
    except UnicodeDecodeError:
        raise Invalid(f"{path.name} is not UTF-8 text: save it as UTF-8, or name it .gz if it is gzipped") from None
    except (OSError, EOFError, zlib.error) as error:
        raise Invalid(f"cannot read {path.name}: {error}") from None
    asks = [ask for case in cases.values() for ask in case.questions]
    if for_answers and all(ask.answer is None for ask in asks):
        raise Invalid(f"{path.name} has no question with an answer, so --answer has nothing to judge")
    if not for_answers and not any(ask.evidence or ask.must_not for ask in asks):
        raise Invalid(f"{path.name} has no question with evidence or must_not, so there is nothing to score")
    return list(cases.values())


def _parse(line: str, place: str) -> Case:
    shape = "each line must be one user, as one JSON object"
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        raise Invalid(f"{place}: not JSON ({cause}); {shape}") from None
    if not isinstance(fields, dict):
        raise Invalid(f"{place}: {shape}")
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        message = "unknown field" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise Invalid(": ".join(filter(None, (place, field, message.removeprefix("Value error, "))))) from None
