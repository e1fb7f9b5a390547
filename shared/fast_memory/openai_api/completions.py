"""The dialect of `/v1/chat/completions`, in which nearly everything passes as it is."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from fast_memory.adapters.chat_model import Chunk, Completion
from fast_memory.errors import FastMemoryError
from fast_memory.openai_api.added_turn import AddedTurn
from fast_memory.openai_api.request import ChatRequest, Controls
from fast_memory.records.caller import Caller
from fast_memory.records.requests import DEFAULT_SESSION
from fast_memory.store.write import Write


class SentMessages:
    """The caller holds the conversation, so nothing is read or kept for it."""

    read_under: str | None = None

    def __init__(self, caller: Caller, request: ChatRequest, controls: Controls) -> None:
        self.messages = request.messages
        self.turn = AddedTurn(caller, controls.session_id or DEFAULT_SESSION, controls.agent_id, request.messages)

    def read_again(self) -> None:
        pass

    def keep(self, write: Write, reply: Completion, *, with_texts: bool) -> None:
        pass


class ChatWire:
    def __init__(self, request: ChatRequest) -> None:
        self._wants_usage = bool((request.stream_options or {}).get("include_usage"))

    def whole(self, completion: dict[str, Any]) -> dict[str, Any]:
        return completion

    def events(self, chunk: Chunk) -> Iterator[bytes]:
        if chunk["choices"] or self._wants_usage:  # a client that did not ask expects a choice in each chunk
            yield _event(to_json(chunk))

    def end(self) -> Iterator[bytes]:
        yield _event(b"[DONE]")

    def failure(self, error: FastMemoryError) -> Iterator[bytes]:
        yield _event(to_json({"error": {"code": error.code, "message": str(error)}}))


def _event(data: bytes) -> bytes:
    return b"data: %b\n\n" % data
