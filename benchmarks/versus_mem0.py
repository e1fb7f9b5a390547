"""Times our handlers and Mem0's library calls in one run, on one Postgres and one model stub."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import click

from benchmarks.harness import text
from benchmarks.harness.delays import Delays, delayed
from benchmarks.harness.handlers import handlers
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import compile_bytecode, database_option, execute, stack
from benchmarks.harness.wiretap import CACHE, wiretap
from benchmarks.sides.mem0 import INDEX_SETUPS, Mem0, mem0_process
from benchmarks.sides.ours import Ours
from benchmarks.sides.side import Side, Timed
from fast_memory_cli.evaluation.scoring import percentile
from fast_memory_cli.terminal import note

OURS = "fast-memory"
_ALL_FIT = 8  # items, of the ten that a recall asks for, so that it needs no vector
USERS = {_ALL_FIT: 20, 100: 20, 1_000: 8, 10_000: 3}  # how many there are of each size
# Reads come first, so that they meet the stated sizes.
ROWS = ("recall", "start", "remember", "turn", "forget", "erase", "bulk")
_ROUND = 10
Results = dict[str, list[Timed]]


def users_of(size: int) -> list[str]:
    return [f"user-{size}-{number}" for number in range(USERS[size])]


def row(work: str, results: Results, percent: int = 50, *, memory: bool = False) -> Row:
    """The ratio is against whichever of Mem0's set-ups did better."""
    figures = {
        name: percentile([timed.peak_megabytes if memory else 1_000 * timed.seconds for timed in runs], percent)
        for name, runs in results.items()
    }
    if len(figures) == 1:
        return {"Work": work, **figures}
    ratio = min(figure for name, figure in figures.items() if name != OURS) / figures[OURS]
    return {"Work": work, **figures, "Ratio": ratio}


@dataclass
class Contest:
    ours: Ours
    sides: dict[str, Side]
    sizes: Sequence[int]
    calls: int

    def __post_init__(self) -> None:
        self.questions = text.questions()
        self.new_facts = (f"{fact}, or so they said" for fact in text.facts("new"))
        self.items_found: list[Row] = []

    def race(self, calls: int, call: Callable[[Side, int], Timed], warm_up: int, items: int | None = None) -> Results:
        """The sides take turns in short rounds, so that a slow moment of the machine falls on all of them."""
        results: Results = {name: [] for name in self.sides}
        numbers = range(warm_up + calls)
        step = _ROUND if calls > _ROUND else 1
        for start in numbers[::step]:
            for name, side in self.sides.items():
                results[name] += [call(side, number) for number in numbers[start : start + step]]
        for name, runs in results.items():
            if items is not None and any(timed.items != items for timed in runs):
                raise click.ClickException(f"{name} did not do the work that was timed: expected {items} items a call")
        return {name: runs[warm_up:] for name, runs in results.items()}

    def recall(self, size: int) -> Iterator[Row]:
        users, queries = users_of(size), text.take(self.questions, self.calls + 20)
        results = self.race(self.calls, lambda side, n: side.recall(users[n % len(users)], queries[n]), warm_up=20)
        found = {name: fmean(timed.items for timed in runs) for name, runs in results.items()}
        self.items_found.append({"Items held": size, **found})
        for percent in (50, 95):
            yield row(f"Recall at {size:,} items, p{percent}, ms", results, percent)

    def remember(self, size: int) -> Iterator[Row]:
        users, calls = users_of(size), self.calls // 3
        facts = text.take(self.new_facts, calls + 5)
        results = self.race(calls, lambda side, n: side.remember(users[n % len(users)], facts[n]), warm_up=5, items=1)
        yield row(f"Remember one fact at {size:,}, ms", results)

    def turn(self, size: int) -> Iterator[Row]:
        """We embed the fact in the recall, so the two together are the fair comparison."""
        users, calls = users_of(size), self.calls // 3
        facts, queries = text.take(self.new_facts, calls + 5), text.take(self.questions, calls + 5)

        def both(side: Side, number: int) -> Timed:
            user = users[number % len(users)]
            stored, recalled = side.remember(user, facts[number]), side.recall(user, queries[number])
            return Timed(stored.seconds + recalled.seconds, stored.items)

        yield row(f"Remember, then recall, at {size:,}, ms", self.race(calls, both, warm_up=5, items=1))

    def forget(self, size: int) -> Iterator[Row]:
        users, calls = users_of(size), self.calls // 6
        each = 2 * ((calls + 5) // len(users) + 1)
        ids = {(side, user): side.ids(user, each) for side in self.sides.values() for user in users}

        def forget_one(side: Side, number: int, cached: bool) -> Timed:
            user = users[number % len(users)]
            return side.forget(user, ids[side, user].pop(), cached=cached)

        for cached, remark in ((False, ""), (True, " with an answer cached")):
            results = self.race(calls, partial(forget_one, cached=cached), warm_up=5, items=1)
            yield row(f"Forget one at {size:,}{remark}, ms", results)

    def erase(self) -> Iterator[Row]:
        results = self.race(3, lambda side, n: side.erase(f"leaver-{n}"), warm_up=0, items=1_000)
        yield row("Erase a user of 1,000 memories, ms", results)

    def bulk(self) -> Iterator[Row]:
        """Mem0 embeds as it stores, one message at a time. We store and index now, and embed in the background."""

        def per_thousand(side: Side, number: int) -> Timed:
            count = 1_000 if side is self.ours else 200
            timed = side.add_messages(f"talker-{number}", text.messages(count, str(number)))
            return Timed(timed.seconds * 1_000 / count, timed.items * 1_000 // count)

        yield row("Store 1,000 messages, ms", self.race(5, per_thousand, warm_up=1, items=1_000))

    def start(self) -> Iterator[Row]:
        size = next((size for size in self.sizes if size > _ALL_FIT), _ALL_FIT)
        users, queries = users_of(size), text.take(self.questions, 6)
        results = self.race(5, lambda side, n: side.first_recall(users[n % len(users)], queries[n]), warm_up=1)
        answers = [self.ours.first_cached_answer(users[0], query) for query in queries]
        if not all(timed.items for timed in results[OURS] + answers):
            raise click.ClickException("a cold start recalled nothing, or missed the cache")
        yield row("Process start to first recall, ms", results)
        yield row("Peak memory by then, MB", results, memory=True)
        yield row("Process start to a cached answer (Mem0: first search), ms", results | {OURS: answers[1:]})

    def run(self, name: str) -> list[Row]:
        note(f"Timing {name}")
        self.ours.catch_up()
        measure = getattr(self, name)
        if name not in ("recall", "remember", "turn", "forget"):
            return list(measure())
        return [row for size in self.sizes if name == "recall" or size > _ALL_FIT for row in measure(size)]


@click.command(help=__doc__)
@click.option("--mem0-python", type=click.Path(exists=True, path_type=Path), help="Python in Mem0's environment.")
@click.option("--ours-only", is_flag=True, help="Leave Mem0 out.")
@click.option("--local-embedder", is_flag=True, help="With --ours-only: the `local` model instead of the stub.")
@click.option("--row", "rows", type=click.Choice(ROWS), multiple=True, default=ROWS, help="Only these. Repeatable.")
@click.option("--size", "sizes", type=click.Choice(USERS), multiple=True, default=tuple(USERS), help="Likewise.")
@click.option("--calls", type=click.IntRange(6, 3_000), default=300, show_default=True, help="Recalls at each size.")
@click.option("--postgres-ms", type=click.FloatRange(0), default=0, help="Added to each round trip to Postgres.")
@click.option(
    "--aws-ms", type=click.FloatRange(0), default=0, help="To each call to SQS or DynamoDB; adds an erasure log."
)
@click.option("--embedder-ms", type=click.FloatRange(0), default=0, help="To each call to the embedder.")
@database_option
@json_option
def main(
    mem0_python: Path | None,
    ours_only: bool,
    local_embedder: bool,
    rows: tuple[str, ...],
    sizes: tuple[int, ...],
    calls: int,
    postgres_ms: float,
    aws_ms: float,
    embedder_ms: float,
    database_url: str | None,
    json_file: Path | None,
) -> None:
    if not (mem0_python or ours_only):
        raise click.UsageError("Give --mem0-python (see benchmarks/README.md), or --ours-only.")
    if local_embedder and not ours_only:
        raise click.UsageError("--local-embedder needs --ours-only, since both sides must use one embedder.")
    groups = [(users_of(size), size) for size in sizes if set(rows) - {"erase", "bulk"}]
    groups += [([f"leaver-{number}" for number in range(3)], 1_000)] if "erase" in rows else []
    with stack(database_url) as folder, wiretap(CACHE) as cache, ExitStack() as exits:
        if local_embedder:
            os.environ["FAST_MEMORY_EMBEDDING_MODEL"] = "local"
        start_delays = exits.enter_context(delayed(Delays(postgres_ms, aws_ms, embedder_ms), cache))
        api = exits.enter_context(handlers())
        ours = Ours(api, cache)
        contest = Contest(ours, {OURS: ours}, sizes, calls)
        versions = {"Postgres": execute("SHOW server_version")[0][0]}
        mem0 = exits.enter_context(mem0_process(mem0_python, folder)) if mem0_python and not ours_only else None
        for users, size in groups:
            note(f"Loading {len(users)} users of {size:,} memories")
            facts = text.take(text.facts(users[0]), size)
            for user in users:
                api.load(user, facts)
            if mem0:
                mem0.call("load", users, facts)
        compile_bytecode()
        if mem0:
            mem0.call("prepare")
            mem0.call("compile_bytecode")
            versions["Mem0"] = mem0.call("version")
            contest.sides |= {f"Mem0, {indexes}": Mem0(mem0, indexes) for indexes in INDEX_SETUPS}
        execute("VACUUM ANALYZE")
        start_delays(api)
        speed = [row for name in ROWS if name in rows for row in contest.run(name)]
    publish({"Speed": speed, "Items returned, of the ten asked for": contest.items_found}, json_file, **versions)


if __name__ == "__main__":
    main()
