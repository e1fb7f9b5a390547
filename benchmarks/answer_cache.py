"""Asks all of FILE's questions twice through `fast-memory serve`, and counts the answers that came from the cache."""

import time
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import served, stack
from fast_memory.client import Client
from fast_memory_cli.evaluation.cases import Case, read_cases
from fast_memory_cli.evaluation.runner import store, wait_until_settled
from fast_memory_cli.evaluation.scoring import percentile


def ask_all(client: Client, cases: Sequence[Case], title: str) -> Row:
    cached, times = 0, []
    for case in cases:
        for ask in case.questions:
            start = time.perf_counter()
            cached += client.answer(case.user_id, ask.question, at=ask.asked_at)["cached"]
            times.append(1_000 * (time.perf_counter() - start))
    latency = {f"p{percent}, ms": percentile(times, percent) for percent in (50, 95)}
    return {"Pass": title, "Questions": len(times), "Cached": cached, "Share": cached / len(times), **latency}


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def main(file: Path, json_file: Path | None) -> None:
    cases = read_cases(file)
    with stack() as folder, served(folder) as client:
        for case in cases:
            store(client, case.user_id, case)
        wait_until_settled(client, [case.user_id for case in cases])
        rows = [ask_all(client, cases, title) for title in ("First", "Second")]
    publish({f"Answers to the questions of {file.name}": rows}, json_file)


if __name__ == "__main__":
    main()
