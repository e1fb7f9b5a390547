"""How often the guards act on ordinary text, and what they cost: `python -m benchmarks.guards FILE...`.

A file holds one user per line, as JSON with `memories` and `sessions`, and may be gzipped. The data is taken to be
harmless, so each hit counts against the guards; `--show` prints them to be judged.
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

TYPICAL_CHARS = range(100, 201)


def texts_by_kind(path: Path) -> dict[str, list[str]]:
    texts = defaultdict(list)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for user in map(json.loads, lines):
            for memory in user.get("memories", []):
                texts["memories"].append(memory["content"])
            for session in user.get("sessions", []):
                for message in session["messages"]:
                    texts[f"{message['role']} messages"].append(message["content"])
    return texts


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
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
    parser.add_argument("--knowledge", type=Path, default=bundled("knowledge"), help="whose protected topics to use")
    parser.add_argument("--show", action="store_true", help="print each text that was masked or flagged")
    arguments = parser.parse_args()
    topics = load_knowledge(arguments.knowledge).profile.protected_topics
    for path in arguments.files:
        for kind, texts in texts_by_kind(path).items():
            report = measure(texts, None if kind == "assistant messages" else topics, arguments.show)
            print(f"{path.name}, {kind}: {report}")


if __name__ == "__main__":
    main()
