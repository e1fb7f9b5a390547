"""Forgets one fact in each model-written case, and counts the sentences that went and those that stayed."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import model_stub
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory.text.phrases import BLANK
from fast_memory_cli.local.environment import changed

CASES = Path(__file__).parent / "data" / "forgets.jsonl"


def outcomes(api: Handlers, user_id: str, case: dict[str, Any]) -> list[tuple[str, str]]:
    """For each sentence, what became of it."""
    for number, conversation in enumerate(case["conversations"]):
        messages = [
            {
                "id": f"{number}.{place}",
                "role": said["role"],
                "content": _typed(said["sentences"]),
            }
            for place, said in enumerate(conversation)
        ]
        api.remember(user_id, messages=messages, session_id=str(number), extract="never" if number else "now")
    receipt = api.forget(user_id, keys=[case["fact"]["key"]], subject=case["fact"]["subject"])
    left = {message["id"] for message in receipt["left"]}
    stored = {message["id"]: message["content"] for message in api.messages(user_id)}

    found = []
    for number, conversation in enumerate(case["conversations"]):
        for place, said in enumerate(conversation):
            name = f"{number}.{place}"
            for label, sentence in said["sentences"]:
                text = f"{name} {said['role'][0]} {sentence}"
                if label == "stay":
                    found.append(("stayed" if sentence in stored[name] else "wrongly went", text))
                elif sentence not in stored[name] and not _shows_the_value(case, said, stored[name]):
                    found.append(("went", text))
                else:
                    found.append(("kept and listed" if name in left else "kept unlisted", text))
    return found


def _typed(sentences: list[list[str]]) -> str:
    """A sentence without a stop ends its line."""
    return "".join(text + ("\n" if text[-1].isalnum() else " ") for _, text in sentences).strip()


def _shows_the_value(case: dict[str, Any], said: dict[str, Any], stored: str) -> bool:
    """A sentence that is only partly blanked has gone if the value has."""
    for label, text in said["sentences"]:
        stored = stored.replace(text, BLANK) if label == "stay" else stored
    return str(case["fact"]["value"]).casefold() in stored.casefold()


@click.command(help=__doc__)
@click.argument("file", default=CASES, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--notes", is_flag=True, help="Also list each miss.")
@json_option
def main(file: Path, notes: bool, json_file: Path | None) -> None:
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    case = cases[0]
    extraction = model_stub(lambda _: json.dumps({"facts": [case["fact"]]}))
    with stack(), extraction as url, changed({MODEL: url, "FAST_MEMORY_EMBEDDING_MODEL": "none"}), handlers() as api:
        for number, case in enumerate(cases):
            for outcome, text in outcomes(api, f"user-{number}", case):
                for language in (case["language"], "All"):
                    counts[language][outcome] += 1
                if notes and outcome not in ("went", "stayed"):
                    click.echo(f"{number} {outcome}: {text} <- {case['fact']['content']}", err=True)
    columns = ("went", "kept and listed", "kept unlisted", "stayed", "wrongly went")
    rows: list[Row] = [
        {"Language": language, **{name.capitalize(): counts[language][name] for name in columns}}
        for language in sorted(counts, key=lambda name: (name == "All", name))
    ]
    publish({f"Sentences in {len(cases)} forgets": rows}, json_file)


if __name__ == "__main__":
    main()
