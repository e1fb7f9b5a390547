"""Who is calling: the holder of the service key, or one end user with an OIDC token."""

import hmac
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from fast_memory import observability
from fast_memory.adapters import credentials
from fast_memory.errors import Forbidden, Invalid, Unauthorized
from fast_memory.records.caller import Caller
from fast_memory.records.fields import Name
from fast_memory.settings import Settings


@dataclass(frozen=True)
class Credential:
    subject: str | None  # None for the service key

    def acting_for(self, user_id: str | None) -> Caller:
        if self.subject is not None and user_id not in (None, self.subject):
            raise Forbidden("user_id: a token acts only for its own subject")
        user_id = user_id or self.subject
        if user_id is None:
            raise Invalid("user_id: Field required")
        observability.note_user(user_id)
        return Caller(user_id, is_owner=self.subject is None)

    def must_be_owner(self) -> None:
        if self.subject is not None:
            raise Forbidden("only the service key may read across users")


def authenticate(authorization: str | None, settings: Settings) -> Credential:
    scheme, _, token = (authorization or "").strip().partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer" or not token or not token.isascii():
        raise Unauthorized("send the header Authorization: Bearer <key>")
    if _is_service_key(token, settings, refresh=False):
        return Credential(None)
    if settings.oidc_issuer and settings.oidc_audience and token.count(".") == 2:
        return Credential(_subject(token, settings.oidc_issuer, settings.oidc_audience))
    if _is_service_key(token, settings, refresh=True):  # it may have been rotated in a moment ago
        return Credential(None)
    raise Unauthorized("the key is not valid")


def _is_service_key(token: str, settings: Settings, refresh: bool) -> bool:
    return any(hmac.compare_digest(token.encode(), key.encode()) for key in credentials.service_keys(settings, refresh))


def _subject(token: str, issuer: str, audience: str) -> str:
    from fast_memory.adapters.oidc import subject_of

    try:
        return TypeAdapter[str](Name).validate_python(subject_of(token, issuer, audience))
    except ValidationError:
        raise Unauthorized("the token's subject cannot be a user id") from None
