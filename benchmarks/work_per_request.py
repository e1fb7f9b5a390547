"""Counts the work in each kind of request, for the cost model in docs/operating.md. Nothing is timed."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from benchmarks.background_tokens import TalkativeModel, tokens_in
from benchmarks.harness import text
from benchmarks.harness.counters import postgres_count
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import Json, model_stub, wants_extraction
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory.adapters.aws import aws_client
from fast_memory.adapters.embeddings import RemoteEmbedder
from fast_memory.adapters.postgres_wire import Connection
from fast_memory.limits import count_tokens
from fast_memory_cli.local.environment import changed

USER, FACTS, MESSAGES, REPEATS = "ana", 100, 1_000, 50
ANSWER = "word " * 120  # 150 tokens
COLUMNS = [
    *("Round trips", "KB to and from Postgres", "Rows written", "KB of WAL", "Cache reads", "Cache writes"),
    *("Queue messages", "Embedding calls", "Model calls", "Tokens in", "Tokens out"),
]

work: Counter[str] = Counter()
background_model = TalkativeModel()


def model_reply(request: Json) -> str:
    is_background = wants_extraction(request) or request["messages"][0]["content"].startswith("Write a summary")
    reply = background_model.reply(request) if is_background else ANSWER
    work.update({"Model calls": 1, "Tokens in": tokens_in(request), "Tokens out": count_tokens(reply)})
    return reply


@contextmanager
def counting() -> Iterator[None]:
    exchange, embed = Connection._exchange, RemoteEmbedder.embed

    def counted_exchange(connection: Connection, batch: list[bytes]) -> list[list[bytes]]:
        results = exchange(connection, batch)
        size = sum(map(len, batch)) + sum(len(cell) for cells in results for cell in cells)
        work.update({"Round trips": 1, "KB to and from Postgres": size})
        return results

    def counted_embed(embedder: RemoteEmbedder, texts: list[str]) -> list[bytes]:
        work["Embedding calls"] += 1
        return embed(embedder, texts)

    def on_cache_call(model: Any, **_: object) -> None:
        work["Cache reads" if model.name in ("GetItem", "Query") else "Cache writes"] += 1

    aws_client("dynamodb").meta.events.register("before-call", on_cache_call)
    with patch.object(Connection, "_exchange", counted_exchange), patch.object(RemoteEmbedder, "embed", counted_embed):
        yield


def written() -> Counter[str]:
    rows = postgres_count("SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables")
    return Counter({"Rows written": rows, "KB of WAL": postgres_count("SELECT pg_current_wal_insert_lsn() - '0/0'")})


def measure(api: Handlers, title: str, request: Callable[[int], object]) -> Row:
    """The mean over REPEATS calls."""
    before = written()
    work.clear()
    api.woken.clear()
    for repeat in range(REPEATS):
        request(repeat)
    total = work + Counter({"Queue messages": len(api.woken)})
    total += written() - before
    means = {name: total[name] / REPEATS / (1_000 if name.startswith("KB") else 1) for name in COLUMNS}
    return {"Request": title, **means}


def measure_requests(api: Handlers) -> list[Row]:
    questions, chat = text.take(text.questions(), 3 * REPEATS), text.messages(2 * REPEATS, seed="later")
    facts = text.take(text.facts("later"), REPEATS)

    def turn_with_background(n: int) -> None:
        api.remember(USER, messages=chat[2 * n : 2 * n + 2], session_id=f"chat-{n // 10}", end_session=n % 10 == 9)
        work["Queue messages"] += len(api.woken)
        api.drain()

    return [
        measure(api, "Recall", lambda n: api.recall(USER, questions[n])),
        measure(api, "Answer, generated", lambda n: api.answer(USER, questions[REPEATS + n])),
        measure(api, "Answer, from the cache", lambda n: api.answer(USER, questions[REPEATS + n])),
        measure(api, "Remember a fact", lambda n: api.remember(USER, [{"content": facts[n], "key": f"fact.{n}"}])),
        measure(api, "Remember a turn, with its background work", turn_with_background),
        measure(api, "Forget a fact", lambda n: api.forget(USER, keys=[f"fact.{n}"])),
    ]


def measure_storage(api: Handlers) -> Row:
    size = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    before, users = postgres_count(size), [USER, *(f"user-{n}" for n in range(9))]
    for user in users:
        api.load(
            user, [{"content": fact} for fact in text.take(text.facts(user), FACTS)], text.messages(MESSAGES, user)
        )
    return {"KB for each message or fact": (postgres_count(size) - before) / len(users) / (FACTS + MESSAGES) / 1_000}


@click.command(help=__doc__)
@json_option
def main(json_file: Path | None) -> None:
    with stack(), model_stub(model_reply) as url, changed({MODEL: url}), handlers() as api, counting():
        storage = measure_storage(api)
        requests = measure_requests(api)
    title = f"Mean work for a user of {FACTS} facts and {MESSAGES:,} messages"
    publish({title: requests, "Storage, with indexes and vectors": [storage]}, json_file)


if __name__ == "__main__":
    main()
