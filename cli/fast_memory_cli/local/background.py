"""What SQS and the EventBridge schedule do in AWS, done by threads."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from fast_memory_cli.local import gateway
from fast_memory_cli.terminal import note


class Queue:
    """Hands each woken user to the reflect handler. A message that fails is dropped: Postgres still says that the
    work is pending, and the schedule wakes the user again."""

    def __init__(self, workers: int = 2) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[str, None] = {}  # a set that keeps its order
        self._busy: set[str] = set()
        self._closed = False
        for _ in range(workers):
            threading.Thread(target=self._work, name="reflect", daemon=True).start()

    def wake(self, *user_ids: str) -> None:
        with self._changed:
            self._waiting |= dict.fromkeys(user_ids)
            self._changed.notify_all()

    def drain(self, most_seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting and not self._busy, most_seconds)

    def close(self, most_seconds: float) -> None:
        """Takes no more work, and waits for what is in hand. The rest stays pending in Postgres."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._busy, most_seconds)

    def _work(self) -> None:
        while user_id := self._take():
            record = {"messageId": str(uuid4()), "eventSource": "aws:sqs", "body": json.dumps({"user_id": user_id})}
            _invoke("reflect", {"Records": [record]})
            with self._changed:
                self._busy.remove(user_id)
                self._changed.notify_all()

    def _take(self) -> str | None:
        with self._changed:
            while not self._closed:
                if user_id := next((user for user in self._waiting if user not in self._busy), None):
                    del self._waiting[user_id]
                    self._busy.add(user_id)
                    return user_id
                self._changed.wait()
            return None


@contextmanager
def scheduled(*, first_after: float, every: float) -> Iterator[None]:
    """Calls the expire handler, with times in seconds."""
    stopped = threading.Event()

    def run() -> None:
        pause = first_after
        while not stopped.wait(pause):
            _invoke("expire", {})
            pause = every

    thread = threading.Thread(target=run, name="schedule", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(timeout=2)


def _invoke(name: str, event: dict[str, Any]) -> None:
    try:
        gateway.function(name).handler(event, None)
    except Exception as error:  # as on Lambda, a failed invocation ends nothing else
        note(f"{name} failed ({type(error).__name__}) and will be tried again.")  # the error's text may quote a user
