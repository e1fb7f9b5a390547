"""Runs cases through the API, under user ids that belong to this run alone and are erased at its end."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel
from rich.progress import Progress

from fast_memory.client import Client, ServiceError
from fast_memory.client.transport import in_batches
from fast_memory.errors import Unavailable
from fast_memory.limits import MAX_ITEMS
from fast_memory_cli.evaluation.answering import Judge
from fast_memory_cli.evaluation.cases import Ask, Case
from fast_memory_cli.evaluation.scoring import CUTS, DEFAULT_BUDGET, Score, Sources, score
from fast_memory_cli.evaluation.spending import Spending
from fast_memory_cli.terminal import note

_BATCH_BYTES = 500_000
_STALL_SECONDS = 600  # longer than the schedule's period, since the schedule picks up what the queue lost


@dataclass(frozen=True)
class Options:
    extract: bool = False
    answer: bool = False
    judge_model: str | None = None


class Run(NamedTuple):
    scores: list[Score]
    facts: int  # that were extracted
    failed_messages: int  # that extraction gave up on


def run_cases(client: Client, cases: Sequence[Case], progress: Progress, options: Options, spending: Spending) -> Run:
    """Every user is stored before any is asked, so that a leak between them would show."""
    with _scratch_users(client, len(cases) + 1) as (judges_id, *user_ids):
        judge = Judge(client, judges_id, options.judge_model, spending) if options.extract or options.answer else None
        users = list(zip(user_ids, cases, strict=True))
        storing = progress.add_task("Storing", total=sum(len(case.items) for case in cases))
        for user_id, case in users:
            store(client, user_id, case, extract=options.extract)
            progress.advance(storing, len(case.items))
        wait_until_settled(client, user_ids, progress)
        sources = {}
        if options.extract:
            sources = {id: names for user_id in user_ids for id, names in sources_of_facts(client, user_id)}

        scores = []
        asks = [(user_id, case, ask) for user_id, case in users for ask in case.questions]
        for user_id, case, ask in progress.track(asks, description="Asking"):
            scored = _ask(client, user_id, case, ask, sources)
            if judge and options.answer and ask.answer is not None:
                scored = replace(scored, verdict=judge.answer_and_grade(user_id, ask))
            scores.append(scored)
        return Run(scores, len(sources), sum(client.stats(user_id)["failed"] for user_id in user_ids))


def store(client: Client, user_id: str, case: Case, *, extract: bool = False) -> None:
    """The case's memories, then its messages, then its forget steps."""
    results = [
        result
        for batch in _batches(case.memories, leave_out={"id"})
        for result in client.remember(user_id, batch)["results"]
    ]
    for session in case.sessions:
        for batch in _batches(session.messages):
            client.remember(
                user_id, messages=batch, session_id=session.session_id, extract="later" if extract else "never"
            )
        if extract:
            client.remember(user_id, session_id=session.session_id, end_session=True)
    if extract and case.forget:  # a step may name an extracted key
        wait_until_settled(client, [user_id])
    stored = {memory.id: result["memory"] for memory, result in zip(case.memories, results, strict=True)}
    for step in case.forget:
        target = step.model_dump(exclude_defaults=True)
        if step.ids:  # a memory that was rejected has no id
            target["ids"] = [memory["id"] for name in step.ids if (memory := stored[name])]
        client.forget(user_id, **target)


def wait_until_settled(client: Client, user_ids: Sequence[str], progress: Progress | None = None) -> None:
    """Returns once no background work is pending for any of the users."""
    progress = progress or Progress(disable=True)
    pending = {user_id: client.stats(user_id)["pending"] for user_id in user_ids}
    total = least = sum(pending.values())
    task = progress.add_task("Background work", total=total, visible=total > 0)
    moved_at = time.monotonic()
    while least:
        time.sleep(0.05 * len(pending))  # twenty requests a second at most, to leave the service to its work
        pending = {user_id: left for user_id in pending if (left := client.stats(user_id)["pending"])}
        if (left := sum(pending.values())) < least:
            least, moved_at = left, time.monotonic()
            progress.update(task, completed=total - left)
        elif time.monotonic() - moved_at > _STALL_SECONDS:
            raise Unavailable(
                f"{left:,} items are still not embedded or extracted: check the service's models and queue"
            )


def sources_of_facts(client: Client, user_id: str) -> Iterator[tuple[str, set[str]]]:
    for record in client.export(user_id):
        if record["type"] == "memory" and record["sources"]:
            yield record["id"], {source["message_id"] for source in record["sources"]}


def _ask(client: Client, user_id: str, case: Case, ask: Ask, sources: Sources) -> Score:
    replies, seconds = {}, {}
    for cut, options in CUTS.items():
        start = time.perf_counter()
        replies[cut] = client.recall(user_id, ask.question, **(options | {"at": ask.asked_at}))
        seconds[cut] = time.perf_counter() - start
    return score(case, ask, replies, latency_ms=1_000 * seconds[DEFAULT_BUDGET], sources=sources)


def _batches(items: Sequence[BaseModel], leave_out: set[str] | None = None) -> Iterator[list[Any]]:
    fields = (item.model_dump(mode="json", exclude_unset=True, exclude=leave_out) for item in items)
    return in_batches(fields, MAX_ITEMS, _BATCH_BYTES)


@contextmanager
def _scratch_users(client: Client, count: int) -> Iterator[list[str]]:
    prefix = f"eval-{uuid4().hex}-"
    client.stats(prefix)  # a wrong address or key stops the run here, with nothing to clean up
    user_ids = [f"{prefix}{number}" for number in range(count)]
    try:
        yield user_ids
    finally:
        try:
            for user_id in user_ids:
                client.forget(user_id, all=True)
        except ServiceError as error:
            note(f"Users whose id starts with {prefix} may be left on the service: {error}")
