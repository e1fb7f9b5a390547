"""Times the requests behind each view of the inspector, for one large user, and counts the rows that they read."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import text
from benchmarks.harness.counters import postgres_count
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, median_ms, publish
from benchmarks.harness.stack import database_option, execute, stack

USER = "large"
PAGE = 50
MESSAGES_TO_A_MEMORY = 10
SHORT_CONVERSATION = 20
KEYS = 200
FIRST_FACT = datetime(2020, 1, 1, tzinfo=UTC)


def message_records(count: int) -> Iterator[dict[str, Any]]:
    """The first half in short conversations, and the second in one long one."""
    for number, message in enumerate(text.messages(count)):
        session_id = f"chat-{number // SHORT_CONVERSATION}" if number < count // 2 else "long"
        yield {"type": "message", "session_id": session_id, "extraction": "never", **message}


def load(api: Handlers, messages: int) -> str:
    """A third of the memories are events, and a third replace each other. Returns the id of one that has ties."""
    memories: list[dict[str, Any]] = []
    for number, fact in enumerate(text.take(text.facts(), messages // MESSAGES_TO_A_MEMORY)):
        kinds = ({}, {"kind": "event"}, {"key": f"topic.{number % KEYS}"})
        memories.append({"content": fact, "observed_at": FIRST_FACT + timedelta(hours=number), **kinds[number % 3]})
    api.load(USER, memories)
    records = message_records(messages)
    while batch := list(islice(records, 1_000)):
        api.import_records(USER, batch)
    stated = api.remember(
        USER,
        {"content": "Lives in Zanzibar", "key": "home.city", "value": "Zanzibar"},
        messages=[{"role": "user", "content": "I live in Zanzibar"}],
        extract="never",
    )["results"][0]["memory"]
    assert stated
    api.drain()
    return stated["id"]


def requests(api: Handlers, messages: int, memory_id: str) -> dict[str, Callable[[], object]]:
    def get(path: str, **query: object) -> Callable[[], object]:
        return partial(api.request, "GET", f"/v1/{path}", query={"user_id": USER, **query})

    def post(path: str, **body: object) -> Callable[[], object]:
        return partial(api.request, "POST", f"/v1/{path}", body={"user_id": USER, **body})

    middle = {"session_id": "long", "id": f"m{messages * 3 // 4}"}
    return {
        "The user": get("user"),
        "Their counts": get("stats"),
        "Memories": get("memories", limit=PAGE),
        "Search memories, a rare word": post("memories/search", query="zanzibar", limit=PAGE),
        "Search memories, two common words": post("memories/search", query="lisbon event", limit=PAGE),
        "Search memories, a label": post("memories/search", query=f"#{memory_id[:6]}", limit=PAGE),
        "A memory's sentences": get(f"memories/{memory_id}/sentences", limit=PAGE),
        "Timeline": get("timeline", limit=PAGE),
        "Conversations": get("conversations", limit=PAGE),
        "The end of a long conversation": get("messages", session_id="long", order="newest", limit=PAGE),
        "The middle of it": get("messages", session_id="long", start=middle["id"], limit=PAGE),
        "Search messages, a rare word": post("messages/search", query="zanzibar", limit=PAGE),
        "Search messages, two common words": post("messages/search", query="try day", limit=PAGE),
        "Search messages, stop words in no message": post("messages/search", query="whom", limit=PAGE),
        "Preview forgetting a message": post("forget", messages=[middle], dry_run=True),
        "Playground, recall": post("recall", query="What did I do with Amara in Lisbon?", explain=True),
    }


def index_entries_read() -> int:
    return postgres_count("SELECT sum(idx_tup_read) FROM pg_stat_user_indexes")


@click.command(help=__doc__)
@click.option("--messages", type=click.IntRange(200, 50_000), default=50_000, show_default=True)
@database_option
@json_option
def main(messages: int, database_url: str | None, json_file: Path | None) -> None:
    rows: list[Row] = []
    with stack(database_url), handlers() as api:
        memory_id = load(api, messages)
        execute("VACUUM ANALYZE")
        for name, request in requests(api, messages, memory_id).items():
            before = index_entries_read()
            size = len(json.dumps(request()))
            read = index_entries_read() - before
            rows.append({"Request": name, "Rows read": read, "Reply, KB": size / 1_000, "ms": median_ms(request)})
    publish({f"A user of {messages:,} messages and {messages // MESSAGES_TO_A_MEMORY:,} memories": rows}, json_file)


if __name__ == "__main__":
    main()
