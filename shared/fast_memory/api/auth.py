"""Who is calling: the holder of a key, which has a role, or one end user with an OIDC token."""

import hmac
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from fast_memory import observability, replies
from fast_memory.adapters import credentials
from fast_memory.errors import Forbidden, Invalid, Unauthorized, Unavailable
from fast_memory.records.caller import Caller
from fast_memory.records.fields import Name, is_name
from fast_memory.records.roles import ACTIONS
from fast_memory.records.spaces import stored_id
from fast_memory.settings import Settings


@dataclass(frozen=True)
class Credential:
    role: replies.AccessRole
    subject: str | None = None  # a token's user
    spaces: frozenset[str] = frozenset()  # those that a token may read

    def acting_for(self, user_id: str | None) -> Caller:
        if self.subject is not None and user_id not in (None, self.subject):
            raise Forbidden("user_id: a token acts only for its own subject")
        user_id = user_id or self.subject
        if user_id is None:
            raise Invalid("user_id: Field required")
        observability.note_user(user_id)
        return Caller(user_id, self.role)

    def acting_in(self, space_id: str, action: replies.Action) -> Caller:
        self.check_spaces([space_id], "space_id")
        if self.role == "user" and action not in ("read", "recall"):
            raise Forbidden("space_id: a token may only list and recall what a space holds")
        observability.note_space(space_id)
        return Caller(stored_id(space_id), self.role)

    def check_spaces(self, spaces: list[str], field: str) -> None:
        if self.role == "user" and not self.spaces.issuperset(spaces):
            raise Forbidden(f"{field}: a token reads only the spaces in its `spaces` claim")

    def public(self) -> replies.Access:
        spaces = sorted(self.spaces) if self.role == "user" else None
        return {"role": self.role, "actions": sorted(ACTIONS[self.role]), "user_id": self.subject, "spaces": spaces}


def authenticate(authorization: str | None, settings: Settings) -> Credential:
    scheme, _, token = (authorization or "").strip().partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer" or not token or not token.isascii():
        raise Unauthorized("send the header Authorization: Bearer <key>")
    could_be_token = token.count(".") == 2
    try:
        if role := _role_of_key(token, settings, refresh=False):
            return Credential(role)
    except Unavailable:  # a token needs none of the secrets
        if not (settings.oidc_issuer and could_be_token):
            raise
    if settings.oidc_issuer and settings.oidc_audience and could_be_token:
        return _from_token(token, settings.oidc_issuer, settings.oidc_audience)
    if role := _role_of_key(token, settings, refresh=True):  # it may have been rotated in a moment ago
        return Credential(role)
    raise Unauthorized("the key is not valid")


def _role_of_key(token: str, settings: Settings, refresh: bool) -> replies.AccessRole | None:
    for role, keys in credentials.keys_by_role(settings, refresh):
        if any(hmac.compare_digest(token.encode(), key.encode()) for key in keys):
            return role
    return None


def _from_token(token: str, issuer: str, audience: str) -> Credential:
    from fast_memory.adapters.oidc import claims_of

    claims = claims_of(token, issuer, audience)
    named = claims.get("spaces")
    spaces = frozenset(str(name) for name in (named if isinstance(named, list) else [named]) if is_name(name))
    try:
        return Credential("user", TypeAdapter[str](Name).validate_python(str(claims["sub"])), spaces)
    except ValidationError:
        raise Unauthorized("the token's subject cannot be a user id") from None
