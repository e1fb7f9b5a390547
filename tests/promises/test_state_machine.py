"""Random histories for several users and spaces, through the real handlers, against a plain model of the promises.

Every value is a word that is used once, so whoever holds it can be found. PROMISES_RUNS=300 makes a long, unseeded run.
"""

import json
import os
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import time_machine
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from fast_memory.records.spaces import space_id_of
from tests.promises.residue import extract_my_facts, readable_entries
from tests.support.harness import SpaceId, user

START = datetime(2030, 6, 12, 12, tzinfo=UTC)
users = st.sampled_from(["ana", "ana", "Ana", "ana/ben"])
TEAM, NAMESAKE = SpaceId("team"), SpaceId("ana")
owners = users | st.sampled_from([TEAM, TEAM, NAMESAKE])
named_spaces = st.sampled_from([(), (TEAM,), (TEAM,), (NAMESAKE,), (TEAM, NAMESAKE)])
keys = st.sampled_from(["town", "job"])
sessions = st.sampled_from(["one", "two"])
picks = st.integers(0, 9)


def values_in(thing):
    return set(re.findall(r"zq[a-j]{4}x", json.dumps(thing).lower()))


@dataclass(eq=False)
class Version:
    value: str
    at: datetime
    expires: datetime | None = None
    session: str | None = None  # the conversation that it rests on alone

    def is_live(self, now):
        return self.expires is None or now < self.expires


@dataclass
class Fact:
    current: Version | None = None
    past: list[Version] = field(default_factory=list)
    closed_at: datetime = START - timedelta(days=365)

    @property
    def versions(self):
        return sorted(self.past, key=lambda version: version.at) + ([self.current] if self.current else [])

    def close_if_expired(self, now):
        if self.current and not self.current.is_live(now):
            self.past.append(self.current)
            self.current, self.closed_at = None, max(self.closed_at, self.current.at)

    def observe(self, version, now):
        self.close_if_expired(now)
        if version.at < (self.current.at if self.current else self.closed_at):
            self.past.append(version)
            return "historical"
        replaced, self.current = self.current, version
        self.past += [replaced] if replaced else []
        return "updated" if replaced else "created"

    def remove(self, versions):
        self.current = None if self.current in versions else self.current
        self.past = [version for version in self.past if version not in versions]
        self.closed_at = max([self.closed_at, *(v.at for v in self.past)]) if self.past else Fact.closed_at


@dataclass
class Person:
    facts: dict[str, Fact] = field(default_factory=lambda: defaultdict(Fact))
    said: list[tuple[str, str]] = field(default_factory=list)  # conversation, value
    unextracted: list[tuple[str, Version]] = field(default_factory=list)
    bystanders: list[tuple[str, str]] = field(default_factory=list)  # conversation, a sentence about no fact
    barred: set[str] = field(default_factory=set)  # values that were waiting when their key was forgotten
    requests: list[dict] = field(default_factory=list)
    exported: list[dict] = field(default_factory=list)


class Promises(RuleBasedStateMachine):
    def __init__(self, api, model, clock):
        super().__init__()
        self.api, self.model, self.clock = api, model, clock
        self.people, self.owners, self.gone = defaultdict(Person), {}, set()
        for table in api.tables():
            api.sql(f"DELETE FROM {table}")
        api.woken.clear()
        model.reset()
        model.always["extraction"] = extract_my_facts
        model.always["answer"] = model.always["summary"] = lambda sent: " ".join(["I saw", *sorted(values_in(sent))])

    @property
    def now(self):
        return datetime.now(UTC)

    def new_value(self, name):
        value = "zq" + "".join("abcdefghij"[int(digit)] for digit in f"{len(self.owners):04}") + "x"
        self.owners[value] = name
        return value

    def write(self, name, **body):
        request = {"user_id": name, "headers": {"Idempotency-Key": str(len(self.owners))}, **body}
        self.people[name].requests.append(request)
        reply = self.api.post("remember", **request)
        assert reply.status == 200, reply.body
        return reply.body

    def current(self, name):
        facts = self.people[name].facts.items()
        return {key: fact.current.value for key, fact in facts if fact.current and fact.current.is_live(self.now)}

    def stored(self, name):
        return {m["value"]: m for m in self.api.get("memories", user_id=name, status="all")["memories"]}

    @initialize()
    def start_with_something_to_forget(self):
        self.converse("ana", "one", "town", chatter=9)
        self.remember("ana", "job", minutes_ago=0, ttl=None)
        self.converse("Ana", "one", "town", chatter=0)
        self.remember(TEAM, "job", minutes_ago=0, ttl=None)
        self.converse(TEAM, "one", "town", chatter=0)
        self.reflect(scheduled=False)
        self.answer("ana", "two", (), forgetting=None)
        self.answer("ana", "one", (TEAM,), forgetting=None)
        self.retry_and_import_again("ana", 0)

    @rule(name=owners, key=keys, minutes_ago=st.sampled_from([0, 0, 1, 5, 90]), ttl=st.sampled_from([None, None, 45]))
    def remember(self, name, key, minutes_ago, ttl):
        value = self.new_value(name)
        at = self.now - timedelta(minutes=minutes_ago, milliseconds=minutes_ago and len(self.owners))
        fields = {"observed_at": at.isoformat() if minutes_ago else None, "ttl_seconds": ttl}
        reply = self.write(name, memories=[{"content": f"The {key}: {value}", "key": key, "value": value} | fields])
        version = Version(value, at, ttl and self.now + timedelta(seconds=ttl))
        assert reply["results"][0]["outcome"] == self.people[name].facts[key].observe(version, self.now)

    @rule(name=owners, key=keys)
    def edit(self, name, key):
        if old := self.current(name).get(key):
            value, fact = self.new_value(name), self.people[name].facts[key]
            reply = self.api.patch(self.stored(name)[old]["id"], name, content=f"The {key}: {value}", value=value)
            assert reply.status == 200, reply.body
            fact.observe(Version(value, self.now, fact.current.expires), self.now)

    @rule(name=owners, session=sessions, key=keys, chatter=st.sampled_from([0, 0, 9]))
    def converse(self, name, session, key, chatter):
        value, person = self.new_value(name), self.people[name]
        bystander = f"Aunt Ida wants a new {key}, says letter {len(self.owners)}."
        person.bystanders.append((session, bystander))
        messages = [
            user(f"My {key} is {value}. {bystander}"),
            *[user("The weather has been changeable. " * 8)] * chatter,
        ]
        reply = self.write(name, messages=messages, session_id=session, end_session=True)
        assert reply["messages_stored"] == len(messages)
        person.said.append((session, value))
        person.unextracted.append((key, Version(value, self.now, session=session)))

    @rule(scheduled=st.booleans())
    def reflect(self, scheduled):
        if scheduled:
            self.expire()
        self.api.work()
        for person in self.people.values():
            while person.unextracted:
                key, version = person.unextracted.pop(0)
                if version.value in person.barred:
                    person.said.remove((version.session, version.value))
                else:
                    person.facts[key].observe(version, self.now)

    @rule()
    def expire(self):
        assert self.api.expire()["complete"]
        for fact in (fact for person in self.people.values() for fact in person.facts.values()):
            fact.close_if_expired(self.now)
            fact.past = [version for version in fact.past if version.is_live(self.now)]

    @rule(name=users, session=st.none() | sessions, spaces=named_spaces, forgetting=st.none() | keys)
    def answer(self, name, session, spaces, forgetting):
        readable = [name, *spaces]
        self.the_model_sees_one_user_and_nothing_forgotten()
        if forgetting:  # it lands during the model call, if there is one
            self.model.script("answer", lambda sent: self.overtake(readable, forgetting, sent))
        options = {"session_id": session, "spaces": [*map(space_id_of, spaces)], "budget_tokens": 4000}
        reply = self.api.answer("What about the town and the job?", user_id=name, **options)
        self.model._scripts.clear()
        current = {
            value: self.stored(owner)[value]["id"] for owner in readable for value in self.current(owner).values()
        }
        assert set(reply["memory_ids"]) == set(current.values())
        assert values_in(reply) >= current.keys()
        self.check_values([reply, self.model.requests.pop("answer", [])], *readable)
        self.check_nothing_replaced(reply, spaces)

    def overtake(self, readable, key, sent):
        self.check_values(self.model.requests.pop("answer"), *readable)
        self.the_model_sees_one_user_and_nothing_forgotten()
        self.forget_key(readable[-1], key)
        return self.model.always["answer"](sent)

    def forget(self, name, doomed, **target):
        """`doomed(key, fact)` gives the versions that must go."""
        receipt, count = self.api.forget(user_id=name, **target)["forgotten"], 0
        for key, fact in self.people[name].facts.items():
            if versions := doomed(key, fact):
                fact.remove(versions)
                self.gone.update(version.value for version in versions)
                count += len(versions)
        assert receipt["memories"] + receipt["versions"] == count
        assert not values_in(readable_entries(self.api)) & self.gone

    @rule(name=owners, key=keys)
    def forget_key(self, name, key):
        self.forget(name, lambda its_key, fact: fact.versions if its_key == key else [], keys=[key])
        self.people[name].barred |= {
            version.value for its_key, version in self.people[name].unextracted if its_key == key
        }

    @rule(name=owners, pick=picks)
    def forget_id(self, name, pick):
        def up_to_it(_, fact):
            values = [version.value for version in fact.versions]
            return fact.versions[: values.index(memory["value"]) + 1] if memory["value"] in values else []

        if memories := [memory for _, memory in sorted(self.stored(name).items())]:
            memory = memories[pick % len(memories)]
            self.forget(name, up_to_it, ids=[memory["id"]])

    @rule(name=owners, session=sessions)
    def forget_conversation(self, name, session):
        self.forget(name, lambda _, fact: [v for v in fact.versions if v.session == session], session_id=session)
        person = self.people[name]
        person.bystanders = [pair for pair in person.bystanders if pair[0] != session]
        person.said = [pair for pair in person.said if pair[0] != session]
        person.unextracted = [pair for pair in person.unextracted if pair[1].session != session]

    @rule(name=owners, surely=st.booleans())
    def erase(self, name, surely):
        if surely:
            self.gone.update(value for value, owner in self.owners.items() if owner == name)
            self.forget(name, lambda _, fact: fact.versions, all=True)
            del self.people[name]
            assert name not in {row.get("user_id") for rows in self.api.dump().values() for row in rows}

    @rule(name=owners, pick=picks)
    def retry_and_import_again(self, name, pick):
        person = self.people[name]
        if person.requests:
            reply = self.api.post("remember", **person.requests[pick % len(person.requests)])
            assert reply.status == 200, reply.body
            self.check_values(reply.body, name)
        report = self.api.post("import", user_id=name, records=person.exported).body
        assert (report["memories"], report["messages"], report["refused"]) == (0, 0, [])
        person.exported += [r for r in self.api.get("export", user_id=name)["records"] if r["type"] != "tombstone"]
        del person.exported[:-200]

    def teardown(self):
        """Every history ends with the hardest steps, which a short one might never draw."""
        if "ana" in self.people and sys.exc_info()[0] is None:
            self.answer("ana", "one", (), forgetting="town")
            self.answer("ana", "one", (TEAM,), forgetting="job")
            self.edit(TEAM, "town")
            self.recall_gives_the_current_values()
            self.retry_and_import_again("ana", 1)
            self.what_was_acknowledged_is_there_once_and_what_was_forgotten_is_nowhere()

    def check_nothing_replaced(self, thing, spaces):
        """Of a space, a member sees what holds now, and what its own messages say."""
        for space in spaces:
            holding = {*self.current(space).values(), *(value for _, value in self.people[space].said)}
            assert {value for value in values_in(thing) if self.owners[value] == space} <= holding

    def check_values(self, thing, *names):
        found = values_in(thing)
        assert not found & self.gone
        assert {self.owners[value] for value in found} <= set(names)

    @invariant()
    def the_model_sees_one_user_and_nothing_forgotten(self):
        for kind, requests in self.model.requests.items():
            for values in map(values_in, requests):
                if kind == "embedding":  # a member's replies are embedded as they are stored
                    values = {value for value in values if not space_id_of(self.owners[value])}
                self.check_values(list(values), self.owners.get(min(values, default=None)))
        self.model.requests.clear()

    @invariant()
    def what_was_acknowledged_is_there_once_and_what_was_forgotten_is_nowhere(self):
        rows = defaultdict(list)
        for row in (row for table in self.api.dump().values() for row in table):
            rows[row.get("user_id")].append(row)
        for name, person in self.people.items():
            # A reply and its search terms may hold a space's value, even a forgotten one. No recall may show that.
            replies = [row for row in rows[name] if row.get("role") == "assistant" or "term" in row]
            self.check_values([value for value in values_in(replies) if not space_id_of(self.owners[value])], name)
            self.check_values([row for row in rows[name] if row not in replies], name)
            versions = [version.value for fact in person.facts.values() for version in fact.versions]
            assert sorted(row["value"] for row in rows[name] if "slot" in row) == sorted(versions)
            said = [value for row in rows[name] if row.get("role") == "user" for value in values_in(row["content"])]
            assert sorted(said) == sorted(value for _, value in person.said if value not in self.gone)

    @invariant()
    def unrelated_sentences_are_as_they_were_said(self):
        messages = self.api.dump()["messages"]
        for name, person in self.people.items():
            said = [row["content"] for row in messages if (row["user_id"], row["role"]) == (name, "user")]
            assert all(any(sentence in text for text in said) for _, sentence in person.bystanders)
            assert not any("[…]" in text for text in said if "letter" not in text)

    @invariant()
    def recall_gives_the_current_values(self):
        for name, spaces in [*((name, ()) for name in self.people), ("ana", (TEAM,))]:
            options = {"spaces": [*map(space_id_of, spaces)], "budget_tokens": 4000}
            recalled = self.api.recall("town job", user_id=name, session_id="one", **options)
            memories = [(item["key"], item["value"]) for item in recalled["items"] if item["type"] == "memory"]
            assert sorted(memories) == sorted(pair for owner in (name, *spaces) for pair in self.current(owner).items())
            self.check_values(recalled, name, *spaces)
            self.check_nothing_replaced(recalled, spaces)
        self.clock.shift(10)


def test_the_promises_hold_in_any_order(api, model):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    runs = int(os.environ.get("PROMISES_RUNS", "0"))
    with time_machine.travel(START, tick=False) as clock:

        def machine():
            clock.move_to(START)
            return Promises(api, model, clock)

        chosen = settings(max_examples=runs or 7, stateful_step_count=30, derandomize=not runs)
        run_state_machine_as_test(machine, settings=chosen)
