"""The figures of a run, overall and by question type."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from rich import box
from rich.table import Table
from rich.text import Text

from fast_memory_cli.evaluation.scoring import DEFAULT_BUDGET, TOP_10, Score, Summary, summarise
from fast_memory_cli.terminal import one_line


class Failure(TypedDict):
    user_id: str
    question: str
    type: str
    missed: list[str]
    false_retrievals: list[str]


class Report(TypedDict):
    overall: Summary
    by_type: dict[str, Summary]
    degraded: list[str]
    failures: list[Failure]


def build_report(scores: Sequence[Score]) -> Report:
    by_type = defaultdict(list)
    for score in scores:
        by_type[score.type].append(score)
    return {
        "overall": summarise(scores),
        "by_type": {name: summarise(by_type[name]) for name in sorted(by_type)},
        "degraded": sorted({part for score in scores for part in score.degraded}),
        "failures": [_failure(score) for score in scores if score.missed or score.false_retrievals],
    }


def shortfalls(report: Report, min_recall: float | None, max_false: int) -> list[str]:
    """Why the run fails its gates; empty if it passes."""
    reasons = []
    recall, false = report["overall"]["recall"][TOP_10], report["overall"]["false_retrievals"]
    if min_recall is not None and recall is None:
        reasons.append("--min-recall needs a question with evidence")
    if min_recall is not None and recall is not None and round(recall, 9) < min_recall:
        reasons.append(f"recall in the top 10 is {recall:.3f}, below --min-recall {min_recall}")
    if false > max_false:
        reasons.append(f"false retrievals: {false}, above --max-false {max_false}")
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


def _cells(summary: Summary) -> list[str]:
    shares = [summary["recall"][cut] for cut in (TOP_10, DEFAULT_BUDGET, "tokens_2000")]
    return [
        str(summary["questions"]),
        *("-" if share is None else f"{share:.3f}" for share in (*shares, summary["precision"][TOP_10])),
        str(summary["false_retrievals"]),
        f"{summary['tokens'][DEFAULT_BUDGET]:.0f}",
        *(f"{milliseconds:.1f}" for milliseconds in summary["latency_ms"].values()),
    ]


def _failure(score: Score) -> Failure:
    return {
        "user_id": score.user_id,
        "question": score.question,
        "type": score.type,
        "missed": score.missed,
        "false_retrievals": score.false_retrievals,
    }
