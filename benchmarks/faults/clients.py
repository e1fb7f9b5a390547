"""The load. Each write holds a word of its own, so that it can be told from every other."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import count, cycle
from typing import Any

from benchmarks.faults.caller import Caller, Stream, attempts
from benchmarks.faults.ledger import Item, Ledger, Owner
from benchmarks.faults.model import ENDING, ROOM, opening

USERS = [Owner("user_id", f"user{number}") for number in range(5)]
WRITTEN_TO = [*USERS, Owner("space_id", "user0"), Owner("space_id", "project")]  # one has the id of a user
OFFICE = Owner("space_id", "office")  # its one fact keeps being changed and forgotten
STREAMED = {f"{route}-{number}": route for route in ("chat/completions", "responses") for number in range(3)}
SESSIONS = ("talk", "questions", *STREAMED)

CUT_SHORT = "streams that completed without their whole reply"
BROKEN_CHAIN = "acknowledged responses that could not be continued"
STALE = "answers that missed a change in a space"
NOT_NAMED = "answers that held a space which was not named"
CAME_BACK = "streams that held a value forgotten in a space"

_WRITERS, _ASKERS = 6, 2
_KEYS = 97
_FORGET_EVERY, _HANG_UP_EVERY, _NEW_CHAIN_EVERY = 50, 7, 23


class Clients:
    def __init__(self, caller: Caller, ledger: Ledger) -> None:
        self._caller, self._ledger = caller, ledger
        self._numbers = count()
        self.stopping = threading.Event()

    def all(self) -> list[Callable[[], None]]:
        """Each runs until `stopping` is set."""
        streamers = [partial(self._stream, route, session_id) for session_id, route in STREAMED.items()]
        return [self._write] * _WRITERS + [self._ask] * _ASKERS + [*streamers, self._move_the_meeting]

    def _write(self) -> None:
        post, ledger = self._caller.post, self._ledger
        while not self.stopping.is_set():
            number, owner, word = self._next(WRITTEN_TO)
            if number % _FORGET_EVERY == 0:
                (stored,) = post("remember", owner, memories=[{"content": word}])["results"]
                with ledger.forgetting(owner, word):
                    post("forget", owner, ids=[stored["memory"]["id"]])
            elif number % 5 < 3:
                post("remember", owner, memories=[{"content": word, "key": f"key{number % _KEYS}"}])
                ledger.written.append(Item(owner, "memory", word))
            else:
                said = f"My {word} is good"
                post("remember", owner, messages=[{"role": "user", "content": said}], session_id="talk")
                ledger.written.append(Item(owner, "message", said))
                ledger.extractable.append(Item(owner, "memory", f"Their {word} is good"))

    def _ask(self) -> None:
        """Names no space, though the same users' streams do."""
        while not self.stopping.wait(0.2):
            _, user, word = self._next(USERS)
            question = f"What of {word}?"
            self._caller.post("answer", user, question=question, session_id="questions")
            self._ledger.written.append(Item(user, "message", question))
            if rooms := self._rooms_in_answer(user):
                self._ledger.went_wrong(NOT_NAMED, rooms)

    def _move_the_meeting(self) -> None:
        for member in cycle(USERS):
            rooms = [f"room{next(self._numbers):07}r" for _ in range(2)]
            for room in rooms:
                fact = {"content": f"The team meets in {room}", "key": "meeting.room", "value": room, "pinned": True}
                self._caller.post("remember", OFFICE, memories=[fact])
                self._expect(member, [room])
            with self._ledger.forgetting(OFFICE, *rooms):
                self._caller.post("forget", OFFICE, keys=["meeting.room"])
            self._expect(member, [])
            if self.stopping.is_set():
                return

    def _expect(self, member: Owner, rooms: list[str]) -> None:
        """The member is seldom quiet for long enough to have a cached answer, so one who never writes asks too."""
        for user in (member, Owner("user_id", "quiet")):
            if (answered := self._rooms_in_answer(user, spaces=[OFFICE.id])) != rooms:
                self._ledger.went_wrong(STALE, f"{answered} for {rooms}")
            self._ledger.count("answers checked against a space")
        self.stopping.wait(0.5)

    def _rooms_in_answer(self, user: Owner, **options: Any) -> list[str]:
        reply = self._caller.post("answer", user, question="Where does the team meet?", **options)
        return ROOM.findall(reply["answer"])

    def _stream(self, route: str, session_id: str) -> None:
        last_response: dict[Owner, str | None] = {}
        for turn in count(1):
            if self.stopping.is_set():
                return
            _, user, word = self._next(USERS)
            question = f"Tell me of {word}."
            body: dict[str, Any] = {"user": user.id, "messages": [{"role": "user", "content": question}]}
            if route == "responses":
                body = {"user": user.id, "input": question, "previous_response_id": last_response.get(user)}
            with self._ledger.streaming(Item(user, "message", question), word):
                stream = self._until_completed(route, session_id, body, hang_up_once=turn % _HANG_UP_EVERY == 0)
            if not (stream.text.startswith(opening(word)) and stream.text.endswith(ENDING)):
                self._ledger.went_wrong(CUT_SHORT, stream)
            last_response[user] = stream.response_id
            if turn % _NEW_CHAIN_EVERY == 0:
                last_response.clear()

    def _until_completed(self, route: str, session_id: str, body: dict[str, Any], *, hang_up_once: bool) -> Stream:
        headers = {"X-Session-Id": session_id, "X-Spaces": OFFICE.id}
        for attempt, _ in enumerate(attempts(route)):
            already_forgotten = set(self._ledger.forgotten)
            stream = self._caller.stream(route, body, headers, hang_up=hang_up_once and not attempt)
            if already_forgotten.intersection(ROOM.findall(stream.text)):
                self._ledger.went_wrong(CAME_BACK, stream)
            if stream.ending == "completed":
                break
            if stream.status == 404:
                self._ledger.went_wrong(BROKEN_CHAIN, body)
                body = body | {"previous_response_id": None}
        return stream

    def _next(self, owners: list[Owner]) -> tuple[int, Owner, str]:
        number = next(self._numbers)
        return number, owners[number % len(owners)], f"w{number:07}w"
