"""What a published catalog adds to an answer, and what publishing it takes."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
from pydantic_core import to_json

from benchmarks.harness import text
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, publish, timed, verdict
from benchmarks.harness.stack import execute, stack
from fast_memory.limits import MAX_CATALOG_ENTRIES
from fast_memory.service import service

_MOST_RATIO = 1.1
_USER = "ana"
_KINDS = "shirt jacket lamp kettle chair tent boots scarf mug backpack helmet blanket knife speaker table".split()  # noqa: SIM905


class Cost(NamedTuple):
    ms: float
    cpu_ms: float  # Python's own, which other work on the machine hardly changes


def cost_of(action: Callable[[], object]) -> Cost:
    began = time.process_time()
    return Cost(1_000 * timed(action), 1_000 * (time.process_time() - began))


def products() -> Iterator[dict[str, Any]]:
    """Each has a made-up brand in its title, a description of six sentences, and three variants."""
    chance, sentences = random.Random(1), text.take(text.facts("catalog"), 5_000)
    for number in count():
        brand = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).title()
        variants = [{"name": size, "sku": f"P{number}-{size}", "price": chance.randrange(5, 500)} for size in "SML"]
        yield {
            "key": f"product-{number}",
            "title": f"{brand} {chance.choice(_KINDS)}",
            "text": " ".join(chance.sample(sentences, 6)),
            "aliases": [variant["sku"] for variant in variants],
            "data": {"variants": variants},
        }


def time_answers(api: Handlers, entries: list[dict[str, Any]], runs: int, label: str) -> dict[str, list[Cost]]:
    """`label` makes the prompts new. The process is warm: it has answered other questions of each kind."""
    chance, serial = random.Random(label), count()

    def ask(question: str) -> None:
        api.answer(_USER, question, extra_context=f"{label} {next(serial)}")

    sentences = text.take(text.questions(), 200)
    actions: dict[str, Callable[[], object]] = {
        "Cached": lambda: api.answer(_USER, f"How much is the {entries[0]['title']}?"),
        "New, names an entry": lambda: ask(f"How much is the {chance.choice(entries)['title']}?"),
        "New, names none": lambda: ask(chance.choice(sentences)),
    }
    for action in [*actions.values()] * runs:
        action()
    return {name: [cost_of(action) for _ in range(runs)] for name, action in actions.items()}


@click.command(help=__doc__)
@click.option("--entries", "size", default=MAX_CATALOG_ENTRIES, show_default=True)
@click.option("--runs", default=60, show_default=True, help="Answers of each kind, in each round.")
@click.option("--rounds", default=5, show_default=True, help="Turns with and without the catalog.")
@json_option
def main(size: int, runs: int, rounds: int, json_file: Path | None) -> None:
    entries = list(islice(products(), size))
    with stack(), handlers() as api:
        api.load(_USER, text.take(text.facts(_USER), 200))
        began = time.process_time()
        publishing = {
            "Entries": size,
            "MB": len(to_json(entries)) / 1e6,
            "Seconds": timed(lambda: api.publish(entries)),
        }
        publishing["Seconds of Python's CPU"] = time.process_time() - began
        publishing["Embedding with the stub, seconds"] = timed(api.drain)
        version = api.catalog()["version"]

        times: dict[tuple[str, bool], list[Cost]] = {}
        for turn in range(rounds):
            for is_on in (False, True):  # switched in the table, to spare publishing it again for each round
                execute(f"UPDATE catalog SET version = {repr(version) if is_on else 'NULL'}")
                for name, measured in time_answers(api, entries, runs, f"{turn} {is_on}").items():
                    times.setdefault((name, is_on), []).extend(measured)

        service().close()
        service.cache_clear()
        service().queue = api
        api.recall(_USER, "")
        publishing["First question of a process, ms"] = 1_000 * timed(lambda: api.recall(_USER, entries[-1]["title"]))

    rows: list[Row] = []
    for name in dict.fromkeys(name for name, _ in times):
        without, with_it = (Cost(*map(median, zip(*times[name, is_on], strict=True))) for is_on in (False, True))
        ratio = with_it.ms / without.ms
        rows.append(
            {"Answer": name, "No catalog, ms": without.ms, "With it, ms": with_it.ms, "Ratio": ratio}
            | {"Goal": verdict(ratio <= _MOST_RATIO), "CPU without, ms": without.cpu_ms, "CPU with, ms": with_it.cpu_ms}
        )
    publish({"Publishing": [publishing], "A warm answer, with a model that replies at once": rows}, json_file)


if __name__ == "__main__":
    main()
