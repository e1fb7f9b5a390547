"""How much later the first streamed token comes through the service than straight from the model, in recalls."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click
import urllib3

from benchmarks.harness import text
from benchmarks.harness.features import chat
from benchmarks.harness.handlers import handlers
from benchmarks.harness.model_stub import FIRST_WORD
from benchmarks.harness.report import Row, json_option, publish, verdict
from benchmarks.harness.stack import compile_bytecode, database_option, execute, served, stack
from benchmarks.harness.wiretap import MODEL

RECALL, MODEL_ALONE = "Recall", "The model alone"
WARM_UP = 5


def milliseconds_until(awaited: str, pool: urllib3.PoolManager, url: str, body: object) -> float:
    """The rest of the reply is read untimed, so that the turn is stored before the next request."""
    started, received = time.perf_counter(), b""
    reply = pool.request("POST", url, json=body, preload_content=False)
    while awaited.encode() not in received:
        if not (piece := reply.read1()):
            raise click.ClickException(f"{url} gave {reply.status}, without {awaited}")
        received += piece
    elapsed = time.perf_counter() - started
    reply.drain_conn()
    reply.release_conn()
    return 1_000 * elapsed


def measure(url: str, user: str, rounds: int) -> dict[str, float]:
    """Medians. The four take turns, and no question is asked twice, so each pays for its embedding."""
    streamed = {"stream": True}
    requests: dict[str, tuple[str, Callable[[str], object]]] = {
        RECALL: (f"{url}/v1/recall", lambda question: {"user_id": user, "query": question}),
        MODEL_ALONE: (f"{os.environ[MODEL]}/chat/completions", lambda question: chat(user, question) | streamed),
        "/v1/chat/completions": (f"{url}/v1/chat/completions", lambda question: chat(user, question) | streamed),
        "/v1/responses": (f"{url}/v1/responses", lambda question: {"user": user, "input": question} | streamed),
    }
    questions, times = text.questions(user), defaultdict(list)
    with urllib3.PoolManager(headers={"Authorization": f"Bearer {os.environ['FAST_MEMORY_API_KEY']}"}) as pool:
        for _ in range(WARM_UP + rounds):
            for name, (target, body) in requests.items():
                awaited = '"context"' if name == RECALL else f'"{FIRST_WORD}'
                times[name].append(milliseconds_until(awaited, pool, target, body(next(questions))))
                time.sleep(0.05)  # for the background work that a stored turn starts
    return {name: median(taken[WARM_UP:]) for name, taken in times.items()}


def rows(size: int, medians: dict[str, float]) -> list[Row]:
    recall, alone = medians.pop(RECALL), medians.pop(MODEL_ALONE)
    return [
        {"Memories": size, "Route": route, RECALL: recall, MODEL_ALONE: alone, "Through the service": taken}
        | {"Later by, in recalls": (taken - alone) / recall, "At most 1": verdict(taken - alone <= recall)}
        for route, taken in medians.items()
    ]


@click.command(help=__doc__)
@click.option("--size", "sizes", type=click.IntRange(1), multiple=True, default=(100, 5_000), help="Memories held.")
@click.option("--rounds", type=click.IntRange(1), default=40, show_default=True)
@database_option
@json_option
def main(sizes: tuple[int, ...], rounds: int, database_url: str | None, json_file: Path | None) -> None:
    compile_bytecode()
    with stack(database_url) as folder:
        with handlers() as api:
            for size in sizes:
                api.load(f"user-{size}", text.take(text.facts(), size), text.messages(size))
            execute("VACUUM ANALYZE")
        with served(folder) as client:
            table = [row for size in sizes for row in rows(size, measure(client.url, f"user-{size}", rounds))]
    publish({"The first token, in ms": table}, json_file)


if __name__ == "__main__":
    main()
