"""Users of different shapes, as records to import. Each has about `size` memories and as many messages."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.harness import text
from fast_memory_cli.evaluation.cases import read_cases

Record = dict[str, Any]
_SENTENCE = re.compile(r"[^.!?。！？\n]{12,300}")
_AGENTS = 1_000


@dataclass(frozen=True)
class Source:
    """Where the words come from. The iterators give new text each time."""

    facts: Iterator[str]
    questions: Iterator[str]
    said: Callable[[int], list[tuple[str, str]]]  # so many roles and contents


def made_up(seed: str) -> Source:
    return Source(
        text.facts(seed), text.questions(seed), lambda size: [(m["role"], m["content"]) for m in text.messages(size)]
    )


def from_cases(path: Path) -> Source:
    """All the file's users as one, repeated as far as needed. The facts are the sentences of the users' messages."""
    cases = list(read_cases(path))
    said = [(m.role, m.content) for case in cases for session in case.sessions for m in session.messages]
    sentences = dict.fromkeys(found for role, words in said if role == "user" for found in _SENTENCE.findall(words))
    questions = [question.question for case in cases for question in case.questions]
    return Source(_numbered(sentences), _numbered(questions), lambda size: list(islice(cycle(said), size)))


def _numbered(texts: Iterable[str]) -> Iterator[str]:
    """Without end. A repeat has its round's number, so that it is not taken for the same."""
    return (f"{words} {turn or ''}".strip() for turn in count() for words in texts)


def _memories(source: Source, size: int, fields: Callable[[int], Record] = lambda _: {}) -> list[Record]:
    return [{"type": "memory", "content": fact, **fields(n)} for n, fact in enumerate(text.take(source.facts, size))]


def _messages(said: list[tuple[str, str]], in_a_conversation: int = 50) -> list[Record]:
    return [
        {"type": "message", "session_id": f"s{n // in_a_conversation}", "id": f"m{n}", "role": role}
        | {"content": content, "created_at": _before(len(said) - n)}
        for n, (role, content) in enumerate(said)
    ]


def _before(steps: int) -> str:
    return (datetime.now(UTC) - timedelta(minutes=10 * steps)).isoformat()


def usual(source: Source, size: int) -> list[Record]:
    """Every other memory has a key, and every tenth is an event."""

    def fields(n: int) -> Record:
        return {"key": f"topic{n % 97}.{n}"} if n % 2 else {} if n % 10 else {"happened_at": _before(n)}

    return _messages(source.said(size)) + _memories(source, size, fields)


def long_messages(source: Source, size: int) -> list[Record]:
    """Each is two hundred messages joined."""
    contents = [content for _, content in source.said(size)]
    joined = (" ".join(contents[start : start + 200]) for start in range(0, size, 200))
    return _messages(list(zip(cycle(("user", "assistant")), joined))) + _memories(source, size)


def one_conversation(source: Source, size: int) -> list[Record]:
    return _messages(source.said(size), size) + _memories(source, size)


def tiny_conversations(source: Source, size: int) -> list[Record]:
    return _messages(source.said(size), 2) + _memories(source, size)


def expiring(source: Source, size: int) -> list[Record]:
    return _messages(source.said(size)) + _memories(source, size, lambda n: {"ttl_seconds": 3_600 + n})


def one_agent(source: Source, size: int) -> list[Record]:
    return [record | {"agent_id": "agent-1"} for record in usual(source, size)]


def many_agents(source: Source, size: int) -> list[Record]:
    records = usual(source, size)
    return [
        record | {"agent_id": f"agent-{n // 50 % _AGENTS}"} if n % 10 else record for n, record in enumerate(records)
    ]


def many_versions(source: Source, size: int) -> list[Record]:
    """A tenth of the memories are the versions of one key."""
    versions = _memories(source, size // 10, lambda n: {"key": "home.city", "observed_at": _before(size - n)})
    return _messages(source.said(size)) + versions + _memories(source, size - len(versions))


SHAPES = {
    shape.__name__.replace("_", "-"): shape
    for shape in (
        usual,
        long_messages,
        one_conversation,
        tiny_conversations,
        expiring,
        one_agent,
        many_agents,
        many_versions,
    )
}
