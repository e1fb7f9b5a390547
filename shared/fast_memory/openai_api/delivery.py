"""Gets a chat's reply to the caller: as JSON, as a stream, or as a stream in one piece where none can be sent."""

import time
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from pydantic_core import to_json

from fast_memory.adapters.chat_model import Chunk
from fast_memory.adapters.openai_chunks import as_chunks
from fast_memory.errors import BadRequest, ModelRefused, for_the_caller
from fast_memory.openai_api.chat import Chat
from fast_memory.openai_api.dialect import Wire
from fast_memory.openai_api.outlet import Outlet

_JSON, _EVENTS = "application/json", "text/event-stream"
_MOST_IDS_BYTES = 3_500  # proxies often allow 4 KB for all of a reply's headers
_MOST_SILENT_SECONDS = 15  # gateways hang up on a stream that is idle
_STILL_HERE = b":\n\n"


class Delivered(NamedTuple):
    headers: dict[str, str]
    body: bytes  # empty, if it went through the outlet


def deliver(chat: Chat, wire: Wire, streamed: bool, outlet: Outlet | None) -> Delivered:
    try:
        if streamed and outlet:
            _Stream(chat, wire, outlet).run()
            return Delivered({}, b"")
        completion = chat.complete().raw
    except ModelRefused as refusal:  # here the request was the caller's own
        raise BadRequest(f"the model refused the request: {refusal.their_message}") from None
    if not streamed:
        return Delivered(_headers(chat, _JSON), to_json(wire.whole(completion)))
    events = [event for chunk in as_chunks(completion) for event in wire.events(chunk)]
    return Delivered(_headers(chat, _EVENTS), b"".join([*events, *wire.end()]))


class _Stream:
    """It begins with the first chunk, so that a failure before that still has its own status."""

    def __init__(self, chat: Chat, wire: Wire, outlet: Outlet) -> None:
        self._chat, self._wire, self._outlet = chat, wire, outlet
        self._has_begun, self._last_written = False, time.monotonic()

    def run(self) -> None:
        try:
            self._chat.stream(self._send)
        except Exception as error:
            if self._has_begun:
                self._write(self._wire.failure(for_the_caller(error)))
            raise
        self._write(self._wire.end())  # only now, so that a caller who has seen the end finds the turn stored

    def _send(self, chunk: Chunk | None) -> bool:
        if self._outlet.is_closed:
            return False
        if chunk:
            self._write(self._wire.events(chunk))
        if time.monotonic() - self._last_written > _MOST_SILENT_SECONDS:
            self._write([_STILL_HERE])
        return True

    def _write(self, events: Iterable[bytes]) -> None:
        if not self._has_begun:
            unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            self._outlet.begin(_headers(self._chat, _EVENTS) | unbuffered)
            self._has_begun = True
        if piece := b"".join(events):
            self._outlet.write(piece)
            self._last_written = time.monotonic()


def _headers(chat: Chat, content_type: str) -> dict[str, str]:
    ids = ",".join(quote(item.row["id"], safe="") for item in chat.shown)
    if len(ids) > _MOST_IDS_BYTES:
        ids = ids[:_MOST_IDS_BYTES].rpartition(",")[0]
    return {"Content-Type": content_type, "X-Memory-Ids": ids}
