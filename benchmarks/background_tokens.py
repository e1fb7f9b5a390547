"""Counts the tokens that background model calls send for each user turn, as FILE's chats arrive turn by turn."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import Json, model_stub, wants_extraction
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory.limits import count_tokens
from fast_memory.service import service
from fast_memory_cli.evaluation.cases import Case, Session, read_cases
from fast_memory_cli.local.environment import changed

_USER_LINE = re.compile(r"^user(?: \(.*?\))?: (.*)$", re.MULTILINE)
_ABOUT_ONESELF = re.compile(r"\b(?:I|[Mm]y)\b(?:[' ,]+\w+){5,14}")


class TalkativeModel:
    """Finds a fact in each user message that says something about its speaker, and fills each summary's budget."""

    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        self.sent: Counter[str] = Counter()
        self.received: Counter[str] = Counter()

    def reply(self, request: Json) -> str:
        data = request["messages"][-1]["content"]
        if wants_extraction(request):
            quotes = [match[0] for line in _USER_LINE.findall(data) if (match := _ABOUT_ONESELF.search(line))]
            work, reply = "Extraction", _extraction(request["response_format"]["json_schema"]["schema"], quotes)
        else:
            filler = " ".join(re.findall(r"[A-Za-z]+", data))
            work, reply = "Summaries", "".join(islice(cycle(filler), 4 * service().profile.budgets.summary))
        self.calls[work] += 1
        self.sent[work] += tokens_in(request)
        self.received[work] += count_tokens(reply)
        return reply


def tokens_in(request: Json) -> int:
    schemas = [json.dumps(request[part]) for part in ("response_format", "tools") if part in request]
    texts = [message["content"] for message in request["messages"]]
    return sum(map(count_tokens, schemas + texts))


def _extraction(schema: Json, quotes: list[str]) -> str:
    """With every field, as a strict schema makes a model write it."""
    fact = _blank(schema["properties"]["facts"]["items"])
    return json.dumps(_blank(schema) | {"facts": [fact | _fact(quote) for quote in quotes]})


def _blank(schema: Json) -> Any:
    if schema["type"] == "object":
        return {name: _blank(part) for name, part in schema["properties"].items()}
    if "enum" in schema:
        return schema["enum"][0]
    return {"array": [], "number": 0.9, "boolean": False}.get(str(schema["type"]))


def _fact(quote: str) -> Json:
    topic, detail = sorted(re.findall(r"\w+", quote.lower()), key=len)[-2:]
    return {"quote": quote, "content": f"Said: {quote}", "key": f"{topic}.{detail}", "value": detail, "importance": 0.6}


def turns(session: Session, alternate: bool) -> Iterator[list[dict[str, Any]]]:
    """Each user message, with the replies to it."""
    turn: list[dict[str, Any]] = []
    for number, message in enumerate(session.messages):
        fields = message.model_dump(mode="json", exclude_unset=True)
        fields |= {"role": ("user", "assistant")[number % 2]} if alternate else {}
        if turn and fields["role"] == "user":
            yield turn
            turn = []
        turn.append(fields)
    yield turn


def chat(api: Handlers, case: Case, alternate: bool) -> int:
    """Returns the number of user turns."""
    count = 0
    for session in case.sessions:
        for turn in turns(session, alternate):
            api.remember(case.user_id, messages=turn, session_id=session.session_id)
            api.drain()
            count += any(message["role"] == "user" for message in turn)
        api.remember(case.user_id, session_id=session.session_id, end_session=True)
        api.drain()
    return count


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--users", type=click.IntRange(1), default=5, show_default=True, help="How many of FILE's users.")
@click.option("--alternate", is_flag=True, help="Make every second message the assistant's, for chats of two people.")
@json_option
def main(file: Path, users: int, alternate: bool, json_file: Path | None) -> None:
    cases, model = read_cases(file)[:users], TalkativeModel()
    with stack(), model_stub(model.reply) as url, changed({MODEL: url}), handlers() as api:
        user_turns = sum(chat(api, case, alternate) for case in cases)
        stats = [api.stats(case.user_id) for case in cases]
    facts = sum(held["memories"] for held in stats)
    if not facts or any(held["pending"] or held["failed"] for held in stats):
        raise click.ClickException(f"the chats were not all extracted, so the count would be too low: {stats}")

    def row(title: str, works: list[str]) -> Row:
        calls, sent, received = (sum(count[w] for w in works) for count in (model.calls, model.sent, model.received))
        return {"Work": title, "Calls": calls, "Sent": sent / user_turns, "Received": received / user_turns}

    rows = [*(row(work, [work]) for work in sorted(model.calls)), row("All", list(model.calls))]
    publish({f"Tokens for each of {user_turns:,} user turns of {file.name} ({facts:,} facts kept)": rows}, json_file)


if __name__ == "__main__":
    main()
