"""How often keywords find another form of a word, and how often a word that only looks like it.

One user holds every language's words, each as a message. A word is asked for alone, and within a question.
"""

from collections import Counter
from pathlib import Path

import click
import yaml

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.stack import database_option, stack
from fast_memory_cli.local.environment import changed

USER = "polyglot"
KINDS = ("forms", "others")


def pairs(listed: str, tuning: bool) -> list[list[str]]:
    return [pair.split("/") for index, pair in enumerate(listed.split()) if (index % 3 == 0) == tuning]


def finds(api: Handlers, query: str, stored: str) -> bool:
    return any(item["content"] == stored for item in api.recall(USER, query)["items"])


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="Score the pairs that are not held out, and list the mistakes.")
@database_option
def main(tuning: bool, database_url: str | None) -> None:
    languages = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    cases = [
        (name, kind, asked, stored)
        for name, language in languages.items()
        for kind in KINDS
        for asked, stored in pairs(language[kind], tuning)
    ]
    counts: Counter[tuple[str, str, str]] = Counter()
    with stack(database_url), changed({"FAST_MEMORY_EMBEDDING_MODEL": "none"}), handlers() as api:
        for session, stored in enumerate(sorted({stored for *_, stored in cases})):
            api.remember(USER, messages=[{"role": "user", "content": stored}], session_id=str(session), extract="never")
        for name, kind, asked, stored in cases:
            for way, query in (("alone", asked), ("question", languages[name]["question"].format(asked))):
                found = finds(api, query, stored)
                for row in (name, "All"):
                    counts[row, kind, way] += found
                    counts[row, kind, "asked"] += way == "alone"
                if tuning and found != (kind == "forms"):
                    click.echo(f"{name}: {query} {'found' if found else 'missed'} {stored}", err=True)

    click.echo("| Language | Forms | Found alone | In a question | Look-alikes | Found alone | In a question |")
    click.echo("|---" * 7 + "|")
    for row in (*languages, "All"):
        cells = (str(counts[row, kind, way]) for kind in KINDS for way in ("asked", "alone", "question"))
        click.echo(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
