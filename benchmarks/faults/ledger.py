"""What the clients were told had been done, and what they saw go wrong."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click


class Owner(NamedTuple):
    field: str  # user_id or space_id
    id: str

    def as_fields(self) -> dict[str, str]:
        return {self.field: self.id}


class Item(NamedTuple):
    owner: Owner
    type: str
    content: str


class StreamedTurn(NamedTuple):
    question: Item
    word: str
    met_a_forget: bool  # of its user's, so the service need not store it


class Ledger:
    def __init__(self) -> None:
        self.written: list[Item] = []
        self.extractable: list[Item] = []
        self.streamed: list[StreamedTurn] = []
        self.forgotten: list[str] = []
        self.seen: Counter[str] = Counter()
        self.slowest = 0.0
        self._forgets_begun: Counter[Owner] = Counter()
        self._forgets_ended: Counter[Owner] = Counter()
        self._lock = threading.Lock()

    def count(self, what: str) -> None:
        with self._lock:
            self.seen[what] += 1

    def went_wrong(self, what: str, evidence: object) -> None:
        self.count(what)
        click.echo(f"One of the {what}: {evidence}", err=True)

    def time(self, seconds: float) -> None:
        with self._lock:
            self.slowest = max(self.slowest, seconds)

    @contextmanager
    def forgetting(self, owner: Owner, *words: str) -> Iterator[None]:
        with self._lock:
            self._forgets_begun[owner] += 1
        yield
        with self._lock:
            self._forgets_ended[owner] += 1
            self.forgotten += words
            self.seen[f"acknowledged forgets, by {owner.field}"] += 1

    @contextmanager
    def streaming(self, question: Item, word: str) -> Iterator[None]:
        ended_before = self._forgets_ended[question.owner]
        yield
        self.streamed.append(StreamedTurn(question, word, self._forgets_begun[question.owner] > ended_before))
