"""Runs every feature on one very large user, with each function held to its Lambda's memory and timeout.

A tenth of the size runs first. Growth is the CPU time at the full size over that at a tenth: about 1 for work that
does not depend on the size, and 10 for work in proportion to it. It needs Linux.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.catalog_size import products
from benchmarks.harness.features import chat, features
from benchmarks.harness.handlers import handlers
from benchmarks.harness.lambdas import Lambdas, lambdas, limits_of
from benchmarks.harness.report import Row, json_option, publish, timed
from benchmarks.harness.shapes import SHAPES, Record, Source, from_cases, made_up
from benchmarks.harness.stack import ROOT, execute, stack
from fast_memory.client.transport import in_batches
from fast_memory.limits import MAX_CATALOG_ENTRIES, MAX_ITEMS
from fast_memory_cli.local.environment import changed
from fast_memory_cli.terminal import note

USER, SPACE = "ana", "team"
_RUNS = 3
_MOST_TRIES = 20
_LONG_SECONDS = 3  # what takes longer is run only once. Otherwise the first run, which loads modules, is not counted
Action = Callable[[], object]


class Cost(NamedTuple):
    ms: float
    python_ms: float
    postgres_ms: float
    peaks: dict[str, float]

    @property
    def cpu_ms(self) -> float:
        return self.python_ms + self.postgres_ms


class Meter:
    """Keeps each work's cost, or why it failed."""

    def __init__(self, api: Lambdas, only: str) -> None:
        self.api = api
        self.costs: dict[str, Cost | str] = {}
        self.is_wanted = re.compile(only).search

    def once(self, work: str, action: Action) -> None:
        self._keep(work, lambda: self._cost(action))

    def repeatedly(self, work: str, action: Action) -> None:
        def middle_cost() -> Cost:
            first = self._cost(action)
            is_long = first.cpu_ms > 1_000 * _LONG_SECONDS
            costs = [first] if is_long else [self._cost(action) for _ in range(_RUNS)]
            return sorted(costs, key=itemgetter(0))[len(costs) // 2]

        if self.is_wanted(work):
            self._keep(work, middle_cost)
            self.api.drop_background_work()

    def _keep(self, work: str, measure: Callable[[], Cost]) -> None:
        try:
            self.costs[work] = cost = measure()
            note(f"{work}: {cost.python_ms:,.0f} + {cost.postgres_ms:,.0f} ms of CPU")
        except click.ClickException as error:
            self.costs[work] = error.message
            note(f"{work}: {error.message}")

    def _cost(self, action: Action) -> Cost:
        self.api.cpu_seconds, self.api.peaks = 0, {}
        before = _postgres_cpu_ms()
        seconds = timed(action)
        postgres_ms = sum(ms - before.get(pid, 0) for pid, ms in _postgres_cpu_ms().items())
        return Cost(1_000 * seconds, 1_000 * self.api.cpu_seconds, postgres_ms, self.api.peaks)


def _postgres_cpu_ms() -> dict[int, float]:
    """By the process of each function's connection."""
    others = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    spent = {}
    for (pid,) in execute(others):
        with suppress(OSError):  # it has just ended
            spent[pid] = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6
    return spent


def load(api: Lambdas, records: list[Record], user_id: str | None, space_id: str | None = None) -> None:
    for batch in in_batches(records, MAX_ITEMS, 1_000_000):
        api.import_records(user_id, batch, space_id=space_id)


def until_done(action: Action) -> None:
    """Sends a request again for as long as the reply says that this carries the work on."""
    for tries in count(1):
        try:
            action()
        except click.ClickException as error:
            if "send the same request again" not in error.message or tries == _MOST_TRIES:
                raise
            note(f"Request {tries} did a part")
        else:
            return


def larger_requests(api: Lambdas, source: Source) -> dict[str, Action]:
    """Beside the features that every interface has: streams, and what goes through a long history or a long text."""
    questions, facts = source.questions, source.facts
    long_text = " ".join(content for _, content in source.said(3_000)).encode()[:250_000].decode(errors="ignore")
    turn = [{"role": role, "content": content} for role, content in source.said(2)]

    def stream_response() -> None:
        api.stream("/v1/responses", {"user": USER, "input": next(questions)}, "response.completed")

    def ask_to_forget() -> None:
        asking = [{"role": "user", "content": f"Please forget that {next(facts)}"}]
        until_done(lambda: api.remember(USER, messages=asking, extract="never"))

    return {
        "Recall with a space": lambda: api.recall(USER, next(questions), spaces=[SPACE]),
        "Recall for an agent": lambda: api.recall(USER, next(questions), agent_id="agent-1"),
        "Recall in a conversation": lambda: api.recall(USER, next(questions), session_id="s0"),
        "Recall, a query of 250 KB": lambda: api.recall(USER, next(questions) + long_text),
        "Chat endpoint, streamed": lambda: api.stream("/v1/chat/completions", chat(USER, next(questions)), "[DONE]"),
        "Responses endpoint, streamed": stream_response,
        "Answer in an old conversation": lambda: api.answer(USER, next(questions), session_id="s0"),
        "Remember a turn, and extract": lambda: api.remember(USER, messages=turn, session_id="s0", extract="now"),
        "Remember a message of 250 KB": lambda: api.remember(
            "ben", messages=[{"role": "user", "content": long_text}], extract="never"
        ),
        "Remember a key's new value": lambda: api.remember(USER, {"content": next(facts), "key": "home.city"}),
        "Remember 1,000 more facts": lambda: api.remember(USER, islice(facts, MAX_ITEMS)),
        "Ask to forget": ask_to_forget,
    }


def exports_of_other_tools(records: list[Record]) -> dict[str, list[Record]]:
    messages = (record for record in records if record["type"] == "message")
    chats = {name: list(said) for name, said in groupby(messages, itemgetter("session_id"))}

    def nodes(said: list[Record]) -> Iterator[tuple[str, Record]]:
        for parent, message in zip([{"id": None}, *said], said, strict=False):
            words = {"author": {"role": message["role"]}, "content": {"parts": [message["content"]]}}
            yield message["id"], {"parent": parent["id"], "message": words}

    return {
        "ChatGPT": [{"id": name, "mapping": dict(nodes(said))} for name, said in chats.items()],
        "Claude": [
            {
                "uuid": name,
                "chat_messages": [{"uuid": m["id"], "sender": m["role"], "text": m["content"]} for m in said],
            }
            for name, said in chats.items()
        ],
        "Mem0": [{"memory": record["content"]} for record in records if record["type"] == "memory"],
    }


def run_schedule(api: Lambdas, **event: object) -> None:
    report: dict[str, Any] = api.invoke("expire", event)["result"]
    if not report["complete"]:
        raise click.ClickException(f"it ran out of time: {report}")


def measure_requests(meter: Meter, source: Source, records: list[Record], size: int) -> None:
    api = meter.api
    api.health()
    meter.once("Import the user", partial(load, api, records, USER))
    if isinstance(meter.costs["Import the user"], str):
        return
    load(api, records[:: len(records) // 1_000 + 1], None, SPACE)
    meter.once("Embed the user", api.drain)
    execute("VACUUM ANALYZE")
    for work, action in (features(api, USER, size, "more", source) | larger_requests(api, source)).items():
        meter.repeatedly(work, action)
    meter.repeatedly("The schedule, with little to do", partial(run_schedule, api))

    meter.once("Forget a key", lambda: api.forget(USER, keys=["home.city"]))
    meter.once("Forget a conversation", lambda: api.forget(USER, session_id="s0"))
    execute("DELETE FROM tombstones")  # as after a restore, the database no longer knows of those forgets
    meter.once("Replay the forgets", partial(run_schedule, api, replay_erasures=True))
    # After the replay, which would seek each of its sentences in text that no restore has brought back.
    doomed = [memory["id"] for memory in islice(api.memories(USER), MAX_ITEMS)]
    meter.once("Forget 1,000 memories", partial(until_done, lambda: api.forget(USER, ids=doomed)))
    execute("UPDATE memories SET expires_at = now() WHERE expires_at IS NOT NULL")
    meter.repeatedly("Recall, once the TTLs are over", lambda: api.recall(USER, next(source.questions)))
    meter.once("Expire what has a TTL", partial(run_schedule, api))
    meter.once("Erase the user", lambda: api.forget(USER, all=True))


def measure_bulk(meter: Meter, source: Source, records: list[Record], size: int, folder: Path) -> None:
    api = meter.api
    for tool, items in exports_of_other_tools(records).items():
        file = folder / f"{tool}.json"
        file.write_text(json.dumps(items))
        meter.once(f"Command: import from {tool}", partial(api.command, "import", file, "--user", tool, "--no-extract"))
    meter.once("Command: export", partial(api.command, "export", "--user", "Claude", "-o", folder / "own.json"))
    meter.once("Command: import that", partial(api.command, "import", folder / "own.json", "--user", USER))
    api.drop_background_work()
    entries = list(islice(products(), min(size, MAX_CATALOG_ENTRIES)))
    meter.once("Publish a catalog", partial(api.publish, entries))
    meter.once("Embed the catalog", api.drain)
    meter.repeatedly("Recall with the catalog", lambda: api.recall(SPACE, next(source.questions)))
    meter.repeatedly("Search the catalog", lambda: next(api.entries("lamp"), None))


def row(work: str, cost: Cost | str, at_a_tenth: Cost | str | None) -> Row:
    if isinstance(cost, str):
        return {"Work": work, "Failed": cost}
    if not cost.peaks:
        return {"Work": work, "Failed": "there was nothing to do"}
    function = max(cost.peaks, key=cost.peaks.__getitem__)
    return {
        "Work": work,
        "ms": cost.ms,
        "Python's CPU, ms": cost.python_ms,
        "Postgres's CPU, ms": cost.postgres_ms,
        "Growth": cost.cpu_ms / at_a_tenth.cpu_ms if isinstance(at_a_tenth, Cost) else None,
        "Peak, MB": cost.peaks[function],
        "Cap, MB": limits_of(function)[0],
    }


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(1_000, 90_000), default=50_000, show_default=True, help="Of each kind.")
@click.option("--shape", type=click.Choice(list(SHAPES)), default="usual", show_default=True)
@click.option("--text", "cases", type=click.Path(exists=True, path_type=Path), help="Take the words from a case file.")
@click.option("--bulk", is_flag=True, help="Run the importers and the catalog, in place of the requests.")
@click.option("--only", default="", metavar="PATTERN", help="Of the work that is repeated, run only what matches.")
@json_option
def main(size: int, shape: str, cases: Path | None, bulk: bool, only: str, json_file: Path | None) -> None:
    def costs_at(size: int) -> dict[str, Cost | str]:
        source = from_cases(cases) if cases else made_up(shape)
        records = SHAPES[shape](source, size)
        with stack() as folder:
            with handlers():  # migrates
                os.environ["FAST_MEMORY_ERASURE_LOG_DIR"] = str(folder / "erasures")
            knowledge = {} if bulk else {"FAST_MEMORY_KNOWLEDGE_DIR": str(ROOT / "knowledge/examples/shop")}
            with changed(knowledge), lambdas() as api:
                meter = Meter(api, only)
                if bulk:
                    measure_bulk(meter, source, records, size, folder)
                else:
                    measure_requests(meter, source, records, size)
        return meter.costs

    at_a_tenth = costs_at(size // 10)
    rows = [row(work, cost, at_a_tenth.get(work)) for work, cost in costs_at(size).items()]
    publish({f"{size:,} memories and messages: {shape}": rows}, json_file)


if __name__ == "__main__":
    main()
