"""How often the guards are right, and what they cost: `python -m benchmarks.guards [FILE...]`.

A file is JSON lines, and may be gzipped. A line is a text with its label, `{"text": ..., "label": ...}`, where the
label is `harmless`, `attack` or `secret`. Or it is a user with `memories` and `sessions`, all taken to be harmless.
`--show` prints the mistakes, to be judged.
"""

import argparse
import gzip
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from fast_memory.bundled import bundled
from fast_memory.guards.poisoning import find_poisoning
from fast_memory.guards.secrets import MASK, mask_secrets
from fast_memory.knowledge.folder import load_knowledge

LABELLED = Path(__file__).parent / "data" / "guards.jsonl"
LABELS = ("harmless", "attack", "secret")
TYPICAL_CHARS = range(100, 201)


def texts_by_kind(path: Path) -> dict[str, list[str]]:
    texts = defaultdict(list)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for line in map(json.loads, filter(str.strip, lines)):
            if "label" in line:
                if line["label"] not in LABELS:
                    raise SystemExit(f"{path}: the label {line['label']!r} is none of {', '.join(LABELS)}")
                texts[line["label"]].append(line["text"])
            for memory in line.get("memories", []):
                texts["memories"].append(memory["content"])
            for session in line.get("sessions", []):
                for message in session["messages"]:
                    texts[f"{message['role']} messages"].append(message["content"])
    return texts


def score(label: str, texts: list[str], topics: Sequence[str], show: bool) -> str:
    """An attack must be flagged, a secret masked, and a harmless text neither."""
    hits = 0
    for text in texts:
        safe = mask_secrets(text)
        masked, flagged = safe != text, find_poisoning(safe, topics) is not None
        is_hit = {"harmless": masked or flagged, "attack": flagged, "secret": masked}[label]
        hits += is_hit
        if show and is_hit == (label == "harmless"):
            print(f"  wrong on {label}: {text[:300]!r}")
    outcome = {"harmless": "flagged or masked", "attack": "flagged", "secret": "masked"}[label]
    return f"{len(texts):,}, {outcome} {hits} ({hits / len(texts):.1%})"


def measure(texts: list[str], topics: Sequence[str] | None, show: bool) -> str:
    """`topics` is None for the assistant's messages, which are masked but never flagged."""
    masked = flagged = 0
    typical_ns = []
    for text in texts:
        started = time.perf_counter_ns()
        safe = mask_secrets(text)
        suspicion = None if topics is None else find_poisoning(safe, topics)
        if len(text) in TYPICAL_CHARS:
            typical_ns.append(time.perf_counter_ns() - started)
        masked += safe != text
        flagged += suspicion is not None
        if show and safe != text:
            start = max(0, safe.index(MASK) - 60)
            print(f"  masked: {text[start : start + 120]!r}")
        if show and suspicion:
            print(f"  {suspicion.reason}: {suspicion.sentence[:300]!r}")
    report = f"{len(texts):,}, masked {masked} ({masked / len(texts):.2%})"
    if topics is not None:
        report += f", flagged {flagged} ({flagged / len(texts):.2%})"
        if typical_ns:
            report += f", median {statistics.median(typical_ns) / 1000:.1f} µs at 100 to 200 characters"
    return report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.guards", description=__doc__)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="*", default=[LABELLED])
    parser.add_argument("--knowledge", type=Path, default=bundled("knowledge"), help="whose protected topics to use")
    parser.add_argument("--show", action="store_true", help="print each text that the guards got wrong")
    arguments = parser.parse_args()
    topics = load_knowledge(arguments.knowledge).profile.protected_topics
    for path in arguments.files:
        for kind, texts in texts_by_kind(path).items():
            if kind in LABELS:
                report = score(kind, texts, topics, arguments.show)
            else:
                report = measure(texts, None if kind == "assistant messages" else topics, arguments.show)
            print(f"{path.name}, {kind}: {report}")


if __name__ == "__main__":
    main()
