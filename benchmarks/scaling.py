"""Counts each operation's round trips, and times recall as the table and as the user grow."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import text
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, publish, verdict
from benchmarks.harness.stack import database_option, execute, stack
from benchmarks.harness.wiretap import CACHE, DATABASE, MODEL, wiretap
from fast_memory_cli.terminal import note

PARTS = ("trips", "table", "user")
_CACHED = "Answer, cached"
_USER_ROWS = 1_000
_CALLS = 200


def operations(api: Handlers, user: str) -> dict[str, Callable[[], object]]:
    """In an order in which each finds what it needs."""
    question = "What did I do with Priya in Lisbon?"
    return {
        "Recall": lambda: api.recall(user, "Where do I go climbing?"),
        "Answer, generated": lambda: api.answer(user, question),
        _CACHED: lambda: api.answer(user, question),
        "Remember a fact": lambda: api.remember(user, {"content": "Lives in Oslo", "key": "home.city"}),
        "Replace a fact": lambda: api.remember(user, {"content": "Lives in Lima", "key": "home.city"}),
        "Store a turn": lambda: api.remember(user, messages=text.messages(2), session_id="today"),
        "Store 1,000 messages": lambda: api.remember(user, messages=text.messages(1_000), extract="never"),
        "Forget by key": lambda: api.forget(user, keys=["home.city"]),
        "Answer in a conversation": lambda: api.answer(user, "And what next?", session_id="today"),
        "List 100 memories": lambda: next(api.memories(user)),
        "Erase the user": lambda: api.forget(user, all=True),
    }


def round_trips(sizes: tuple[int, ...]) -> Iterator[Row]:
    with wiretap(DATABASE) as database, wiretap(CACHE) as cache, wiretap(MODEL) as model, handlers() as api:

        def counts() -> dict[str, int]:
            taps = {"SQL": database, "Cache": cache, "Model and embeddings": model}
            return {name: tap.round_trips for name, tap in taps.items()} | {"Queue": len(api.woken)}

        for size in sizes:
            api.load(f"trips-{size}", text.take(text.facts(), size))
            for name, operation in operations(api, f"trips-{size}").items():
                before = counts()
                operation()
                used = {part: count - before[part] for part, count in counts().items()}
                judged = {"One and one": verdict(list(used.values()) == [1, 1, 0, 0])} if name == _CACHED else {}
                yield {"Operation": name, "Memories": size, **used, **judged}
                api.drain()


def handler_ms(api: Handlers, call: Callable[[str], object], texts: list[str]) -> float:
    times = []
    for words in texts:
        before = api.seconds
        call(words)
        times.append(api.seconds - before)
    return 1_000 * median(times)


def growth(work: str, times: list[float], limit: float) -> Row:
    small, large = times
    figures = {"Small, ms": small, "Large, ms": large, "Ratio": large / small, "At most": limit}
    return {"Work": work, **figures, "Result": verdict(large / small <= limit)}


def copy_user(user: str, first: int, last: int, only: tuple[str, ...] = ()) -> None:
    """Copies the user's rows, in every table or `only` those, to the users `copy-FIRST` to `copy-LAST`."""
    tables = execute(
        """SELECT table_name::text, string_agg(quote_ident(column_name), ', ') FILTER (WHERE column_name <> 'user_id')
        FROM information_schema.columns WHERE table_schema = 'public'
        GROUP BY table_name HAVING bool_or(column_name = 'user_id')"""
    )
    for table, columns in tables:
        if only and table not in only:
            continue
        execute(
            f"""INSERT INTO {table} (user_id, {columns}) SELECT 'copy-' || number, {columns}
            FROM generate_series({first}, {last}) number, {table} WHERE user_id = '{user}'"""
        )
    execute("VACUUM ANALYZE", "CHECKPOINT")  # or the load's aftermath would be timed


def table_growth(rows: int) -> Iterator[Row]:
    questions = text.take(text.questions(), _CALLS)
    with handlers() as api:
        api.load("original", text.take(text.facts(), _USER_ROWS))
        times = []
        for first, last in ((2, 10), (11, rows // _USER_ROWS)):
            copy_user("original", first, last)
            times.append(handler_ms(api, partial(api.recall, "original"), questions))
    yield growth(f"Recall for a user of 1,000 memories, in a table of 10,000 and of {rows:,}", times, limit=1.3)


def user_growth(messages: int) -> Iterator[Row]:
    questions = text.take(text.questions(), _CALLS // 4)
    users = {f"talker-{size}": size for size in (messages // 10, messages)}
    with handlers() as api:
        for user, size in users.items():
            api.load(user, messages=text.messages(size))
        execute("VACUUM ANALYZE", "CHECKPOINT")

        def store(user: str, words: str) -> object:
            return api.remember(user, messages=[{"role": "user", "content": words}])

        calls: dict[str, Callable[[str, str], object]] = {"Recall": api.recall, "Store a message": store}
        for work, call in calls.items():
            times = [handler_ms(api, partial(call, user), questions) for user in users]
            yield growth(f"{work} for a user of {messages // 10:,} and of {messages:,} messages", times, limit=10)


@click.command(help=__doc__)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS, help="Only these.")
@click.option("--memories", type=click.IntRange(101), default=10_000, show_default=True, help="For round trips.")
@click.option("--rows", type=click.IntRange(11_000), default=1_000_000, show_default=True, help="The large table.")
@click.option(
    "--messages", type=click.IntRange(10, 200_000), default=100_000, show_default=True, help="The large user."
)
@database_option
@json_option
def main(
    parts: tuple[str, ...], memories: int, rows: int, messages: int, database_url: str | None, json_file: Path | None
) -> None:
    measures = {
        "trips": ("Round trips", partial(round_trips, (100, memories))),
        "table": ("A growing table", partial(table_growth, rows)),
        "user": ("A growing user", partial(user_growth, messages)),
    }
    tables = {}
    for title, measure in (measures[part] for part in parts):
        note(title)
        with stack(database_url):
            tables[title] = list(measure())
    publish(tables, json_file)


if __name__ == "__main__":
    main()
