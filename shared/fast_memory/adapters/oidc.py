"""Checks an end user's token against the signing keys that its OpenID Connect issuer publishes."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from fast_memory import deadline
from fast_memory.adapters.refreshing import Refreshing
from fast_memory.errors import ConfigurationError, Unauthorized, Unavailable

if TYPE_CHECKING:
    from jwt import PyJWK

# Public-key algorithms only: with a symmetric one, whoever reads the published key could sign.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
CLOCK_SKEW_SECONDS = 5
LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}


@dataclass(frozen=True)
class _Issuer:
    name: str
    keys: "dict[str | None, PyJWK]"


def claims_of(token: str, issuer: str, audience: str) -> dict[str, Any]:
    """Of a valid token. `sub` is the user that it stands for."""
    import jwt

    try:
        key_id = jwt.get_unverified_header(token).get("kid")
        published = _issuer(issuer).get()
        if key_id not in published.keys:
            published = _issuer(issuer).get(refresh=True)
        if key_id not in published.keys:
            raise Unauthorized("the token was not signed by the issuer")
        claims = jwt.decode(
            token,
            published.keys[key_id],
            algorithms=ALGORITHMS,
            issuer=published.name,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iss", "sub"], "verify_aud": False},
        )
    except jwt.ExpiredSignatureError:
        raise Unauthorized("the token has expired") from None
    except (jwt.PyJWTError, UnicodeError):
        raise Unauthorized("the bearer is neither the service key nor a valid token") from None
    if audience not in _audiences(claims):
        raise Unauthorized("the token is for another audience")
    if not claims["sub"]:
        raise Unauthorized("the token names no user")
    return dict(claims)


def _audiences(claims: dict[str, Any]) -> list[Any]:
    # Cognito's access tokens have no `aud`: they name the app in `client_id`.
    named = claims.get("aud", claims.get("client_id") if claims.get("token_use") == "access" else None)
    return named if isinstance(named, list) else [named]


@cache
def _issuer(url: str) -> Refreshing[_Issuer]:
    return Refreshing(lambda: _discover(url.rstrip("/")))


def _discover(url: str) -> _Issuer:
    import jwt

    discovery = _get_json(f"{url}/.well-known/openid-configuration")
    # Auth0's name ends in a slash and Cognito's does not. The setting may have it either way.
    name = str(discovery.get("issuer"))
    if name.rstrip("/") != url:
        raise ConfigurationError("FAST_MEMORY_OIDC_ISSUER is not the name that the issuer gives itself")
    try:
        keys = jwt.PyJWKSet.from_dict(_get_json(str(discovery.get("jwks_uri")))).keys
    except jwt.PyJWTError:
        raise Unavailable("the token's issuer publishes no usable key") from None
    return _Issuer(name, {key.key_id: key for key in keys if key.public_key_use in ("sig", None)})


def _get_json(url: str) -> dict[str, Any]:
    import urllib3

    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in LOOPBACK_HOSTS:
        raise ConfigurationError("FAST_MEMORY_OIDC_ISSUER and its jwks_uri must be https URLs")
    try:
        with urllib3.PoolManager(retries=False, timeout=urllib3.Timeout(total=deadline.timeout(3))) as http:
            response = http.request("GET", url)
        document = response.json() if response.status == 200 else None
    except (urllib3.exceptions.HTTPError, ValueError):
        raise Unavailable("the token's issuer cannot be reached") from None
    if not isinstance(document, dict):
        raise Unavailable(f"the token's issuer answered {response.status} without its keys")
    return document
