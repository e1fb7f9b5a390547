"""Measures extraction on model-written life stories, by replaying a capable model's replies to the real prompts."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click
import time_machine
from pydantic_core import from_json

from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.model_stub import model_stub
from benchmarks.harness.recording import Recording
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from benchmarks.harness.wiretap import MODEL
from fast_memory.mentions.view import View
from fast_memory.records.rows import Message
from fast_memory.records.times import utc_now
from fast_memory.text.sentences import overlaps
from fast_memory_cli.local import gateway
from fast_memory_cli.local.environment import changed

STORIES = Path(__file__).parent / "data" / "stories"
Story = dict[str, Any]


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    complete: dict[tuple[str, bool], list[bool]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)


def live(api: Handlers, story: Story, user_id: str, recording: Recording | None) -> list[Any] | None:
    """Has each conversation at its own time. Returns the outcomes, or None if a reply is missing."""
    results = []
    for session in story["sessions"]:
        ended = datetime.fromisoformat(session["messages"][-1]["created_at"])
        with time_machine.travel(ended + timedelta(minutes=1)):
            gateway.function("expire").handler({}, None)
            api.woken.clear()
            reply = api.remember(user_id, **session, extract="now" if recording else "never")
            if recording and recording.missing:
                return None
            results += reply["results"]
            api.drain()
    return results


def ask(api: Handlers, story: Story, user_id: str, tally: Tally, *, extracted: bool) -> None:
    for question in story["questions"]:
        context = api.recall(user_id, question["question"], budget_tokens=500)["context"].casefold()
        lacking = [group for group in question["needs"] if not any(words.casefold() in context for words in group)]
        tally.complete[question["type"], extracted].append(not lacking)
        if lacking and extracted:
            tally.notes.append(f"{user_id}: {question['question']} lacks {lacking}")


def check_marks(api: Handlers, story: Story, tally: Tally) -> None:
    for record in api.export(story["user_id"]):
        if record["type"] != "message":
            continue
        message = Message.model_validate(record)
        untrue = [label["text"] for label in story["no_longer_true"] if label["id"] == message.id]
        labelled = [(message.content.index(text), message.content.index(text) + len(text)) for text in untrue]
        marked = View.of(message, utc_now()).outdated
        tally.counts.update(untrue=len(labelled), marked=len(marked))
        tally.counts["caught"] += sum(any(overlaps(label, span) for span in marked) for label in labelled)
        for start, end in marked:
            if not any(overlaps(label, (start, end)) for label in labelled):
                clause = f"{message.id}: {message.content[start:end]}"
                verdict = labels_of(story).get(clause, "holds")
                tally.counts.update({"off the list": 1, "wrongly marked": verdict == "holds"})
                tally.notes.append(f"{story['user_id']}: marked, and {verdict}: {clause}")


def labels_of(story: Story) -> dict[str, str]:
    """A second model's verdicts on the facts that these replies lead to, and on marks that the story does not list."""
    file = STORIES / "labels" / f"{story['user_id']}.json"
    return dict(from_json(file.read_bytes())) if file.exists() else {}


def check_facts(api: Handlers, story: Story, results: list[Any], tally: Tally) -> None:
    labels = labels_of(story)
    active = [memory["content"] for memory in api.memories(story["user_id"])]
    rejected = [result for result in results if result["outcome"] == "rejected"]
    tally.counts.update(facts=len(active), proposed=len(results), rejected=len(rejected))
    tally.counts.update(labels.get(content, "unlabelled") for content in active)
    tally.notes += [
        f"{story['user_id']}: {labels.get(fact, 'unlabelled')}: {fact}"
        for fact in active
        if labels.get(fact) in (None, "stale")
    ]
    tally.notes += [f"{story['user_id']}: rejected, {one['reason']}: {one.get('proposed')}" for one in rejected]


def tables(tallies: dict[str, Tally]) -> dict[str, list[Row]]:
    truth: list[Row] = [
        {
            "Stories": name,
            "Active facts": tally.counts["facts"],
            "Stale": tally.counts["stale"],
            "Unlabelled": tally.counts["unlabelled"],
            "Proposed": tally.counts["proposed"],
            "Rejected": tally.counts["rejected"],
            "Marked outdated": tally.counts["marked"],
            "Not on the story's list": tally.counts["off the list"],
            "Judged still true": tally.counts["wrongly marked"],
            "No longer true": tally.counts["untrue"],
            "Of those, marked": tally.counts["caught"],
        }
        for name, tally in tallies.items()
    ]
    complete: list[Row] = []
    for name, tally in tallies.items():
        kinds = sorted({kind for kind, _ in tally.complete})
        for title, group in [*((kind, [kind]) for kind in kinds), ("all", kinds)]:
            without, with_it = ([met for kind in group for met in tally.complete[kind, used]] for used in (False, True))
            counts = {"Questions": len(with_it), "Without extraction": sum(without), "With": sum(with_it)}
            complete.append({"Stories": name, "Kind": title, **counts})
    return {"What is true": truth, "Contexts of 500 tokens that are complete": complete}


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--embedder", default="local-multilingual", show_default=True, help="Or local, or none.")
@click.option("--record", type=click.Path(file_okay=False, path_type=Path), help="Exchange prompts and replies here.")
@click.option("--notes", is_flag=True, help="Also list each miss.")
@json_option
def main(names: list[str], embedder: str, record: Path | None, notes: bool, json_file: Path | None) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    with stack(), changed({"FAST_MEMORY_EMBEDDING_MODEL": embedder}):
        for file in sorted(STORIES.glob("*.json")):
            if names and file.stem not in names:
                continue
            story, recording = from_json(file.read_bytes()), Recording(STORIES / "replies" / file.name, record)
            with model_stub(recording.reply) as url, changed({MODEL: url}), handlers() as api:
                results = live(api, story, story["user_id"], recording)
                if results is not None and not record:
                    tally = tallies["Held out" if story["held_out"] else "Tuned on"]
                    live(api, story, "unextracted", None)
                    with time_machine.travel(datetime.fromisoformat(story["asked_at"])):
                        ask(api, story, "unextracted", tally, extracted=False)
                        ask(api, story, story["user_id"], tally, extracted=True)
                        check_marks(api, story, tally)
                        check_facts(api, story, results, tally)
                for user_id in (story["user_id"], "unextracted"):
                    api.forget(user_id, all=True)
    publish(tables(tallies), json_file)
    for tally in tallies.values() if notes else ():
        click.echo("\n".join(tally.notes))


if __name__ == "__main__":
    main()
