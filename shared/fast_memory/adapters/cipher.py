"""Hashes and encryption under a user's secret. A forget replaces the secret, and so undoes them all.

Where the user was read with spaces, their secrets count too.
"""

import hmac
import json
import os
from typing import Any

from fast_memory.records.rows import User

_NONCE_BYTES = 12


def keyed_hash(user: User, *parts: object) -> str:
    return hash_under(secret_of(user), as_hashed(*parts))


def secret_of(user: User) -> bytes:
    return bytes.fromhex(user.secret + "".join(space.secret for space in user.spaces))


def as_hashed(*parts: object) -> bytes:
    return json.dumps(parts, sort_keys=True, default=str).encode()


def hash_under(key: bytes, text: bytes) -> str:
    return hmac.digest(key, text, "sha256").hex()


def secret_name(user: User) -> str:
    """Tells the user's own secret from their earlier ones, and gives nothing of it away."""
    return hash_under(bytes.fromhex(user.secret), b"name")[:16]


def seal(user: User, name: str, entry: Any) -> bytes:
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + bytes(_cipher(user).encrypt(nonce, json.dumps(entry, ensure_ascii=False).encode(), name.encode()))


def unseal(user: User, name: str, sealed: bytes) -> Any:
    """None if it was sealed with another secret, or under another name."""
    from cryptography.exceptions import InvalidTag

    try:
        return json.loads(_cipher(user).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], name.encode()))
    except (InvalidTag, ValueError):
        return None


def _cipher(user: User) -> Any:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(bytes.fromhex(keyed_hash(user, "cipher")))
