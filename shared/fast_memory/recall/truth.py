"""Takes out of the candidates what must not be shown, and what would read as true and is not."""

from datetime import datetime

from fast_memory.mentions.view import OUTDATED, View
from fast_memory.recall.candidates import MemoryCandidate, MessageCandidate
from fast_memory.recall.versions import versions_by_fact
from fast_memory.text.blocks import as_line
from fast_memory.text.comparing import usual_key
from fast_memory.text.sentences import without
from fast_memory.text.terms import spans, terms

_VERSION_SHARE = 0.9  # of the best version's score, which the others are sure of


def respect_ties(item: MessageCandidate, asked: set[str], at: datetime, history: bool) -> bool:
    """Cuts a message down to what may be shown for a query with these terms. False if that is nothing."""
    if not item.ties:
        return True
    row = item.row
    view = View(row["content"], item.ties, datetime.fromisoformat(row["created_at"]), at)
    left_out = []
    if not history:  # "Porto is lovely" is still true, but after a move it is shown only to someone who asks for it
        unasked = (span for span in view.asides if not _is_asked_for(row["content"][slice(*span)], asked))
        left_out = [*view.outdated, *unasked]
    matched = asked.intersection(terms(row["content"]))
    sensitive_is_asked = item.relevant and (not matched or not matched.isdisjoint(view.words_in(view.sensitive)))
    if not (sensitive_is_asked or item.unextracted):
        left_out += view.sensitive

    plain_text = view.text(leave_out=left_out)
    if not plain_text or (matched and matched.isdisjoint(terms(plain_text)) and not item.unextracted):
        return False
    text = view.text(leave_out=left_out, mark_outdated=True)
    if text == f"{OUTDATED} {plain_text}":
        item.head, text = f"{OUTDATED} {item.head}", plain_text
    item.text, row["content"] = as_line(text), plain_text
    row["sensitive"] = row["sensitive"] or bool(without(view.sensitive, left_out))
    if without(view.outdated, left_out):
        row["outdated_at"] = min(tie.outdated_at for tie in item.ties if tie.outdated_at).isoformat()
    return True


def _is_asked_for(aside: str, asked: set[str]) -> bool:
    """By most of the query. One ordinary word is too little: "Where am I based?" must not get the old town."""
    shared = [aside[start] for start, _, term in spans(aside) if term in asked]
    return 2 * len(shared) > len(asked) and (len(shared) > 1 or not shared[0].islower())


def true_facts(facts: list[MemoryCandidate]) -> list[MemoryCandidate]:
    """One current value for each owner's key, the system's if it has one. Earlier values go with the current one."""
    if not any(fact.row["ended_at"] or fact.row["source"] == "system" for fact in facts):
        return facts
    held = {usual_key(fact.row["key"] or "") for fact in facts if fact.row["source"] == "system"} - {""}
    return [fact for versions in versions_by_fact(facts, held) for fact in _true_versions(versions)]


def _true_versions(versions: list[MemoryCandidate]) -> list[MemoryCandidate]:
    if any(fact.row["source"] == "system" and not fact.is_past for fact in versions):
        versions = [fact for fact in versions if fact.row["source"] == "system"]
    current = [fact for fact in versions if not fact.is_past]
    # As of an earlier time, two versions can overlap: one was observed before and after the other.
    overlapping = sorted((fact for fact in current if fact.row["ended_at"]), key=lambda fact: fact.date)[:-1]
    best = max(versions, key=lambda fact: (fact.relevant, fact.score))
    for fact in versions:
        if best.relevant and any(other.is_past for other in versions):
            fact.relevant, fact.is_another_version = True, not fact.relevant
            fact.rescore(max(fact.score, best.score * _VERSION_SHARE), "version")
    return [fact for fact in versions if fact not in overlapping and (fact.relevant or not fact.is_past)]
