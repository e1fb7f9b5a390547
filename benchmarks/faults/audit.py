"""Compares what the service holds in the end with the clients' ledger."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from benchmarks.faults.caller import PATIENCE_SECONDS, Caller
from benchmarks.faults.clients import OFFICE, SESSIONS, WRITTEN_TO
from benchmarks.faults.ledger import Item, Ledger, Owner
from benchmarks.faults.model import ENDING, opening

Record = tuple[Owner, dict[str, Any]]
_SECONDS_FOR_THE_SCHEDULE = 35  # two of its runs; it blanks the members' replies after a forget in a space


def drain(caller: Caller) -> float:
    """Ends the conversations, which would otherwise wait to fall idle. Returns the seconds until nothing is pending."""
    started = time.monotonic()
    for owner in WRITTEN_TO:
        for session_id in SESSIONS:
            caller.post("remember", owner, session_id=session_id, end_session=True)
    while _backlog(caller, "pending") and time.monotonic() < started + PATIENCE_SECONDS:
        time.sleep(1)
    seconds = time.monotonic() - started
    time.sleep(max(0, _SECONDS_FOR_THE_SCHEDULE - seconds))
    return seconds


def audit(caller: Caller, ledger: Ledger) -> dict[str, int]:
    """Counts of what must not happen."""
    records = list(_exported(caller))
    found = _items_in(records)
    questions = [turn.question for turn in ledger.streamed]
    owed = [turn for turn in ledger.streamed if not turn.met_a_forget]
    replies = _whole_replies(records)
    current = Counter((owner, r["key"]) for owner, r in records if r.get("status") == "active" and r.get("key"))
    roles = Counter(r["role"] for _, r in records if r["type"] == "message" and r["session_id"] == "questions")
    return {
        "acknowledged writes lost": len(Counter(ledger.written) - found),
        "facts never extracted": len(Counter(ledger.extractable) - found),
        "doubled, or stored for the wrong owner": len(found - Counter(ledger.written + ledger.extractable + questions)),
        "turns without exactly one reply": abs(roles["user"] - roles["assistant"]),
        "completed streams without their question stored": sum(not found[turn.question] for turn in owed),
        "completed streams without their whole reply stored": sum(
            (turn.question.owner, opening(turn.word)) not in replies for turn in owed
        ),
        "keys with two current values": sum(values > 1 for values in current.values()),
        "forgotten values still stored": _still_stored(ledger.forgotten, records),
        "still pending": _backlog(caller, "pending"),
        "background work given up on": _backlog(caller, "failed"),
    }


def _still_stored(forgotten: list[str], records: list[Record]) -> int:
    texts = [json.dumps(record) for record in records]
    everything = "\n".join(texts)
    left = [word for word in forgotten if word in everything]
    for word in left:
        click.echo(f"{word} is still in {next(text for text in texts if word in text)}", err=True)
    return len(left)


def _items_in(records: list[Record]) -> Counter[Item]:
    """Memories, and what users said. A memory that was stored twice has been observed twice."""
    found: Counter[Item] = Counter()
    for owner, record in records:
        if record["type"] == "memory" or record.get("role") == "user":
            found[Item(owner, record["type"], record["content"])] += record.get("times_observed", 1)
    return found


def _whole_replies(records: list[Record]) -> set[tuple[Owner, str]]:
    """The first sentence of each reply that has its last one too."""
    replies = ((owner, record["content"]) for owner, record in records if record.get("role") == "assistant")
    return {(owner, text[: text.index(".") + 1]) for owner, text in replies if text.endswith(ENDING)}


def _backlog(caller: Caller, which: str) -> int:
    return sum(caller.get("stats", owner)[which] for owner in WRITTEN_TO)


def _exported(caller: Caller) -> Iterator[Record]:
    for owner in [*WRITTEN_TO, OFFICE]:
        place: dict[str, str] = {}
        while True:
            page = caller.get("export", owner, **place)
            yield from ((owner, record) for record in page["records"])
            if not page["next_cursor"]:
                break
            place = {"cursor": page["next_cursor"]}
