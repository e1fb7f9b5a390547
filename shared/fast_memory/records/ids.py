"""How ids are made."""

import hashlib
import json
import secrets


def new_id() -> str:
    return secrets.token_hex(16)


def digest(*parts: object) -> str:
    """Stored slots and tombstones are made with this, so it cannot change without a migration."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
