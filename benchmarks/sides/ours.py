"""Our side: each call is one invocation of a Lambda handler."""

import json
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.harness.handlers import Handlers
from benchmarks.harness.wiretap import Wiretap
from benchmarks.sides.side import Timed, cold_start
from fast_memory.limits import MAX_BUDGET_TOKENS

# The budget is wide enough for ten items, so that both sides return as many.
_TOP_10: dict[str, Any] = {"limit": 10, "budget_tokens": MAX_BUDGET_TOKENS}
_STANDING_QUESTION = "What should I do this weekend?"


class Ours:
    def __init__(self, api: Handlers, cache: Wiretap) -> None:
        self._api = api
        self._cache = cache

    def catch_up(self) -> None:
        """Does the background work that earlier calls asked for, as the worker would have by now."""
        self._api.drain()

    def ids(self, user: str, count: int) -> list[str]:
        return [memory["id"] for memory in islice(self._api.memories(user), count)]

    def recall(self, user: str, query: str) -> Timed:
        return self._timed(lambda: len(self._api.recall(user, query, **_TOP_10)["items"]))

    def remember(self, user: str, fact: str) -> Timed:
        return self._timed(lambda: int(self._api.remember(user, fact)["results"][0]["outcome"] == "created"))

    def add_messages(self, user: str, messages: Sequence[dict[str, str]]) -> Timed:
        return self._timed(lambda: self._api.remember(user, messages=messages, extract="never")["messages_stored"])

    def forget(self, user: str, memory_id: str, *, cached: bool) -> Timed:
        if cached:
            self._api.answer(user, _STANDING_QUESTION)
        return self._timed(lambda: self._api.forget(user, ids=[memory_id])["forgotten"]["memories"])

    def erase(self, user: str) -> Timed:
        self._api.answer(user, _STANDING_QUESTION)
        return self._timed(lambda: self._api.forget(user, all=True)["forgotten"]["memories"])

    def first_recall(self, user: str, query: str) -> Timed:
        seconds, reply, peak = cold_request("/v1/recall", user_id=user, query=query, **_TOP_10)
        return Timed(seconds, 0 if reply["degraded"] else len(reply["items"]), peak)

    def first_cached_answer(self, user: str, question: str) -> Timed:
        self._api.answer(user, question)
        seconds, reply, peak = cold_request("/v1/answer", user_id=user, question=question)
        return Timed(seconds, int(reply["cached"]), peak)

    def _timed(self, call: Callable[[], int]) -> Timed:
        """The handler's time, less the time that the stand-in for DynamoDB took to answer it."""
        before = self._api.seconds - self._cache.server_seconds
        items = call()
        return Timed(self._api.seconds - self._cache.server_seconds - before, items)


def cold_request(path: str, **body: Any) -> tuple[float, Any, float]:
    script = Path(__file__).with_name("ours_cold.py")
    return cold_start([sys.executable, "-P", str(script), path, json.dumps(body)])
