"""What a model is asked to find in a conversation, and the checks that its proposals must pass."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, ValidationError

from fast_memory.domain.admission import given_fields, observe, screen
from fast_memory.domain.fields import Content, Words, clean_json, describe_problems
from fast_memory.domain.mentions import Phrases, words_of
from fast_memory.domain.records import Message, Source
from fast_memory.domain.requests import MemoryFields
from fast_memory.domain.resolution import Decision, Observation, rejected
from fast_memory.knowledge.profile import Profile
from fast_memory.search.terms import terms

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


def parse_json(reply: str) -> Any:
    """The first JSON object in a reply, whatever a server has put around it. Raises ValueError if there is none."""
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
        return clean_json(value, 32)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def proposed_facts(reply: str) -> list[Any]:
    facts = parse_json(reply).get("facts")
    if not isinstance(facts, list):
        raise ValueError("no list of facts")
    return facts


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

    return sorted(checked, key=order)


def check_fact(
    proposal: Any, messages: list[Message], profile: Profile, zone: ZoneInfo, now: datetime
) -> Observation | Decision:
    try:
        fact = Fact.model_validate(_tidied(proposal))
    except ValidationError as error:
        return rejected(describe_problems(error))
    said = _find_quote(fact, messages)
    if said is None:
        return rejected("no such quote in the user's messages")
    if fact.confidence < profile.extraction.min_confidence:
        return rejected("its confidence is below the profile's threshold")

    (message, quote), *_ = said
    fields = given_fields(fact, zone, message.created_at)
    rule = profile.rule_for(fact.key)
    if not (rule and rule.series and fact.observed_at):  # only a reading has a date other than its message's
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
    if observation.memory.importance < profile.extraction.min_importance and not fact.ended:
        return rejected("its importance is below the profile's threshold")
    memory = screen(observation.memory, profile)
    if isinstance(memory, Decision):
        return memory
    has_lifetime = bool(rule and rule.ttl_seconds)
    return replace(
        observation,
        memory=memory,
        adjusts=frozenset({"expires_at"} if has_lifetime or memory.expires_at is None else ()),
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
        for source in memory.sources:
            said[source.message_id].update(terms(source.quote))
    return [m for m in messages if m.id in said and m.id not in news and said[m.id].issuperset(terms(m.content))]


def _tidied(proposal: Any) -> Any:
    """A model writes null or "" for what it has nothing to say about, and a bare date for the last day."""
    if not isinstance(proposal, dict):
        return proposal
    fact = {name: value for name, value in proposal.items() if value not in (None, "")}
    if str(fact.get("subject")).lower() in _THE_USER:
        del fact["subject"]
    if isinstance(fact.get("value"), bool):
        fact["value"] = "yes" if fact["value"] else "no"
    try:
        fact["expires_at"] = datetime.combine(date.fromisoformat(fact["expires_at"]) + timedelta(days=1), time())
    except (KeyError, TypeError, ValueError, OverflowError):
        return fact
    return fact


def _find_quote(fact: Fact, messages: list[Message]) -> list[tuple[Message, str]] | None:
    """Where the user said it, latest first, in their own spelling."""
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
    return said or None
