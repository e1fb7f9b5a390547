"""Has a model judge whether a context of 500 tokens is enough for each question's reference answer.

Its verdicts are played back from FOLDER, where the prompts that lack one are written: see harness/recording.py.
"""

from collections import defaultdict
from pathlib import Path

import click

from benchmarks.harness.handlers import handlers
from benchmarks.harness.recording import Round
from benchmarks.harness.report import Row, json_option, publish
from benchmarks.harness.stack import stack
from fast_memory_cli.evaluation.cases import read_cases
from fast_memory_cli.evaluation.runner import store
from fast_memory_cli.local.environment import changed

PROMPT = """=== system
An assistant must reply to a user's question, and knows nothing of their earlier conversations but the context. Judge
whether the context is enough for a reply that meets the reference. It is if it holds every fact, preference or
instruction of the user's that the reference rests on. The assistant can count, work out dates and use general
knowledge. Where the reference is a later value or a contradiction, the context must show that.
Reply with JSON only: {{"enough": true}} or {{"enough": false}}.
=== user
Question: {question}
Reference: {answer}
Context:
{context}
"""


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--embedder", default="local", show_default=True, help="Or local-multilingual, or none.")
@json_option
def main(file: Path, folder: Path, embedder: str, json_file: Path | None) -> None:
    judge = Round(folder)
    verdicts: dict[str, list[bool]] = defaultdict(list)
    with stack(), changed({"FAST_MEMORY_EMBEDDING_MODEL": embedder}), handlers() as api:
        for number, case in enumerate(read_cases(file, for_answers=True)):
            store(api, case.user_id, case)
            api.drain()
            for ask in (ask for ask in case.questions if ask.answer is not None):
                context = api.recall(case.user_id, ask.question, at=ask.asked_at, budget_tokens=500)["context"]
                prompt = PROMPT.format(question=ask.question, answer=ask.answer, context=context)
                if verdict := judge.reply(prompt, prompt):
                    half = "Users 2, 4 ..." if number % 2 else "Users 1, 3 ..."
                    for group in ("All", half, ask.type or "untyped"):
                        verdicts[group].append(verdict["enough"] is True)
    judge.report_missing()
    rows: list[Row] = [
        {"Questions": group, "Judged": len(found), "Enough": sum(found), "Share": sum(found) / len(found)}
        for group, found in sorted(verdicts.items())
    ]
    publish({"Contexts of 500 tokens": rows}, json_file)


if __name__ == "__main__":
    main()
