"""Times a forget as the user and the conversation grow, and a message's write beside facts that will expire."""

import json
import random
import re
import string
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import text
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import Json, model_stub, wants_extraction
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import execute, stack
from benchmarks.harness.wiretap import MODEL
from benchmarks.scaling import growth, handler_ms
from fast_memory.limits import MAX_ITEMS
from fast_memory.records.ids import digest
from fast_memory_cli.local.environment import changed

_CALLS = 21
_SMALL_USER = 1_000
_THINGS = ("locker", "ticket", "bicycle", "suitcase", "invoice", "parcel", "notebook")
_STATED = re.compile(r"My (\w+) (\d+) is marked (\w+)")


def extract(request: Json) -> str:
    if not wants_extraction(request):
        return "They listed their things."
    return json.dumps({"facts": _facts_in(request["messages"][-1]["content"].partition("<messages>")[2])})


def _facts_in(said: str) -> list[Json]:
    return [
        {"quote": m[0], "content": f"Their {m[1]} {m[2]} is marked {m[3]}", "key": f"thing.{m[2]}", "value": m[3]}
        for m in _STATED.finditer(said)
    ]


def stating(number: int) -> dict[str, str]:
    """A message with one fact, whose value no other has."""
    mark = "".join(random.Random(number).choices(string.ascii_lowercase, k=9)).title()
    return {"role": "user", "content": f"My {_THINGS[number % len(_THINGS)]} {number} is marked {mark}."}


def converse(api: Handlers, user: str, session: str, numbers: range) -> None:
    api.remember(user, messages=[stating(number) for number in numbers], session_id=session, end_session=True)
    api.drain()


def as_exported(number: int) -> Iterator[Json]:
    """What an extraction of that message leaves. Importing it is much quicker than extracting."""
    message, session, fact_id = stating(number), str(number // 100), digest(number)
    (fact,) = _facts_in(message["content"])
    source = {"session_id": session, "message_id": str(number), "quote": fact["quote"]}
    yield {"type": "memory", "id": fact_id, "source": "extracted", "sources": [source], **fact}
    tie = {"memory_id": fact_id, "kind": "source", "starts": 0, "ends": len(message["content"])}
    yield {"type": "message", "session_id": session, "id": str(number), "extraction": "done", "ties": [tie], **message}


def forget(api: Handlers, user: str, expected: int, **target: Any) -> None:
    forgotten = api.forget(user, **target)["forgotten"]
    if forgotten["memories"] != expected or forgotten["messages"] != expected:
        raise click.ClickException(f"{target} took {forgotten}, not {expected} of each")


def by_key(api: Handlers, memories: int) -> Iterator[Row]:
    users = {f"holder-{size}": size for size in (_SMALL_USER, memories)}
    for user, size in users.items():
        records = [record for number in range(size) for record in as_exported(number)]
        for start in range(0, len(records), MAX_ITEMS):
            api.import_records(user, records[start : start + MAX_ITEMS])
    execute("VACUUM ANALYZE", "CHECKPOINT")

    def forget_key(user: str, expected: int, key: str) -> None:
        forget(api, user, expected, keys=[key])

    for title, prefix, expected in (("one key", "thing", 1), ("an unknown key", "nothing", 0)):
        keys = [f"{prefix}.{37 * call}" for call in range(_CALLS)]
        times = [handler_ms(api, partial(forget_key, user, expected), keys) for user in users]
        yield growth(f"Forget {title}, for a user of 1,000 and of {memories:,} extracted memories", times, limit=3)


def by_conversation(api: Handlers) -> Row:
    def time_of(size: int) -> float:
        user, sessions = f"talker-{size}", ["0", "1", "2"]
        for number, session in enumerate(sessions):
            converse(api, user, session, range(number * size, (number + 1) * size))
        return handler_ms(api, lambda session: forget(api, user, size, session_id=session), sessions)

    return growth("Forget a conversation of 100 and of 1,000 messages", [time_of(100), time_of(1_000)], limit=12)


def beside_expiring_facts(api: Handlers) -> Row:
    def time_of(user: str, ttl_seconds: int | None) -> float:
        api.load(user, [{"content": fact, "ttl_seconds": ttl_seconds} for fact in text.take(text.facts(), 3_000)])
        roles = cycle(("user", "assistant"))
        said = [message["content"] for message in text.messages(10 * _CALLS)]
        return handler_ms(
            api, lambda words: api.remember(user, messages=[{"role": next(roles), "content": words}]), said
        )

    times = [time_of("lasting", None), time_of("expiring", 86_400)]
    return growth("Store a message beside 3,000 lasting facts, and 3,000 with a TTL", times, limit=2)


@click.command(help=__doc__)
@click.option("--memories", type=click.IntRange(2_000), default=100_000, show_default=True, help="The large user.")
@json_option
def main(memories: int, json_file: Path | None) -> None:
    settings = {"FAST_MEMORY_EMBEDDING_MODEL": "none"}
    with stack(), model_stub(extract) as url, changed(settings | {MODEL: url}), handlers() as api:
        rows = [*by_key(api, memories), by_conversation(api), beside_expiring_facts(api)]
    publish({"The cost of a forget": rows}, json_file)


if __name__ == "__main__":
    main()
