"""The passages that have no vector yet. A recall embeds them with its query, and saves the vectors."""

from collections.abc import Iterator

from fast_memory.adapters.statements import Statement
from fast_memory.recall.embedding import Embedding
from fast_memory.recall.owners import Owners
from fast_memory.records.rows import User
from fast_memory.service import Service
from fast_memory.store.index.embedding import Texts, read_latest_unembedded, save_unless_busy


class Waiting:
    """Let `read` travel with the owners' rows."""

    def __init__(self, service: Service, owners: Owners, embedding: Embedding) -> None:
        self._service, self._owners, self._embedding = service, owners, embedding
        self._most = embedding.most_waiting
        self.read = owners.each(lambda owner: read_latest_unembedded(service, owner.user_id, self._most + 1))

    def embed(self) -> None:
        self._embedding.call([*texts.values()][: self._most] for texts in self.read.result)
        if self._embedding.left_texts_waiting:  # the worker has more time, and finds any that is refused
            owners = self._owners.existing()
            self._service.queue.wake(*(user.user_id for owner, user, _ in owners if self.read.result[owner]))

    @property
    def are_all_embedded(self) -> bool:
        made = self._embedding.vectors
        return all(len(texts) <= self._most and made.keys() >= set(texts.values()) for texts in self.read.result)

    def vectors(self) -> dict[int, bytes]:
        """By joined position."""
        made = self._embedding.vectors
        return {start + at: made[text] for _, start, texts in self._embedded() for at, text in texts.items()}

    def saves(self) -> list[Statement]:
        made = self._embedding.vectors
        return [
            save for user, _, texts in self._embedded() for save in save_unless_busy(self._service, user, texts, made)
        ]

    def _embedded(self) -> Iterator[tuple[User, int, Texts]]:
        """For each owner who had some: their row, their first joined position and the texts."""
        for owner, user, start in self._owners.existing():
            waiting = self.read.result[owner]
            if texts := {position: text for position, text in waiting.items() if text in self._embedding.vectors}:
                yield user, start, texts
