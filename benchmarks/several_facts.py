"""Measures what extraction and deep recall each add on questions that need several facts, at 500 tokens.

A model's replies are played back from FOLDER, where the prompts that lack one are written: see harness/recording.py.
A fact counts for the messages that it was drawn from.
"""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import click

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import Json, model_stub
from benchmarks.harness.recording import Recording, Round, as_text
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory_cli.evaluation.cases import Ask, Case, read_cases
from fast_memory_cli.evaluation.runner import sources_of_facts, store
from fast_memory_cli.evaluation.scoring import DEFAULT_BUDGET, score
from fast_memory_cli.local.environment import changed

_OUTPUT_TOKENS = "8000"  # room for the facts of a whole batch of messages


class Model:
    """Plays one user's extractions and searches."""

    def __init__(self, folder: Path, user_id: str) -> None:
        self.extractions = Recording(folder / f"{user_id}.json", folder)
        self.searches: Round | None = None
        self.question = ""

    def reply(self, request: Json) -> str:
        if self.searches and request.get("response_format", {}).get("json_schema", {}).get("name") == "searches":
            # By the question alone, so that a recording outlasts a change in what the first search finds.
            return json.dumps(self.searches.reply(self.question, as_text(request)) or {"searches": []})
        return self.extractions.reply(request)


def extract(api: Handlers, user_id: str, case: Case, model: Model) -> bool:
    """False if a reply is missing."""
    for session in case.sessions:
        messages = [message.model_dump(mode="json", exclude_unset=True) for message in session.messages]
        api.remember(user_id, messages=messages, session_id=session.session_id, extract="now")
        if model.extractions.missing:
            return False
        api.drain()
    return True


def ask(api: Handlers, user_id: str, case: Case, asks: list[Ask], model: Model) -> list[float]:
    """Deeply, if the model has searches to play."""
    sources, found = dict(sources_of_facts(api, user_id)), []
    for one in asks:
        model.question = one.question
        reply = api.recall(user_id, one.question, at=one.asked_at, effort="deep" if model.searches else "fast")
        found.append(score(case, one, {DEFAULT_BUDGET: reply}, 0, sources).recall[DEFAULT_BUDGET])
    return found


def measure(api: Handlers, case: Case, asks: list[Ask], model: Model, folder: Path) -> dict[str, list[float]]:
    """Each question's recall, for the set-ups whose replies are all there."""
    store(api, "messages", case)
    api.drain()
    set_ups = {"messages": ("Messages", "Deep")}
    if extract(api, "facts", case, model):
        set_ups["facts"] = ("Extraction", "Both")
    found = {}
    for user_id, (fast, deep) in set_ups.items():
        model.searches = None
        found[fast] = ask(api, user_id, case, asks, model)
        model.searches = Round(folder / f"{case.user_id}-{user_id}")
        deeply = ask(api, user_id, case, asks, model)
        model.searches.report_missing()
        if not model.searches.missing:
            found[deep] = deeply
    return found


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--user", "user_ids", multiple=True, required=True, help="A user of FILE. May be repeated.")
@click.option("--type", "kind", default="multi-hop", show_default=True, help="Of the questions.")
@click.option("--embedder", default="local", show_default=True, help="Or local-multilingual, or none.")
@click.option("--extract-only", is_flag=True, help="Take an extraction's reply and write the next prompt. Ask nothing.")
@json_option
def main(
    file: Path, folder: Path, user_ids: list[str], kind: str, embedder: str, extract_only: bool, json_file: Path | None
) -> None:
    cases = {case.user_id: case for case in read_cases(file)}
    if unknown := set(user_ids) - cases.keys():
        raise click.BadParameter(f"{file.name} has no user {min(unknown)}", param_hint="--user")
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    settings = {"FAST_MEMORY_EMBEDDING_MODEL": embedder, "FAST_MEMORY_MAX_OUTPUT_TOKENS": _OUTPUT_TOKENS}
    with stack(), changed(settings):
        for case in map(cases.__getitem__, user_ids):
            model, asks = Model(folder, case.user_id), [one for one in case.questions if one.type == kind]
            with model_stub(model.reply) as url, changed({MODEL: url}), handlers() as api:
                if extract_only:
                    extract(api, "facts", case, model)
                else:
                    for set_up, found in measure(api, case, asks, model, folder).items():
                        results[case.user_id][set_up] += found
                        results["All"][set_up] += found
                for user_id in ("messages", "facts"):
                    api.forget(user_id, all=True)
            if model.extractions.missing:
                click.echo(f"{folder / case.user_id}.prompt waits for a reply", err=True)
    rows = [_row(name, results[name]) for name in (*user_ids, "All") if name in results]
    publish({"Evidence found in 500 tokens": rows}, json_file)


def _row(name: str, found: dict[str, list[float]]) -> Row:
    count = len(found["Messages"])
    means = {set_up: fmean(shares) for set_up, shares in found.items() if len(shares) == count > 0}
    return {"User": name, "Questions": count, **means}


if __name__ == "__main__":
    main()
