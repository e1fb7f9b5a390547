"""What memory does around one request that goes straight to a provider: recall before it, store after it.

A turn is the user's newest words and the replies to them. Their message ids come from the request itself, so a retry or
the next step of a tool loop repeats the ids, in any process, and the service stores nothing twice.
"""

import hashlib
import json
import logging
import re
from collections import OrderedDict
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial
from typing import NamedTuple

from fast_memory.client.asynchronous import AnyClient, synchronous
from fast_memory.client.formats import Format, Request, field, last_run, text_of
from fast_memory.client.options import RecallOptions
from fast_memory.client.routes import Client
from fast_memory.client.transport import ServiceError
from fast_memory.replies import Recalled

OnError = Callable[[ServiceError], None]

_QUERY_CHARS = 8_000
_EARLIER_MESSAGES, _EARLIER_CHARS = 12, 2_000
_USERS_NOTED = 1_000
_THOUGHTS = re.compile(r"\A\s*<(think|thinking|thought)>.*?(</\1>\s*|\Z)", re.DOTALL)


def warn(error: ServiceError) -> None:
    logging.getLogger("fast_memory").warning("The chat goes on without memory: %s (%s)", error, error.code)


class _NotedEntry(NamedTuple):
    key: str
    is_close: bool


class Binding:
    """What `with_memory`, or its like for a framework, was given."""

    def __init__(
        self, user_id: str | None, memory: AnyClient | None, on_error: OnError, options: RecallOptions
    ) -> None:
        if options.get("space_id"):
            raise ValueError("a chat is stored for its user: to recall from a space too, name it in `spaces`")
        self.user_id = user_id
        self.memory = synchronous(memory) or Client(timeout=5, retries=1)
        self.on_error = on_error
        self.options = options.copy()
        self.session_id = self.options.pop("session_id", None)  # the caller sends the conversation, so recall need not
        # Where the provider holds the history, a follow-up or a tool loop's later step has none to find entries by.
        self.last_entries: OrderedDict[str, list[_NotedEntry]] = OrderedDict()

    def note_catalog(self, user_id: str, recalled: Recalled) -> None:
        self.last_entries.pop(user_id, None)
        self.last_entries[user_id] = [_NotedEntry(each["key"], "close" in each) for each in recalled["knowledge"]]
        if len(self.last_entries) > _USERS_NOTED:
            self.last_entries.popitem(last=False)


class Turn:
    def __init__(self, binding: Binding, format: Format, request: Request, session_id: str | None = None) -> None:
        self.format = format
        self._binding, self._request = binding, request
        self._session_id = binding.session_id or session_id
        self._user_id = binding.user_id or format.user(request) or ""
        if not self._user_id:
            raise ValueError("name the user: pass user_id where memory is added, or name one in each request")

        self._messages = format.messages(request)
        self._start, self._end = last_run([format.is_users(message) for message in self._messages])
        self._said = [text_of(message) for message in self._messages[self._start : self._end]]
        # The reply before tells one "yes" from the next, even when older history has been trimmed away. The day makes
        # words that are said again later count as a new observation.
        earlier = [text_of(each) for each in self._messages[: self._start] if field(each, "role") == "assistant"]
        held_history = format.continues(request)
        self._context_of_ids = [datetime.now(timezone.utc).date().isoformat(), held_history or earlier[-1:]]
        self._answers_user = bool(self._said or held_history)
        self._unstored = [
            {"role": "user", "content": text, "id": self._id(text)} for text in self._said if text.strip()
        ]

    def request_with_memory(self) -> Request:
        """The request with the framing in its system message, and what was recalled ahead of the user's words."""
        recalled = self._recall() if self._answers_user else None
        messages = self._messages.copy()
        if recalled and recalled["context"] and self._said:
            messages[self._start] = self.format.with_context(messages[self._start], recalled["context"])
        request = {**self._request, self.format.messages_field: messages} if messages else self._request
        instructions = recalled.get("instructions") if recalled else None  # an older service sends none
        return self.format.with_instructions(request, instructions) if instructions else request

    def store(self, reply: str = "") -> None:
        """Stores the user's words, unless that is done, and the reply."""
        messages, self._unstored = self._unstored, []
        reply = _THOUGHTS.sub("", reply)
        if self._answers_user and reply.strip():
            step = len(self._messages) - self._end
            messages.append({"role": "assistant", "content": reply, "id": self._id(self._said, step)})
        if not messages:
            return
        binding = self._binding
        try:
            binding.memory.remember(
                self._user_id,
                messages=messages,
                session_id=self._session_id,
                agent_id=binding.options.get("agent_id"),
                spaces=binding.options.get("spaces"),
                timezone=binding.options.get("timezone"),
            )
        except ServiceError as error:  # the reply is paid for, and is worth having whatever went wrong here
            binding.on_error(error)

    def _recall(self) -> Recalled | None:
        query = "\n".join(self._said)
        if len(query) > _QUERY_CHARS:  # a pasted document: the question stands at one of its ends
            query = query[: _QUERY_CHARS // 2] + "\n" + query[-_QUERY_CHARS // 2 :]
        binding = self._binding
        try:
            recalled = self._ask(query, binding.last_entries.get(self._user_id, []))
        except ServiceError as error:
            if not error.is_outage:  # a wrong key or option will not mend itself
                raise
            binding.on_error(error)
            return None
        binding.note_catalog(self._user_id, recalled)
        return recalled

    def _ask(self, query: str, last_entries: list[_NotedEntry]) -> Recalled:
        options = self._binding.options.copy()
        if last_entries and not self._said:
            options["knowledge_keys"] = [entry.key for entry in last_entries]
        recall = partial(self._binding.memory.recall, self._user_id, query, **options)
        try:
            return recall(earlier_messages=self._earlier(last_entries) if self._said else None)
        except ServiceError as error:
            if "earlier_messages" not in error.message:
                raise
            return recall()  # an older service does not know the field

    def _earlier(self, last_entries: list[_NotedEntry]) -> list[dict[str, str]]:
        """What a follow-up question may refer to."""
        said = [(field(each, "role"), text_of(each)) for each in self._messages[: self._start]]
        if self.format.continues(self._request):
            said.insert(0, ("assistant", ", ".join(entry.key for entry in last_entries if not entry.is_close)))
        spoken = [(role, text) for role, text in said if role in ("user", "assistant") and text.strip()]
        return [{"role": role, "content": text[:_EARLIER_CHARS]} for role, text in spoken[-_EARLIER_MESSAGES:]]

    def _id(self, *parts: object) -> str:
        return hashlib.sha256(json.dumps([self._context_of_ids, parts]).encode()).hexdigest()[:32]
