"""A tie says that a stretch of a message has to do with a fact."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from fast_memory.records.base import Record
from fast_memory.records.times import Moment
from fast_memory.text.sentences import Span

TieKind = Literal[
    "source",  # the fact was drawn from it
    "echo",  # it states the fact again, in the next turns or in a reply that was shown the fact
    "aside",  # a reply that names the fact's value or topic without stating the fact: "Porto is lovely"
    "elsewhere",  # it holds a value that identifies by itself, or the value and the topic
    "paraphrase",  # the extracting model found that the user gives the fact away here, or asks to have it forgotten
    "request",  # it asks to have the fact forgotten, or matches such a request
    "reply",  # the rest of a reply to a restricted source
    "maybe",  # it holds a restricted value, and nothing shows whether it means the same
]
STATING: tuple[TieKind, ...] = ("source", "echo")  # only these can be outdated
DOUBTFUL: tuple[TieKind, ...] = ("reply", "maybe")  # these are withheld with the fact, and not forgotten with it


class Loan(NamedTuple):
    """An item of a space, as a member's reply refers to it."""

    space: str  # see `space_hash`
    position: int
    version: str  # a hash, which any change to the item changes


class Tie(Record):
    memory_id: str
    kind: TieKind
    starts: int
    ends: int
    fact_key: str | None = None
    outdated_at: Moment | None = None
    holds_again_at: Moment | None = None
    sensitive: bool = False
    flagged: bool = False
    agent_id: str | None = None
    # Of a loan, whose version is then its `memory_id`.
    space: str | None = Field(default=None, exclude_if=lambda space: space is None)
    lent_position: int | None = Field(default=None, exclude_if=lambda position: position is None)
    withheld: bool = Field(default=False, exclude=True)  # from the scope in which it was read

    @property
    def span(self) -> Span:
        return self.starts, self.ends

    def has_ended(self, at: datetime) -> bool:
        is_back = self.holds_again_at is not None and self.holds_again_at <= at
        return self.outdated_at is not None and self.outdated_at <= at and not is_back

    @property
    def is_a_mark(self) -> bool:
        """Whether it changes how its message is shown."""
        return bool(self.outdated_at or self.sensitive or self.flagged or self.agent_id or self.space)
