"""From recall's replies to figures. Evidence is found when its whole text is there, or a fact drawn from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import TypedDict

from fast_memory.client.options import RecallOptions
from fast_memory.limits import MAX_BUDGET_TOKENS
from fast_memory.replies import Recalled
from fast_memory_cli.evaluation.answering import Verdict
from fast_memory_cli.evaluation.cases import Ask, Case, letters_and_digits

Sources = Mapping[str, set[str]]  # the ids of the messages that each fact was drawn from, by its id

TOP_10 = "top_10"
DEFAULT_BUDGET = "tokens_500"
# Each question is asked once for each cut. The default budget goes first and gives the latency.
CUTS: dict[str, RecallOptions] = {
    DEFAULT_BUDGET: {"budget_tokens": 500},
    "tokens_2000": {"budget_tokens": 2_000},
    TOP_10: {"limit": 10, "budget_tokens": MAX_BUDGET_TOKENS},
}


@dataclass(frozen=True)
class Score:
    """How one question fared. The dicts have an entry for each cut; without evidence, two of them are empty."""

    user_id: str
    question: str
    type: str
    recall: dict[str, float]
    precision: dict[str, float]
    tokens: dict[str, int]
    missed: list[str]
    false_retrievals: list[str]
    degraded: list[str]
    latency_ms: float
    verdict: Verdict | None = None


class Summary(TypedDict):
    questions: int
    accuracy: float | None
    recall: dict[str, float | None]
    precision: dict[str, float | None]
    tokens: dict[str, float | None]
    false_retrievals: int
    latency_ms: dict[str, float]


def score(case: Case, ask: Ask, replies: Mapping[str, Recalled], latency_ms: float, sources: Sources) -> Score:
    evidence = {name: letters_and_digits(case.texts[name]) for name in ask.evidence}
    recall, precision, missed = {}, {}, {}
    everything = []
    for cut, reply in replies.items():
        items = [letters_and_digits(item["content"]) for item in reply["items"]]
        context = letters_and_digits(reply["context"])
        everything += [context, *items]
        searched = items if cut == TOP_10 else [context]
        drawn_from = [set() if item["excerpt"] else sources.get(item["id"], set()) for item in reply["items"]]
        credited = set().union(*drawn_from)
        missed[cut] = [name for name, text in evidence.items() if not (name in credited or _within(text, searched))]
        if evidence:
            recall[cut] = 1 - len(missed[cut]) / len(evidence)
            holds_evidence = (
                any(name in messages or text in item for name, text in evidence.items())
                for item, messages in zip(items, drawn_from, strict=True)
            )
            precision[cut] = _mean(holds_evidence) or 0.0
    return Score(
        user_id=case.user_id,
        question=ask.question,
        type=ask.type or "untyped",
        recall=recall,
        precision=precision,
        tokens={cut: reply["tokens"] for cut, reply in replies.items()},
        missed=missed.get(TOP_10, []),
        false_retrievals=[text for text in ask.must_not if _within(letters_and_digits(text), everything)],
        degraded=sorted({part for reply in replies.values() for part in reply["degraded"]}),
        latency_ms=latency_ms,
    )


def summarise(scores: Sequence[Score]) -> Summary:
    latencies = [score.latency_ms for score in scores]
    return {
        "questions": len(scores),
        "accuracy": _mean(bool(score.verdict.is_correct) for score in scores if score.verdict),
        "recall": {cut: _mean(score.recall[cut] for score in scores if score.recall) for cut in CUTS},
        "precision": {cut: _mean(score.precision[cut] for score in scores if score.precision) for cut in CUTS},
        "tokens": {cut: _mean(score.tokens[cut] for score in scores) for cut in CUTS},
        "false_retrievals": sum(len(score.false_retrievals) for score in scores),
        "latency_ms": {"p50": percentile(latencies, 50), "p95": percentile(latencies, 95)},
    }


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, so the result is always one of the values."""
    return sorted(values)[ceil(len(values) * percent / 100) - 1]


def _within(text: str, places: Iterable[str]) -> bool:
    return any(text in place for place in places)


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
