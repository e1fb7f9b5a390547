"""What one read may see. Whatever can reach a model is read within a scope; scope.sql has the rule itself."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from pydantic_core import to_json

from fast_memory.records.requests import RecallOptions
from fast_memory.records.spaces import stored_id


@dataclass(frozen=True)
class Scope:
    user_id: str
    agent_id: str | None = None  # it sees its own items, and those that are no agent's
    every_agent: bool = False
    sensitive: bool = True
    flagged: bool = False
    messages: bool = True
    categories: list[str] | None = None
    metadata: dict[str, Any] | None = None
    history: bool = False  # also the values that have been replaced or have ended
    as_of: datetime | None = None  # as things stood then
    spaces: tuple[str, ...] = ()  # a recall reads these too
    # Sentences that repeat a space are withheld, but for those from these spaces, and those of these versions.
    lenders: list[str] | None = None
    upheld: list[str] | None = None

    @classmethod
    def of_request(cls, user_id: str, options: RecallOptions) -> Self:
        return cls(
            user_id,
            options.agent_id,
            sensitive=options.include_sensitive,
            categories=options.categories or None,
            metadata=options.metadata or None,
            spaces=tuple(options.spaces),
        )

    @classmethod
    def everything(cls, user_id: str) -> Self:
        """For the owner's or the user's own eyes, and for work that must not overlook a row."""
        return cls(user_id, every_agent=True, flagged=True, history=True)

    def of_each_owner(self) -> list[Self]:
        """The user's, and then each space's."""
        spaces = (stored_id(space_id) for space_id in self.spaces)
        return [self, *(replace(self, user_id=space, lenders=None, upheld=None) for space in spaces)]

    def facts_only(self) -> Self:
        return replace(self, messages=False)

    def unfiltered(self) -> Self:
        """With its restrictions alone. Filters choose what is recalled, and leave the present conversation whole."""
        return replace(self, categories=None, metadata=None)

    @property
    def is_narrow(self) -> bool:
        """Whether it may leave out so much that this must be done before ranking."""
        return bool(self.categories or self.metadata or self.as_of or not self.sensitive or not self.messages)

    @property
    def parameters(self) -> dict[str, Any]:
        return vars(self) | {"metadata": self.metadata and to_json(self.metadata)}
