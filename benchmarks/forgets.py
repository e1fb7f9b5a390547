"""Forgets one fact in each model-written case, and counts the sentences that went and those that stayed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import click

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import Json, model_stub
from benchmarks.harness.recording import Round, as_text
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory.text.phrases import BLANK
from fast_memory_cli.local.environment import changed

DATA = Path(__file__).parent / "data" / "forgets"
Case = dict[str, Any]
_COLUMNS = ("went", "kept and listed", "kept unlisted", "stayed", "wrongly went")
_GIVEN, _EXTRACTED = "The case's fact alone", "A capable model's replies"


def converse(api: Handlers, user_id: str, case: Case, extractor: "Extractor") -> bool:
    """False if a reply is missing."""
    missing = extractor.replies.missing
    for number, conversation in enumerate(case["conversations"]):
        messages = [
            {"id": f"{number}.{place}", "role": said["role"], "content": _typed(said["sentences"])}
            for place, said in enumerate(conversation)
        ]
        extractor.conversations = case["conversations"][: number + 1]
        extract: Any = "never" if number and extractor.given else "now"
        api.remember(user_id, messages=messages, session_id=str(number), extract=extract)
        if extractor.replies.missing > missing:
            return False
    return True


def facts_to_forget(api: Handlers, user_id: str, case: Case) -> list[str]:
    """A model words a fact its own way, so it is known by its quote. Its later versions go with it."""
    wanted, value = case["fact"]["quote"], str(case["fact"]["value"])
    said = " ".join(_typed(message["sentences"]) for message in case["conversations"][0])
    memories = list(api.memories(user_id, status="all"))
    quoted = [(memory, quote) for memory in memories if (quote := memory["quote"]) and quote in said]
    found = [memory for memory, quote in quoted if quote in wanted or wanted in quote or value in quote]
    # "My father has Parkinson's" also says that there is a father, which is not what is forgotten.
    found = [memory for memory in found if memory["key"] != "relation"] or found
    slots = {(memory["key"], memory["subject"]) for memory in found if memory["key"]}
    return [memory["id"] for memory in memories if memory in found or (memory["key"], memory["subject"]) in slots]


def outcomes(api: Handlers, user_id: str, case: Case, ids: list[str]) -> Iterator[tuple[str, str]]:
    """For each sentence, what became of it."""
    left = {message["id"] for message in api.forget(user_id, ids=ids)["left"]}
    stored = {message["id"]: message["content"] for message in api.messages(user_id)}
    for number, conversation in enumerate(case["conversations"]):
        for place, said in enumerate(conversation):
            name = f"{number}.{place}"
            for label, sentence in said["sentences"]:
                text = f"{name} {said['role'][0]} {sentence}"
                if label == "stay":
                    yield "stayed" if sentence in stored[name] else "wrongly went", text
                elif sentence not in stored[name] and not _shows_the_value(case, said, stored[name]):
                    yield "went", text
                else:
                    yield "kept and listed" if name in left else "kept unlisted", text


class Extractor:
    def __init__(self, replies: Round) -> None:
        self.replies = replies
        self.conversations: list[Any] = []  # of one case, up to the one that is being extracted
        self.given: Json | None = None  # a fact to propose in the model's place

    def reply(self, request: Json) -> str:
        if self.given:
            return json.dumps({"facts": [self.given]})
        return json.dumps(self.replies.reply(self.conversations, as_text(request)) or {"facts": []})


def _typed(sentences: list[list[str]]) -> str:
    """A sentence without a stop ends its line."""
    return "".join(text + ("\n" if text[-1].isalnum() else " ") for _, text in sentences).strip()


def _shows_the_value(case: dict[str, Any], said: dict[str, Any], stored: str) -> bool:
    """A sentence that is only partly blanked has gone if the value has."""
    for label, text in said["sentences"]:
        stored = stored.replace(text, BLANK) if label == "stay" else stored
    return str(case["fact"]["value"]).casefold() in stored.casefold()


@click.command(help=__doc__)
@click.argument("folder", default=DATA, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--notes", is_flag=True, help="Also list each miss.")
@json_option
def main(folder: Path, notes: bool, json_file: Path | None) -> None:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    extractor = Extractor(Round(folder / "replies"))
    settings = {"FAST_MEMORY_EMBEDDING_MODEL": "none"}
    with stack(), model_stub(extractor.reply) as url, changed(settings | {MODEL: url}), handlers() as api:
        for number, (way, case) in enumerate(product((_GIVEN, _EXTRACTED), cases)):
            user_id = f"user-{number}"
            extractor.given = case["fact"] if way == _GIVEN else None
            if not converse(api, user_id, case, extractor) or not (ids := facts_to_forget(api, user_id, case)):
                continue
            for outcome, text in [("cases", ""), *outcomes(api, user_id, case, ids)]:
                for language in (case["language"], "All"):
                    counts[way, language][outcome] += 1
                if notes and outcome not in ("cases", "went", "stayed"):
                    click.echo(f"{number} {outcome}: {text} <- {case['fact']['content']}", err=True)
    extractor.replies.report_missing()
    rows: list[Row] = [
        {"Extraction": way, "Language": language}
        | {name.capitalize(): counts[way, language][name] for name in ("cases", *_COLUMNS)}
        for way, language in sorted(counts, key=lambda group: (group[0] != _GIVEN, group[1] == "All", group[1]))
    ]
    publish({f"Sentences in {len(cases)} forgets": rows}, json_file)


if __name__ == "__main__":
    main()
