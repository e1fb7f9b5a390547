"""Breaks each part of a real `fast-memory serve` under load, then checks every write that it acknowledged.

Clients write to users and spaces, ask, forget, and stream on both OpenAI routes. They do what the docs ask: they repeat
a failed request with its Idempotency-Key. Nothing else helps the service, except that it is started again after a kill,
as Lambda would do.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import click

from benchmarks.faults.audit import audit, drain
from benchmarks.faults.caller import Caller
from benchmarks.faults.clients import BROKEN_CHAIN, CAME_BACK, CUT_SHORT, NOT_NAMED, STALE, Clients
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.rig import GATEWAY_SECONDS, Rig
from benchmarks.harness.report import json_option, publish, verdict

_NEVER_SEEN = (CUT_SHORT, BROKEN_CHAIN, STALE, NOT_NAMED, CAME_BACK, "replies: 500", "streams: internal")


@contextmanager
def running(clients: Clients, ledger: Ledger) -> Iterator[Callable[[int], None]]:
    """Yields a function that waits for so many more acknowledged writes."""
    loops = clients.all()
    with ThreadPoolExecutor(len(loops)) as pool:
        futures = [pool.submit(loop) for loop in loops]

        def wait_for(writes: int) -> None:
            goal = len(ledger.written) + writes
            while len(ledger.written) < goal:
                for future in futures:
                    if future.done():
                        future.result()
                time.sleep(0.05)

        try:
            yield wait_for
        finally:
            clients.stopping.set()
    for future in futures:
        future.result()


@click.command(help=__doc__)
@click.option("--writes", type=click.IntRange(min=1), default=10_000, show_default=True, help="At least this many.")
@json_option
def main(writes: int, json_file: Path | None) -> None:
    with ExitStack() as exits:
        rig, ledger = Rig(exits), Ledger()
        caller, faults, injected = Caller(rig.port, rig.key, ledger), rig.faults(), Counter[str]()
        with running(Clients(caller, ledger), ledger) as wait_for:
            for name in cycle(faults):
                wait_for(max(50, writes // (4 * len(faults))))
                if len(ledger.written) >= writes and len(injected) == len(faults):
                    break
                click.echo(f"{len(ledger.written):>7,} writes: {name}", err=True)
                faults[name]()
                injected[name] += 1
        seconds_to_drain = drain(caller)
        problems = audit(caller, ledger) | {what: ledger.seen[what] for what in _NEVER_SEEN}
    problems[f"a reply took over {GATEWAY_SECONDS} s"] = int(ledger.slowest > GATEWAY_SECONDS)
    counts = {
        "acknowledged writes": len(ledger.written),
        "of those, to a space": sum(item.owner.field == "space_id" for item in ledger.written),
        "streamed turns": len(ledger.streamed),
        "of those, with no forget of the user's meanwhile": sum(not turn.met_a_forget for turn in ledger.streamed),
        **{what: number for what, number in sorted(ledger.seen.items()) if what not in problems},
        "slowest reply that was not streamed, s": ledger.slowest,
        "backlog drained in, s": seconds_to_drain,
    }
    tables = {
        "Faults": [{"Fault": name, "Times": times} for name, times in injected.items()],
        "Load": [{"What": name, "Count": number} for name, number in counts.items()],
        "Must be zero": [{"What": name, "Count": n, "Verdict": verdict(n == 0)} for name, n in problems.items()],
    }
    publish(tables, json_file)
    raise SystemExit(any(problems.values()))


if __name__ == "__main__":
    main()
