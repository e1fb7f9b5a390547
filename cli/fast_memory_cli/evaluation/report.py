"""The figures of a run, overall and by question type."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypedDict

from rich import box
from rich.table import Table
from rich.text import Text

from fast_memory_cli.evaluation.runner import Run
from fast_memory_cli.evaluation.scoring import DEFAULT_BUDGET, TOP_10, Score, Summary, summarise
from fast_memory_cli.evaluation.spending import Spent, Work
from fast_memory_cli.terminal import counted, one_line

_WORK: dict[Work, str] = {"background": "Extraction and summaries", "answers": "Answers", "judge": "The judge"}


class Failure(TypedDict):
    user_id: str
    question: str
    type: str
    missed: list[str]
    false_retrievals: list[str]


class Answer(TypedDict):
    user_id: str
    question: str
    type: str
    expected: Any
    reply: str | None
    correct: bool | None
    reason: str


class Report(TypedDict):
    overall: Summary
    by_type: dict[str, Summary]
    degraded: list[str]
    failures: list[Failure]
    answers: list[Answer]
    extracted_facts: int
    failed_messages: int
    spent: dict[Work, Spent | None]  # None: it could not be counted


def build_report(run: Run, spent: dict[Work, Spent | None]) -> Report:
    scores, by_type = run.scores, defaultdict(list)
    for score in scores:
        by_type[score.type].append(score)
    return {
        "overall": summarise(scores),
        "by_type": {name: summarise(by_type[name]) for name in sorted(by_type)},
        "degraded": sorted({part for score in scores for part in score.degraded}),
        "failures": [_failure(score) for score in scores if score.missed or score.false_retrievals],
        "answers": [answer for score in scores if (answer := _answer(score))],
        "extracted_facts": run.facts,
        "failed_messages": run.failed_messages,
        "spent": spent,
    }


def shortfalls(report: Report, min_recall: float | None, max_false: int, min_accuracy: float | None) -> list[str]:
    """Why the run fails its gates; empty if it passes."""
    reasons = []
    recall = report["overall"]["recall"][TOP_10]
    if min_recall is not None and recall is None:
        reasons.append("--min-recall needs a question with evidence")
    if min_recall is not None and recall is not None and round(recall, 9) < min_recall:
        reasons.append(f"recall in the top 10 is {recall:.3f}, below --min-recall {min_recall}")
    accuracy = report["overall"]["accuracy"] or 0
    if min_accuracy is not None and round(accuracy, 9) < min_accuracy:
        reasons.append(f"accuracy is {accuracy:.3f}, below --min-accuracy {min_accuracy}")
    false_retrievals = report["overall"]["false_retrievals"]
    if false_retrievals > max_false:
        reasons.append(f"false retrievals: {false_retrievals}, above --max-false {max_false}")
        reasons += [
            f"  {failure['user_id']!r} asked {failure['question']!r} and got {text!r}"
            for failure in report["failures"]
            for text in failure["false_retrievals"]
        ]
    return reasons


def table(report: Report) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=0)
    grid.add_column("Type", overflow="fold")
    headings = ("Asked", "Recall\ntop 10", "500\ntokens", "2,000\ntokens", "Precision\ntop 10", "False", "Tokens")
    for heading in (*headings, "p50\nms", "p95\nms"):
        grid.add_column(heading, justify="right", no_wrap=True)
    for name, summary in report["by_type"].items():
        grid.add_row(Text(one_line(name)), *_cells(summary))
    grid.add_row("All", *_cells(report["overall"]), style="bold")
    return grid


def model_lines(report: Report) -> Iterator[str]:
    """What --extract and --answer add."""
    if "background" in report["spent"]:
        yield f"Extracted {counted(report['extracted_facts'], 'fact')}."
    if report["answers"]:
        yield f"Accuracy: {report['overall']['accuracy']:.3f} of {counted(len(report['answers']), 'answer')}"
        for name, summary in report["by_type"].items():
            if summary["accuracy"] is not None and len(report["by_type"]) > 1:
                yield f"  {one_line(name)}: {summary['accuracy']:.3f}"
    for work, spent in report["spent"].items():
        if spent is None:
            yield f"{_WORK[work]}: tokens are not counted with --url"
        else:
            cost = "" if spent["cost"] is None else f", cost {spent['cost']:.4f}"
            yield f"{_WORK[work]}: {spent['prompt_tokens']:,} tokens in, {spent['completion_tokens']:,} out{cost}"


def warnings(report: Report) -> Iterator[str]:
    if report["degraded"]:
        yield f"Some questions were answered without {' and '.join(report['degraded'])}, so recall may be lower."
    if report["failed_messages"]:
        yield f"Extraction failed for {counted(report['failed_messages'], 'message')}."
    if unjudged := [answer["reason"] for answer in report["answers"] if answer["correct"] is None]:
        yield f"Counted as wrong for want of a verdict: {len(unjudged):,}. The first: {one_line(unjudged[0])}"


def _cells(summary: Summary) -> list[str]:
    shares = [summary["recall"][cut] for cut in (TOP_10, DEFAULT_BUDGET, "tokens_2000")]
    return [
        str(summary["questions"]),
        *("-" if share is None else f"{share:.3f}" for share in (*shares, summary["precision"][TOP_10])),
        str(summary["false_retrievals"]),
        f"{summary['tokens'][DEFAULT_BUDGET]:.0f}",
        *(f"{milliseconds:.1f}" for milliseconds in summary["latency_ms"].values()),
    ]


def _answer(score: Score) -> Answer | None:
    if (verdict := score.verdict) is None:
        return None
    return {
        "user_id": score.user_id,
        "question": score.question,
        "type": score.type,
        "expected": verdict.expected,
        "reply": verdict.reply,
        "correct": verdict.is_correct,
        "reason": verdict.reason,
    }


def _failure(score: Score) -> Failure:
    return {
        "user_id": score.user_id,
        "question": score.question,
        "type": score.type,
        "missed": score.missed,
        "false_retrievals": score.false_retrievals,
    }
