"""Idempotency keys. Their outcomes hold ids and counts and no text, so they can outlive a forget and stop a retry."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import to_json

from fast_memory.adapters.cipher import as_hashed, hash_under, keyed_hash, seal, secret_of, unseal
from fast_memory.adapters.statements import Read, SqlFile, Statement
from fast_memory.errors import Conflict
from fast_memory.records.base import Record
from fast_memory.records.ids import digest
from fast_memory.records.rows import User

# A catalog key can give a fact away, so these are sealed with the secret, and lost with it.
_TELLING = ("knowledge_keys", "close_knowledge_keys", "unknown_knowledge_keys")


_sql = SqlFile(__file__)
# Stored keys are hashed with these names, so they must not change.
_OPERATIONS = {"remember": "RememberRequest", "answer": "AnswerRequest"}


class _Stored(Record):
    fingerprint: str
    outcome: dict[str, Any]


class IdempotencyKey:
    def __init__(self, user_id: str, operation: Literal["remember", "answer"], key: str, request: BaseModel) -> None:
        self.id = digest(_OPERATIONS[operation], key)
        self._user_id, self._key, self._request = user_id, key, request

    def read(self) -> Read[_Stored | None]:
        """Run it under the user's lock, and `outcome` then tells what it found."""
        self._stored = _sql("get", user_id=self._user_id, key=self.id).first(_Stored)
        return self._stored

    def outcome(self, user: User) -> dict[str, Any]:
        """What the first request with this key did. Empty if this is the first."""
        stored = self._stored.result
        if stored is None:
            return {}
        if self._differs(stored.fingerprint, user):
            raise Conflict("Idempotency-Key: this key was used for a different request")
        outcome = dict(stored.outcome)
        if sealed := outcome.pop("sealed", None):
            outcome |= unseal(user, self.id, bytes.fromhex(sealed)) or {}
        return outcome

    def save(self, user: User, outcome: Mapping[str, Any]) -> Statement:
        if telling := {name: outcome[name] for name in _TELLING if outcome.get(name)}:
            outcome = {**outcome, **{name: [] for name in telling}, "sealed": seal(user, self.id, telling).hex()}
        fingerprint = " ".join(self._fingerprint(user))
        return _sql("save", user_id=self._user_id, key=self.id, fingerprint=fingerprint, outcome=to_json(outcome))

    def _differs(self, stored: str, user: User) -> bool:
        era, by_key, by_secret = self._fingerprint(user)
        stored_era, *stored_by_key, stored_by_secret = stored.split()  # an earlier release stored none by the key
        return stored_by_secret != by_secret if stored_era == era else stored_by_key not in ([], [by_key])

    def _fingerprint(self, user: User) -> tuple[str, str, str]:
        """A forget replaces the secret. From then on only someone who has the key can test a request against it."""
        request = as_hashed(self._request.model_dump(exclude={"user_id"}))
        by_key, by_secret = hash_under(self._key.encode(), request), hash_under(secret_of(user), request)
        return keyed_hash(user, "era")[:8], by_key[:8], by_secret[:32]
