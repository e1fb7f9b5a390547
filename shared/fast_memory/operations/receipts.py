"""Idempotency keys. A receipt holds ids and counts and no text, so it can outlive a forget and still stop a retry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from fast_memory.adapters.cache import keyed_hash, seal, unseal
from fast_memory.domain.records import User, digest
from fast_memory.errors import Conflict
from fast_memory.sql import Rows, Statement, sql

# A catalog key can give a fact away, so these are sealed with the secret, and lost with it.
_TELLING = ("knowledge_keys", "unknown_knowledge_keys")


@dataclass(frozen=True)
class Receipt:
    user_id: str
    key: str
    request: BaseModel

    @property
    def id(self) -> str:
        return digest(type(self.request).__name__, self.key)

    def read(self) -> Statement:
        return sql("users.receipt", user_id=self.user_id, key=self.id)

    def outcome(self, user: User, read: Rows) -> Any:
        """What the first request with this key did, or None if this is the first."""
        stored = read.value()
        if stored is None:
            return None
        era, fingerprint = self._fingerprint(user).split()
        if stored["fingerprint"].startswith(era) and not stored["fingerprint"].endswith(fingerprint):
            raise Conflict("Idempotency-Key: this key was used for a different request")
        outcome = stored["outcome"]
        sealed = outcome.pop("sealed", None)
        return outcome | ((sealed and unseal(user, self.id, bytes.fromhex(sealed))) or {})

    def save(self, user: User, outcome: Mapping[str, Any]) -> Statement:
        if telling := {name: outcome[name] for name in _TELLING if outcome.get(name)}:
            outcome = {**outcome, **{name: [] for name in telling}, "sealed": seal(user, self.id, telling).hex()}
        fingerprint = self._fingerprint(user)
        return sql(
            "users.save_receipt", user_id=self.user_id, key=self.id, fingerprint=fingerprint, outcome=to_json(outcome)
        )

    def _fingerprint(self, user: User) -> str:
        # Keyed by the secret, so that after a forget it can no longer confirm a guess at the text.
        return f"{keyed_hash(user, 'era')[:8]} {keyed_hash(user, self.request.model_dump(exclude={'user_id'}))[:32]}"
