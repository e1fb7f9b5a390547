"""Masks credentials before text is stored."""

import re

MASK = "[secret]"
_SECRET = re.compile(r"\bsk-[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b|(?<=password is )[^\s\[]\S*|\b4\d{3}(?:[ -]?\d{4}){3}\b")


def mask_secrets(text: str) -> str:
    return _SECRET.sub(MASK, text)
