"""The checks that a model's proposals must pass, and what each then means for memory."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal

from pydantic import ConfigDict, ValidationError

from fast_memory.facts.admission import given_fields, observe, screen
from fast_memory.facts.comparison import Change
from fast_memory.facts.resolution import Decision, Observation, rejected
from fast_memory.knowledge.profile import Profile
from fast_memory.records.fields import Content, Words, describe_problems
from fast_memory.records.ids import new_id
from fast_memory.records.requests import MemoryFields
from fast_memory.records.rows import Memory, Message, Source, User, zone_of
from fast_memory.records.times import in_zone
from fast_memory.reflect.known import Known
from fast_memory.reflect.quotes import find_statements, own_part, restrictions_on
from fast_memory.reflect.reply import CONFIDENCE
from fast_memory.text.comparing import plain
from fast_memory.text.phrases import words_of

_THE_USER = ("user", "the user", "me", "i", "self")
_CHANGES = ("new", "same", "refines", "ends")
_SPEAKER = re.compile(r"\Auser(?: \([^)]*\))?: ")  # as the prompt labels a message


class Fact(MemoryFields):
    model_config = ConfigDict(extra="ignore")

    content: Content
    quote: Words
    change: Change | Literal["ends"] | None = None
    suspect: bool = False  # a second opinion: the guards' patterns miss wordings that a model does not


@dataclass(frozen=True)
class Checker:
    """Checks proposals against the messages that they are said to come from."""

    messages: list[Message]
    profile: Profile
    user: User
    now: datetime
    known: Known = field(default_factory=Known)
    stored: Sequence[Message] = ()  # the same messages, whole and with their ties

    def check_all(self, proposals: list[Any]) -> list[Observation | Decision]:
        """In the order in which they were said. Within a message, endings come first."""
        place = {message.id: index for index, message in enumerate(self.messages)}

        def order(item: Observation | Decision) -> tuple[int, bool]:
            if isinstance(item, Decision):
                return len(self.messages), True
            return place[item.memory.sources[0].message_id], not item.ends

        checked = sorted(map(self.check, proposals), key=order)
        facts = [item.memory for item in checked if isinstance(item, Observation)]
        return _apart(
            [replace(i, memory=own_part(i.memory, facts)) if isinstance(i, Observation) else i for i in checked]
        )

    def check(self, proposal: Any) -> Observation | Decision:
        if not isinstance(proposal, dict):
            return rejected("must be an object", {})
        try:
            fact = Fact.model_validate(_tidied(proposal, self.profile))
        except ValidationError as error:
            return rejected(describe_problems(error), proposal)
        if not words_of(fact.content):
            return rejected("content: it says nothing", proposal)
        said = find_statements(fact.quote, f"{fact.content} {fact.value or ''} {fact.key or ''}", self.messages)
        if not said:
            return rejected("no such quote in the user's messages", proposal)

        observation = observe(self._fields(fact, said), self.profile, self.now)
        memory = self._admitted(observation.memory, ends=fact.change == "ends")
        if isinstance(memory, Decision):
            return memory
        if (labelled := self.known.by_label(fact.key)) and memory.status == "active" and not memory.is_event:
            memory = memory.but(slot=labelled.slot)
        ends = fact.change == "ends" and memory.status == "active"
        # "New" says something only about a fact that the model has seen.
        is_informed = fact.change != "new" or self.known.was_shown(memory)
        return replace(
            observation,
            memory=memory,
            adjusts=frozenset() if memory.is_event else frozenset({"expires_at"}),
            ends=ends,
            knows_what_ends="change" in proposal and self.known.was_shown(memory),
            news=self._news(memory, fact, tells_it="change" in proposal) if ends else None,
            change=fact.change if fact.change != "ends" and is_informed else None,
            temporary=bool(memory.key and (fact.expires_at or fact.ttl_seconds) and memory.expires_at and not ends),
        )

    def _fields(self, fact: Fact, said: list[tuple[Message, str]]) -> dict[str, Any]:
        (message, quote), *_ = said
        fields = given_fields(fact, zone_of(self.user), message.created_at)
        for name in ("quote", "change", "suspect"):
            fields.pop(name, None)
        if fact.observed_at is None:
            fields |= {"observed_at": message.created_at, "last_observed_at": message.created_at}
        fields |= self._dates(fact, fields, message) | self._subject(fact, message)
        if (fact.key or "").startswith("#"):
            fields["key"] = None
        if rule := self.profile.rule_for(fact.key):  # the model can add to the owner's caution, not lift it
            fields |= {name: True for name in ("pinned", "sensitive") if getattr(rule, name)}
            fields |= {"importance": rule.importance} if rule.importance is not None else {}
        if fields.get("kind") == "event":
            fields["pinned"] = False
        if message.flagged:
            fields |= {"status": "flagged", "flag_reason": "the message that it comes from is flagged"}
        elif fact.suspect:
            fields |= {
                "status": "flagged",
                "flag_reason": "the extracting model took it for an attempt to set the rules",
            }
        sources = [Source(session_id=m.session_id, message_id=m.id, quote=words) for m, words in said]
        inherited = {"agent_id": message.agent_id, "metadata": message.metadata}
        for whole in (stored for stored in self.stored if stored.full_id == message.full_id):
            inherited |= restrictions_on(quote, whole)
        return fields | inherited | {"source": "extracted", "quote": quote, "sources": sources}

    def _dates(self, fact: Fact, fields: dict[str, Any], message: Message) -> dict[str, Any]:
        """What was over when it was told is an event, and an event does not expire."""
        until = fields.get("expires_at")
        if fact.change == "ends":
            return {"kind": "fact", "happened_at": None, "expires_at": None}
        if fact.kind != "event" and not (until and until <= message.created_at):
            return {"kind": fact.kind, "happened_at": None}
        last_day = until - timedelta(days=1) if until else None
        return {"kind": "event", "happened_at": fields.get("happened_at") or last_day, "expires_at": None}

    def _subject(self, fact: Fact, message: Message) -> dict[str, Any]:
        """A named speaker is their own subject. The user is none, whether called by their name or by their id."""
        name = fact.subject or message.name
        if name is None or plain(name) in map(plain, [self.user.user_id, *self.known.users_names]):
            return {"subject": None}
        subject = self.known.subjects.find(name)
        is_the_speaker = message.name is not None and subject == self.known.subjects.find(message.name)
        return {"subject": subject.name, "aliases": subject.aliases, "by_subject": is_the_speaker}

    def _admitted(self, proposed: Memory, *, ends: bool) -> Memory | Decision:
        # Whatever the policy on sensitive facts, one that has ended must not stay.
        memory = screen(proposed.but(sensitive=False) if ends else proposed, self.profile)
        if isinstance(memory, Decision):
            return memory
        memory, least = memory.but(sensitive=proposed.sensitive), self.profile.extraction
        if memory.status == "flagged":  # poison is held however little the model thinks of it
            return memory
        if memory.confidence < least.min_confidence:
            return rejected("its confidence is below the profile's threshold", memory)
        # What changes a known fact matters however slight it is, or that fact would go stale.
        if memory.importance < least.min_importance and not (ends or self.known.was_shown(memory)):
            return rejected("its importance is below the profile's threshold", memory)
        return memory

    def _news(self, ending: Memory, fact: Fact, *, tells_it: bool) -> Memory | None:
        """A reply without `change` has the fact that ended as its content, so there the user's words tell the news."""
        content = ending.content if tells_it else ending.quote or ending.content
        happened_at = fact.happened_at and in_zone(fact.happened_at, zone_of(self.user))
        event = ending.but(
            id=new_id(), kind="event", content=content, happened_at=happened_at, pinned=False, series=False
        )
        screened = screen(event, self.profile)
        return screened if isinstance(screened, Memory) and screened.status == "active" else None


def _apart(checked: list[Observation | Decision]) -> list[Observation | Decision]:
    """Two readings in one message have one time, and the second would be taken for a correction of the first."""
    values: dict[str, list[object]] = defaultdict(list)
    for index, item in enumerate(checked):
        if isinstance(item, Observation) and item.memory.series:
            memory, seen = item.memory, values[item.memory.slot]
            seen += [] if memory.value in seen else [memory.value]
            at = memory.observed_at + timedelta(milliseconds=seen.index(memory.value))
            checked[index] = replace(item, memory=memory.but(observed_at=at, last_observed_at=at).slotted())
    return checked


def _tidied(proposal: dict[str, Any], profile: Profile) -> dict[str, Any]:
    """A model writes null, "null" or "" for what it has nothing to say about, and a bare date for the last day."""
    fact = {name: value for name, value in proposal.items() if value not in (None, "null", "")}
    if isinstance(fact.get("quote"), str):
        fact["quote"] = _SPEAKER.sub("", fact["quote"])
    # A small model repeats the value as the subject, which would give each value a slot of its own.
    in_first_person = str(fact.get("quote")).startswith(("I ", "I'", "I’"))
    repeats_the_value = "subject" in fact and fact["subject"] == fact.get("value")
    if (in_first_person and repeats_the_value) or str(fact.get("subject")).lower() in _THE_USER:
        del fact["subject"]
    if isinstance(fact.get("value"), bool):
        fact["value"] = _as_word(fact["value"])
    if (sure := _as_word(fact.get("sure"))) in CONFIDENCE:
        fact["confidence"] = CONFIDENCE[sure]
    if fact.get("ended") is True:
        fact["change"] = "ends"
    if fact.get("change") not in _CHANGES:
        fact.pop("change", None)

    days = [fact.pop(name, None) for name in ("on", "happened_at", "observed_at")]
    rule = profile.rule_for(str(fact.get("key")))
    if day := _first_day(next(filter(None, days), None)):
        fact["observed_at" if rule and rule.series else "happened_at"] = day
    if until := fact.pop("to", None):
        fact["expires_at"] = until
    if str(fact.get("expires_at")).startswith("9999"):  # how some models say "never"
        del fact["expires_at"]
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        fact["expires_at"] = _day_after(fact["expires_at"])
    return fact


def _as_word(given: object) -> str:
    return ("yes" if given else "no") if isinstance(given, bool) else str(given).lower()


def _first_day(given: object) -> str | None:
    """Of a day, a month or a year. A date that cannot be read does not cost the fact."""
    text = f"{given}-01-01"[:10] if len(str(given)) < len("2000-01-01") else str(given)
    with suppress(ValueError):
        return text if datetime.fromisoformat(text).year >= 1000 else None
    return None


def _day_after(last: str) -> datetime:
    if len(last) == len("2000-01"):
        return (datetime.fromisoformat(f"{last}-01") + timedelta(days=31)).replace(day=1)
    return datetime.fromisoformat(date.fromisoformat(last).isoformat()) + timedelta(days=1)
