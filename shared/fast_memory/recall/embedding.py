"""One recall's call to the embedder: for its queries, and for whatever was stored since the last call."""

import re
from collections.abc import Iterable

from fast_memory import deadline, observability
from fast_memory.errors import Unavailable
from fast_memory.limits import clip
from fast_memory.replies import Degraded
from fast_memory.service import Service
from fast_memory.store.users import LEFT_FOR_RECALL

_MOST_SECONDS = 3
_SECONDS_FOR_THE_QUERY = 2  # alone, after that
_QUERY_BYTES = 4_000
_MOST_CHARACTERS = 16_000  # of waiting texts, where those are more than LEFT_FOR_RECALL
_LATIN = re.compile("[A-Za-z]")


class Embedding:
    """`is_required` says that the caller uses the scores, and not just which items are shown."""

    def __init__(self, service: Service, queries: list[str], *, is_required: bool) -> None:
        self._service, self.is_required = service, is_required
        self._queries = {text: clip(text.strip(), _QUERY_BYTES) for text in queries if _can_be_embedded(service, text)}
        self.vectors: dict[str, bytes] = {}  # by the text that was sent
        self.was_called = False
        self.left_texts_waiting = False
        self.degraded: list[Degraded] = []

    @property
    def most_waiting(self) -> int:
        """How many of one owner's texts a call may take."""
        return max(LEFT_FOR_RECALL, self._service.embedder.quick_batch if self._service.embedder else 0)

    def covers(self, query: str) -> bool:
        """Whether it has a vector for the query, or would get one."""
        return query in self._queries and not self.degraded

    def vector_of(self, query: str) -> bytes | None:
        """Makes the call if that has not been made."""
        if not self.covers(query):
            return None
        self.call()
        return self.vectors.get(self._queries[query])

    def call(self, waiting: Iterable[list[str]] = ()) -> None:
        """Only the first call counts. `waiting` has each owner's texts that lack a vector, newest first."""
        if not self.was_called:
            self.was_called = True
            self._embed([text for own in waiting for text in _as_many_as_fit(own)])

    def _embed(self, waiting: list[str]) -> None:
        try:
            try:
                self._send(waiting, _MOST_SECONDS)
            except Unavailable:
                if not waiting:
                    raise
                # One of them may have been refused, or all together took too long. The stored vectors still serve.
                self._send([], _SECONDS_FOR_THE_QUERY)
                self.left_texts_waiting = True
        except Unavailable as error:
            observability.note_error(error)
            self.degraded = ["embeddings"]

    def _send(self, waiting: list[str], seconds: float) -> None:
        assert self._service.embedder
        texts = list(dict.fromkeys([*self._queries.values(), *waiting]))
        with deadline.within(seconds):
            self.vectors = dict(zip(texts, self._service.embedder.embed(texts), strict=True))


def _as_many_as_fit(texts: list[str]) -> list[str]:
    room = _MOST_CHARACTERS
    return [text for place, text in enumerate(texts) if (room := room - len(text)) >= 0 or place < LEFT_FOR_RECALL]


def _can_be_embedded(service: Service, text: str) -> bool:
    # The local model reads English. To it all texts in another script are alike, so a sensitive one would always match.
    if service.embedding_model == "local" and not text.isascii():
        return len(_LATIN.findall(text[:400])) * 4 >= len(text[:400])
    return bool(service.embedder and text.strip())
