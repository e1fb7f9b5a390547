"""What a model is asked to find in a conversation, and the checks that its proposals must pass."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, ValidationError

from fast_memory.facts.admission import given_fields, observe, screen
from fast_memory.facts.resolution import Decision, Observation, rejected
from fast_memory.knowledge.profile import Profile
from fast_memory.llm.json_replies import parse_json
from fast_memory.records.fields import Content, Words, describe_problems
from fast_memory.records.requests import MemoryFields
from fast_memory.records.rows import Message, Source
from fast_memory.text.phrases import Phrases, words_of
from fast_memory.text.terms import terms

_TEXT_OR_NULL = {"type": ["string", "null"]}
FACT_PROPERTIES: dict[str, Any] = {
    "quote": {"type": "string"},
    "content": {"type": "string"},
    "key": _TEXT_OR_NULL,
    "value": _TEXT_OR_NULL,
    "unit": _TEXT_OR_NULL,
    "kind": {"type": "string", "enum": ["fact", "preference", "event", "instruction"]},
    "subject": _TEXT_OR_NULL,
    "importance": {"type": "number"},
    "confidence": {"type": "number"},
    "sensitive": {"type": "boolean"},
    "observed_at": _TEXT_OR_NULL,
    "expires_at": _TEXT_OR_NULL,
    "ended": {"type": "boolean"},
    "suspect": {"type": "boolean"},
}
_THE_USER = ("user", "the user", "me", "i", "self")


def _strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


SCHEMA = _strict_object({"facts": {"type": "array", "items": _strict_object(FACT_PROPERTIES)}})


class Fact(MemoryFields):
    model_config = ConfigDict(extra="ignore")

    content: Content
    quote: Words
    ended: bool = False
    suspect: bool = False  # a second opinion: the guards' patterns miss wordings that a model does not


def proposed_facts(reply: str) -> list[Any]:
    facts = parse_json(reply).get("facts")
    if not isinstance(facts, list):
        raise ValueError("no list of facts")
    return list({json.dumps(fact): fact for fact in facts}.values())  # small models repeat themselves


def check_facts(
    proposals: list[Any], messages: list[Message], profile: Profile, zone: ZoneInfo, now: datetime
) -> list[Observation | Decision]:
    """The checked proposals, in the order in which they were said. Within a message, endings come first."""
    checked = [check_fact(proposal, messages, profile, zone, now) for proposal in proposals]
    place = {message.id: index for index, message in enumerate(messages)}

    def order(item: Observation | Decision) -> tuple[int, bool]:
        if isinstance(item, Decision):
            return len(messages), True
        return place[item.memory.sources[0].message_id], not item.ends

    return _apart(sorted(checked, key=order))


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


def check_fact(
    proposal: Any, messages: list[Message], profile: Profile, zone: ZoneInfo, now: datetime
) -> Observation | Decision:
    try:
        fact = Fact.model_validate(_tidied(proposal, profile))
    except ValidationError as error:
        return rejected(describe_problems(error))
    said = _find_quote(fact, messages)
    if said is None:
        return rejected("no such quote in the user's messages")

    (message, quote), *_ = said
    fields = given_fields(fact, zone, message.created_at)
    rule = profile.rule_for(fact.key)
    if fact.observed_at is None:
        fields |= {"observed_at": message.created_at, "last_observed_at": message.created_at}
    if rule:  # the model can add to the owner's caution, not lift it
        fields |= {name: True for name in ("pinned", "sensitive") if getattr(rule, name)}
        fields |= {"importance": rule.importance} if rule.importance is not None else {}
    fields |= {
        "source": "extracted",
        "agent_id": message.agent_id,
        "metadata": message.metadata,
        "quote": quote,
        "sources": [Source(session_id=m.session_id, message_id=m.id, quote=words) for m, words in said],
    }
    if message.flagged:
        fields |= {"status": "flagged", "flag_reason": "the message that it comes from is flagged"}
    elif fact.suspect:
        fields |= {"status": "flagged", "flag_reason": "the extracting model took it for an attempt to set the rules"}
    observation = observe(fields, profile, now)
    # Whatever the policy on sensitive facts, one that has ended must not stay.
    memory = screen(observation.memory.but(sensitive=False) if fact.ended else observation.memory, profile)
    if isinstance(memory, Decision):
        return memory
    memory, least = memory.but(sensitive=observation.memory.sensitive), profile.extraction
    if memory.status != "flagged":  # poison is held however little the model thinks of it
        if memory.confidence < least.min_confidence:
            return Decision("rejected", None, "its confidence is below the profile's threshold", memory)
        if memory.importance < least.min_importance and not fact.ended:
            return Decision("rejected", None, "its importance is below the profile's threshold", memory)
    return replace(
        observation,
        memory=memory,
        adjusts=frozenset({"expires_at"}),
        ends=fact.ended and memory.status == "active",
        temporary=memory.key is not None and bool(fact.expires_at or fact.ttl_seconds) and not fact.ended,
    )


def only_restating(messages: list[Message], decisions: list[Decision]) -> list[Message]:
    """The messages that say nothing but what was known. As episodes they would change the context and add nothing."""
    known = [decision.memory for decision in decisions if decision.outcome == "unchanged" and decision.memory]
    news = {
        source.message_id
        for decision in decisions
        if decision.outcome != "unchanged" and decision.memory
        for source in decision.memory.sources
    }
    said: dict[str, set[str]] = defaultdict(set)
    for memory in known:
        # Its first quote vouches for a later message, but not for its own.
        stored = set(terms(f"{memory.content} {memory.key} {memory.value}"))
        for place, source in enumerate(memory.sources):
            said[source.message_id] |= stored.union(terms(memory.sources[0].quote) if place else ())
    return [m for m in messages if m.id in said and m.id not in news and said[m.id].issuperset(terms(m.content))]


def _tidied(proposal: Any, profile: Profile) -> Any:
    """A model writes null or "" for what it has nothing to say about, and a bare date for the last day."""
    if not isinstance(proposal, dict):
        return proposal
    fact = {name: value for name, value in proposal.items() if value not in (None, "")}
    # A small model repeats the value as the subject, which would give each value a slot of its own.
    in_first_person = str(fact.get("quote")).startswith(("I ", "I'", "I’"))
    repeats_the_value = "subject" in fact and fact["subject"] == fact.get("value")
    if (in_first_person and repeats_the_value) or str(fact.get("subject")).lower() in _THE_USER:
        del fact["subject"]
    rule, day = profile.rule_for(str(fact.get("key"))), fact.pop("observed_at", None)
    if day and rule and rule.series:  # only a reading has a date other than its message's
        fact["observed_at"] = f"{day}-01-01"[:10] if len(str(day)) < 10 else day
    if isinstance(fact.get("value"), bool):
        fact["value"] = "yes" if fact["value"] else "no"
    if str(fact.get("expires_at")).startswith("9999"):  # how some models say "never"
        del fact["expires_at"]
    try:
        fact["expires_at"] = datetime.combine(date.fromisoformat(fact["expires_at"]) + timedelta(days=1), time())
    except (KeyError, TypeError, ValueError, OverflowError):
        return fact
    return fact


def _find_quote(fact: Fact, messages: list[Message]) -> list[tuple[Message, str]] | None:
    """Where the user said it, in their own spelling. First comes the message that says least else, then the latest."""
    # A lone "ok" is in many messages and supports nothing.
    if len(words_of(fact.quote)) < 2 and set(terms(fact.quote)).isdisjoint(terms(f"{fact.content} {fact.value}")):
        return None
    quote = Phrases([fact.quote])
    said = []
    for message in reversed(messages):
        if message.role == "user" and (found := next(quote.find(message.content), None)):
            said.append(
                (message, fact.quote if fact.quote in message.content else message.content[found[0] : found[1]])
            )
    return sorted(said, key=lambda found: len(words_of(found[0].content))) or None
