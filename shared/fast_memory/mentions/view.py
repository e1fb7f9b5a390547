"""A message as it may be shown: without what its ties withhold, and with what is outdated marked or left out."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, Self, cast

from fast_memory import replies
from fast_memory.records.rows import Message
from fast_memory.records.ties import STATING, Tie
from fast_memory.text.phrases import BLANK, blank
from fast_memory.text.sentences import Span, merged, overlaps, sentences, trimmed, without
from fast_memory.text.terms import terms

GAP = "…"
OUTDATED = "(outdated)"


class View:
    def __init__(self, content: str, ties: list[Tie], said_at: datetime, at: datetime) -> None:
        """`at` is the moment for which it is shown."""
        self._content = content
        self.withheld = self._sentences(tie for tie in ties if tie.withheld)
        self.sensitive = without(self._sentences(tie for tie in ties if tie.sensitive), self.withheld)
        # What is said of a fact after its end, as in "I miss Porto", knows of that end.
        ended = [
            tie for tie in ties if tie.has_ended(at) and (tie.kind == "source" or said_at <= (tie.outdated_at or at))
        ]
        # Words that a fact which still holds rests on are not outdated, whatever else they say.
        holding = [tie.span for tie in ties if tie.kind in STATING and not tie.has_ended(at)]
        self.outdated = self._worded(without((tie.span for tie in ended if tie.kind in STATING), holding))
        self.asides = without((tie.span for tie in ended if tie.kind == "aside"), holding + self.outdated)

    @classmethod
    def of(cls, message: Message, at: datetime) -> Self:
        return cls(message.content, message.ties, message.created_at, at)

    def text(self, *, leave_out: Iterable[Span] = (), mark_outdated: bool = False) -> str:
        """Empty if nothing that says anything is left."""
        content, gaps = self._content, [*self.withheld, *leave_out]
        if not gaps and not (mark_outdated and self.outdated):
            return content
        kept = self._worded(without([(0, len(content))], gaps))
        marked = without(self.outdated, gaps) if mark_outdated else []
        pieces = [(span, False) for span in self._worded(without(kept, marked))] + [(span, True) for span in marked]
        if pieces and all(is_marked for _, is_marked in pieces):
            return f"{OUTDATED} " + " ".join(content[start:end] for (start, end), _ in pieces)
        shown, done = [], 0
        for (start, end), is_marked in sorted(pieces):
            shown += [GAP] if any(overlaps(gap, (done, start)) for gap in gaps) else []
            shown.append(f"(outdated: {content[start:end]})" if is_marked else content[start:end])
            done = end
        return " ".join([*shown, GAP] if shown and any(end > done for _, end in gaps) else shown)

    def words_in(self, stretches: Iterable[Span]) -> set[str]:
        return {term for start, end in stretches for term in terms(self._content[start:end])}

    def _sentences(self, ties: Iterable[Tie]) -> list[Span]:
        """A restriction covers the whole sentence. A request to forget covers only what it names."""
        tied = list(ties)
        asked = [tie.span for tie in tied if tie.kind == "request"]
        wide = [tie.span for tie in tied if not (tie.flagged and any(overlaps(tie.span, span) for span in asked))]
        whole = (span for span in (sentences(self._content) if wide else ()) if any(overlaps(span, w) for w in wide))
        return merged([*(tie.span for tie in tied), *whole])

    def _worded(self, stretches: list[Span]) -> list[Span]:
        """Without the scraps that a cut leaves, such as a comma or a lone "and"."""
        content = self._content
        pieces = (trimmed(content, *stretch) for stretch in stretches)
        return [(a, b) for a, b in pieces if terms(content[a:b]) or content[a:b].rstrip(".!").istitle()]


def shown_messages(
    messages: Iterable[Message], at: datetime, outdated: Literal["keep", "mark", "cut"]
) -> list[Message]:
    """With the text that may be shown, and without those that have none."""
    shown = []
    for message in messages:
        if message.ties:
            view = View.of(message, at)
            text = view.text(leave_out=view.outdated if outdated == "cut" else (), mark_outdated=outdated == "mark")
            message = message.but(content=text, ties=[], sensitive=message.sensitive or bool(view.sensitive))
        shown += [message] if message.content else []
    return shown


def public_message(message: Message) -> replies.Message:
    """It is called sensitive, flagged or outdated if any part of it is."""
    ties = message.ties
    ends = sorted({tie.outdated_at for tie in ties if tie.outdated_at and not tie.holds_again_at})
    outdated_at = next((end for end in ends if View.of(message, end).outdated), None)
    public = message.model_dump(mode="json", exclude={"position", "parts", "approved", "ties"}) | {
        "sensitive": message.sensitive or any(tie.sensitive for tie in ties),
        "flagged": message.flagged or any(tie.flagged for tie in ties),
        "outdated_at": outdated_at and outdated_at.astimezone(UTC).isoformat(),
    }
    return cast(replies.Message, public)


def blanked(message: Message, cuts: Iterable[Span]) -> Message:
    """With those stretches gone for good, and its ties moved to match."""
    gaps = merged(cuts)

    def moved(offset: int) -> int:
        return offset + sum(len(BLANK) - (min(end, offset) - start) for start, end in gaps if start < offset)

    ties = [
        tie.but(starts=moved(tie.starts), ends=moved(tie.ends)) for tie in message.ties if without([tie.span], gaps)
    ]
    return message.but(content=blank(message.content, gaps), ties=ties)
