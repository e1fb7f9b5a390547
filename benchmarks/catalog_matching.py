"""How often a question gets the catalog entries that it needs, and no others. FILES are like data/catalogs/*.yaml."""

from collections import Counter
from pathlib import Path
from typing import Any
from uuid import uuid4

import click
import yaml

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from fast_memory_cli.local.environment import changed


def found_for(api: Handlers, turns: list[str]) -> set[str]:
    user_id = uuid4().hex
    if earlier := [{"role": "user", "content": text} for text in turns[:-1]]:
        api.remember(user_id, messages=earlier, session_id="s", extract="never")
    return {entry["key"] for entry in api.recall(user_id, turns[-1], session_id="s")["knowledge"]}


def score(api: Handlers, questions: list[Any], misses: list[str]) -> Counter[str]:
    counts = Counter[str]()
    for asked, needed, *fair in questions:
        found = found_for(api, [asked] if isinstance(asked, str) else asked)
        wrong, missing = found.difference(needed, *fair), set(needed) - found
        counts.update(asked=1, found=len(found), wrong=len(wrong), needed=len(needed), missing=len(missing))
        counts["right"] += not (wrong or missing)
        if wrong or missing:
            misses.append(f"{asked}: wrong {sorted(wrong)}, missing {sorted(missing)}")
    return counts


def as_row(kind: str, counts: Counter[str]) -> Row:
    return {
        "Kind": kind,
        "Questions": counts["asked"],
        "Wholly right": counts["right"],
        "Precision": 1 - counts["wrong"] / counts["found"] if counts["needed"] and counts["found"] else None,
        "Recall": 1 - counts["missing"] / counts["needed"] if counts["needed"] else None,
    }


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--misses", "show_misses", is_flag=True, help="List the questions that went wrong.")
@json_option
def main(files: list[Path], show_misses: bool, json_file: Path | None) -> None:
    tables = {}
    for model in ("none", "local"):
        with stack(), changed({"FAST_MEMORY_EMBEDDING_MODEL": model}), handlers() as api:
            for file in files:
                given, misses = yaml.safe_load(file.read_text("utf-8")), list[str]()
                api.publish(given["entries"])
                api.drain()
                counts = {kind: score(api, questions, misses) for kind, questions in given["questions"].items()}
                counts["all"] = sum(counts.values(), Counter())
                tables[f"{file.stem}, embeddings: {model}"] = [as_row(*each) for each in counts.items()]
                if show_misses:
                    click.echo("\n".join([f"{file.stem}, {model}", *misses]), err=True)
    publish(tables, json_file)


if __name__ == "__main__":
    main()
