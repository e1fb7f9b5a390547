"""What differs between the two routes. Behind this, a request is a chat completion whichever way it came."""

from collections.abc import Iterable
from typing import Any, Protocol

from fast_memory.adapters.chat_model import Chunk, Completion
from fast_memory.errors import FastMemoryError
from fast_memory.openai_api.added_turn import AddedTurn
from fast_memory.openai_api.request import ChatMessage
from fast_memory.store.write import Write


class Transcript(Protocol):
    """The conversation that a request sends, or points to."""

    turn: AddedTurn
    read_under: str | None  # the user's secret when stored text was read for it

    @property
    def messages(self) -> list[ChatMessage]: ...

    def read_again(self) -> None:
        """After a forget."""

    def keep(self, write: Write, reply: Completion, *, with_texts: bool) -> None:
        """Stores whatever a later request needs besides the turn."""


class Wire(Protocol):
    """How a reply is written: whole, or as the events for its chunks and then those for its end or its failure."""

    def whole(self, completion: dict[str, Any]) -> dict[str, Any]: ...

    def events(self, chunk: Chunk) -> Iterable[bytes]: ...

    def end(self) -> Iterable[bytes]: ...

    def failure(self, error: FastMemoryError) -> Iterable[bytes]: ...
