"""A method for each route. Replies are plain dicts, typed in `fast_memory.replies`."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, cast
from urllib.parse import quote
from uuid import uuid4

from typing_extensions import Unpack

from fast_memory import replies
from fast_memory.client.options import (
    AnswerOptions,
    ForgetOptions,
    MemoryEdit,
    MemoryFilter,
    NewMemory,
    RecallOptions,
    RememberOptions,
    ToolOptions,
)
from fast_memory.client.transport import Transport, given, in_batches
from fast_memory.client.waiting import WAIT_SECONDS, Waiting

# Far below Lambda's limits on a request's size and time.
_PART_BYTES = 2_000_000
_PART_ENTRIES = 5_000


class Client(Transport):
    """A connection to the service, safe to share between threads. With an end user's token, `user_id` may be None.

    To act on a shared space, pass None as `user_id`, and `space_id`.
    """

    def remember(
        self,
        user_id: str | None,
        memories: str | NewMemory | Iterable[str | NewMemory] | None = None,
        *,
        messages: Iterable[Any] | None = None,
        idempotency_key: str | None = None,
        **options: Unpack[RememberOptions],
    ) -> replies.Remembered:
        """Stores facts (sentences, or dicts of a memory's fields) or chat messages in OpenAI's format."""
        body: dict[str, Any] = {"user_id": user_id, **options}
        if memories is not None:
            several = [memories] if isinstance(memories, str | Mapping) else memories
            body["memories"] = [{"content": memory} if isinstance(memory, str) else memory for memory in several]
        if messages is not None:
            body["messages"] = list(messages)
        return cast(replies.Remembered, self._post("/v1/remember", body, _idempotency_header(idempotency_key)))

    def recall(
        self,
        user_id: str | None,
        query: str,
        *,
        earlier_messages: Sequence[Any] | None = None,
        **options: Unpack[RecallOptions],
    ) -> replies.Recalled:
        """What is known that bears on `query`, as items and as `context` for a prompt. Calls no chat model."""
        body = {"user_id": user_id, "query": query, "earlier_messages": earlier_messages or None, **options}
        return cast(replies.Recalled, self._post("/v1/recall", body))

    def answer(
        self,
        user_id: str | None,
        question: str | None = None,
        *,
        idempotency_key: str | None = None,
        **options: Unpack[AnswerOptions],
    ) -> replies.Answered:
        """Answers a question or a briefing. With `session_id` the turn is stored."""
        headers = _idempotency_header(idempotency_key) if options.get("session_id") else None
        body = {"user_id": user_id, "question": question, **options}
        return cast(replies.Answered, self._post("/v1/answer", body, headers))

    def forget(self, user_id: str | None, **target: Unpack[ForgetOptions]) -> replies.Forgotten:
        """Erases by one of `ids`, `keys`, `session_id` and `all`, or by `messages`. A `query` only previews."""
        # A repeat after a lost reply would count nothing, and so give a false receipt.
        return cast(replies.Forgotten, self._post("/v1/forget", {"user_id": user_id, **target}, repeatable=False))

    def get(self, user_id: str | None, memory_id: str, *, space_id: str | None = None) -> replies.Memory:
        return cast(replies.Memory, self._get(_memory_path(memory_id), user_id=user_id, space_id=space_id))

    def edit(
        self, user_id: str | None, memory_id: str, *, space_id: str | None = None, **changes: Unpack[MemoryEdit]
    ) -> replies.Memory:
        """Changes the given fields; None clears one. `status="active"` approves a flagged memory."""
        whose = {"user_id": user_id, "space_id": space_id}
        return cast(replies.Memory, self.request("PATCH", _memory_path(memory_id), query=whose, body=changes))

    def memories(self, user_id: str | None, **filters: Unpack[MemoryFilter]) -> Iterator[replies.Memory]:
        return self._pages("/v1/memories", "memories", user_id=user_id, **filters)

    def messages(
        self, user_id: str | None, *, session_id: str | None = None, space_id: str | None = None
    ) -> Iterator[replies.Message]:
        return self._pages(
            "/v1/messages", "messages", user_id=user_id, space_id=space_id, session_id=session_id, limit=1_000
        )

    def conversations(self, user_id: str | None, *, space_id: str | None = None) -> Iterator[replies.Conversation]:
        """The one that was last spoken in comes first."""
        return self._pages("/v1/conversations", "conversations", user_id=user_id, space_id=space_id)

    def search_memories(
        self,
        user_id: str | None,
        query: str,
        *,
        status: replies.Status | Literal["all"] | None = None,
        space_id: str | None = None,
    ) -> Iterator[replies.Memory]:
        """Those that hold every word, or have this `#label`. Newest first."""
        return self._pages(
            "/v1/memories/search", "memories", "POST", user_id=user_id, space_id=space_id, query=query, status=status
        )

    def search_messages(
        self, user_id: str | None, query: str, *, space_id: str | None = None
    ) -> Iterator[replies.Message]:
        """Those that hold every word. Newest first."""
        return self._pages("/v1/messages/search", "messages", "POST", user_id=user_id, space_id=space_id, query=query)

    def timeline(self, user_id: str | None, *, space_id: str | None = None) -> Iterator[replies.TimelineEntry]:
        """Events, and facts that changed or ended. Newest first."""
        return self._pages("/v1/timeline", "entries", user_id=user_id, space_id=space_id)

    def sentences(
        self, user_id: str | None, memory_id: str, *, space_id: str | None = None
    ) -> Iterator[replies.Sentence]:
        """The sentences that are tied to a memory."""
        return self._pages(_memory_path(memory_id) + "/sentences", "sentences", user_id=user_id, space_id=space_id)

    def history(self, user_id: str | None, memory_id: str, *, space_id: str | None = None) -> Iterator[replies.Memory]:
        """A memory's versions, newest first."""
        return self._pages(_memory_path(memory_id) + "/history", "versions", user_id=user_id, space_id=space_id)

    def export(self, user_id: str | None, *, space_id: str | None = None) -> Iterator[dict[str, Any]]:
        """All that is held on the user, as records that `import_records` takes."""
        return self._pages("/v1/export", "records", user_id=user_id, space_id=space_id, limit=1_000)

    def import_records(
        self, user_id: str | None, records: Iterable[Mapping[str, Any]], *, space_id: str | None = None
    ) -> replies.Imported:
        """Stores one batch: up to 1,000 records in 2.5 MB."""
        body = {"user_id": user_id, "space_id": space_id, "records": list(records)}
        return cast(replies.Imported, self._post("/v1/import", body))

    def stats(self, user_id: str | None, *, space_id: str | None = None) -> replies.Stats:
        return cast(replies.Stats, self._get("/v1/stats", user_id=user_id, space_id=space_id))

    def retry(self, user_id: str | None, *, space_id: str | None = None) -> replies.Stats:
        """Puts the user's failed background work back in line."""
        return cast(replies.Stats, self._post("/v1/retry", {"user_id": user_id, "space_id": space_id}))

    def wait(self, user_id: str | None, *, timeout: float = WAIT_SECONDS, space_id: str | None = None) -> replies.Stats:
        """Starts the extraction of what is waiting, and returns `stats` once it and the embedding are done.

        Work that failed counts as done, under `failed`. Raises TimeoutError after `timeout` seconds.
        """
        waiting = Waiting(self, user_id, space_id, timeout)
        while (stats := waiting.check()) is None:
            time.sleep(waiting.pause())
        return stats

    def user(self, user_id: str | None, *, space_id: str | None = None) -> replies.User:
        """Raises a ServiceError with the status 404 for an id that nothing was stored for."""
        return cast(replies.User, self._get("/v1/user", user_id=user_id, space_id=space_id))

    def users(self, prefix: str | None = None) -> Iterator[replies.User]:
        return self._pages("/v1/admin/users", "users", prefix=prefix)

    def spaces(self, prefix: str | None = None) -> Iterator[replies.Space]:
        return self._pages("/v1/admin/spaces", "spaces", prefix=prefix)

    def flagged(self, prefix: str | None = None) -> Iterator[replies.FlaggedMemory]:
        """The memories that wait for review, of all users and spaces whose id starts with `prefix`."""
        return self._pages("/v1/admin/flagged", "memories", prefix=prefix)

    def knowledge(self, key: str) -> replies.Entry:
        return cast(replies.Entry, self._get("/v1/knowledge/" + quote(key, safe="")))

    def publish(self, entries: Iterable[Mapping[str, Any]]) -> replies.Published:
        """Replaces the catalog, all at once or not at all. A large one travels in parts."""
        entries = list(entries)
        place: dict[str, Any] = {"total": len(entries)}
        sent = 0
        for part in list(in_batches(entries, _PART_ENTRIES, _PART_BYTES)) or [[]]:  # an empty catalog is sent too
            reply = self.request("PUT", "/v1/knowledge", body={"entries": part, **place}, repeatable=True)
            sent += len(part)
            place = {"upload": reply["upload"], "offset": sent}
        return cast(replies.Published, reply)

    def unpublish(self) -> replies.CatalogInUse:
        """Goes back to the catalog of the service's folder."""
        return cast(replies.CatalogInUse, self.request("DELETE", "/v1/knowledge", repeatable=True))

    def catalog(self) -> replies.CatalogInUse:
        """Which catalog is in use."""
        page = self._get("/v1/knowledge", limit=1)
        return cast(replies.CatalogInUse, {name: page[name] for name in replies.CatalogInUse.__annotations__})

    def entries(self, query: str | None = None) -> Iterator[replies.Entry]:
        """The catalog's entries, or those that hold every word of `query`."""
        return self._pages("/v1/knowledge", "entries", query=query, limit=1_000)

    def tools(self) -> list[dict[str, Any]]:
        """The memory tools, for the `tools` of an OpenAI chat request."""
        return cast(replies.ToolList, self._get("/v1/tools"))["tools"]

    def run_tool(
        self,
        user_id: str | None,
        name: str,
        arguments: str | Mapping[str, Any],
        *,
        turn_id: str,
        **options: Unpack[ToolOptions],
    ) -> replies.ToolUse:
        """Runs one of the model's tool calls. `turn_id` must change each time the user speaks, and only then."""
        body = {"user_id": user_id, "name": name, "arguments": arguments, "turn_id": turn_id, **options}
        return cast(replies.ToolUse, self._post("/v1/tools/call", body, repeatable=False))

    def access(self) -> replies.Access:
        """The role of this client's key or token, and what it may do."""
        return cast(replies.Access, self._get("/v1/access"))

    def health(self) -> dict[str, Any]:
        return cast(dict[str, Any], self._get("/v1/health"))

    def _get(self, path: str, /, **query: Any) -> Any:
        return self.request("GET", path, query=query)

    def _post(
        self, path: str, body: Mapping[str, Any], headers: Mapping[str, str] | None = None, *, repeatable: bool = True
    ) -> Any:
        return self.request("POST", path, body=given(body), headers=headers, repeatable=repeatable)

    def _pages(self, path: str, field: str, method: str = "GET", **fields: Any) -> Iterator[Any]:
        while True:
            page = self._post(path, fields) if method == "POST" else self._get(path, **fields)
            yield from page[field]
            if not page["next_cursor"]:
                return
            fields["cursor"] = page["next_cursor"]


def _idempotency_header(idempotency_key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": idempotency_key or uuid4().hex}


def _memory_path(memory_id: str) -> str:
    return "/v1/memories/" + quote(memory_id, safe="")
