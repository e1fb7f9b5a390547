"""Who is calling: the holder of a key, which has a role, or one end user with an OIDC token."""

import hmac
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from fast_memory import observability, replies
from fast_memory.adapters import credentials
from fast_memory.errors import Forbidden, Invalid, Unauthorized, Unavailable
from fast_memory.records.caller import Caller
from fast_memory.records.fields import Name
from fast_memory.records.roles import ACTIONS
from fast_memory.settings import Settings


@dataclass(frozen=True)
class Credential:
    role: replies.AccessRole
    subject: str | None = None  # a token's user

    def acting_for(self, user_id: str | None) -> Caller:
        if self.subject is not None and user_id not in (None, self.subject):
            raise Forbidden("user_id: a token acts only for its own subject")
        user_id = user_id or self.subject
        if user_id is None:
            raise Invalid("user_id: Field required")
        observability.note_user(user_id)
        return Caller(user_id, self.role)

    def public(self) -> replies.Access:
        return {"role": self.role, "actions": sorted(ACTIONS[self.role]), "user_id": self.subject}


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
    from fast_memory.adapters.oidc import subject_of

    try:
        return Credential("user", TypeAdapter[str](Name).validate_python(subject_of(token, issuer, audience)))
    except ValidationError:
        raise Unauthorized("the token's subject cannot be a user id") from None
