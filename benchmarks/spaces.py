"""Times a recall with three spaces, beside one for a single user who holds as much."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks.harness import text
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, publish, verdict
from benchmarks.harness.stack import database_option, execute, stack

_SPACES = 3
_AT_MOST = 1.3
_KEYED_EVERY = 2  # so that the look-up of shared keys is timed too
_WARM_UP = 10


def load(api: Handlers, size: int) -> tuple[Callable[[str], object], Callable[[str], object]]:
    """Half of the items are memories, and half messages. The member and each space hold a quarter of both."""
    memories: list[dict[str, Any]] = [{"content": fact} for fact in text.take(text.facts(), size // 2)]
    for number, memory in enumerate(memories):
        memory["key"] = f"topic{number % 97}.{number}" if number // (_SPACES + 1) % _KEYED_EVERY else None
    messages, spaces = text.messages(size // 2), [f"space-{size}-{number}" for number in range(_SPACES)]
    api.load(f"single-{size}", memories, messages)
    share = len(messages) // (_SPACES + 1)
    for number, space_id in enumerate([None, *spaces]):
        own = memories[number :: _SPACES + 1], messages[number * share : (number + 1) * share]
        api.load(None if space_id else f"member-{size}", *own, space_id=space_id)
    execute("VACUUM ANALYZE", "CHECKPOINT")
    return partial(api.recall, f"single-{size}"), partial(api.recall, f"member-{size}", spaces=spaces)


def compare(sizes: Sequence[int], calls: int, clock: Callable[[], float] | None) -> Iterator[Row]:
    """The two take turns, so that a slow moment costs both alike."""
    questions = text.take(text.questions(), _WARM_UP + calls)
    with handlers() as api:
        now = clock or (lambda: api.seconds)
        for size in sizes:
            recalls = load(api, size)
            times: tuple[list[float], list[float]] = [], []
            for question in questions:
                for side, recall in enumerate(recalls):
                    started = now()
                    recall(question)
                    times[side].append(now() - started)
            single, shared = (1_000 * median(side[_WARM_UP:]) for side in times)
            yield {
                "Items in all": size,
                "One user, ms": single,
                "With three spaces, ms": shared,
                "Ratio": shared / single,
                "At most": _AT_MOST,
                "Result": verdict(shared / single <= _AT_MOST),
            }


@click.command(help=__doc__)
@click.option("--size", "sizes", type=click.IntRange(8), multiple=True, default=(400, 4_000, 20_000), show_default=True)
@click.option("--calls", type=click.IntRange(1), default=200, show_default=True)
@click.option("--cpu", is_flag=True, help="Count this thread's CPU time, without Postgres's. For a busy machine.")
@database_option
@json_option
def main(sizes: tuple[int, ...], calls: int, cpu: bool, database_url: str | None, json_file: Path | None) -> None:
    with stack(database_url):
        rows = list(compare(sizes, calls, time.thread_time if cpu else None))
    publish({"Recall with spaces": rows}, json_file)


if __name__ == "__main__":
    main()
