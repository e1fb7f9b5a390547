"""Reads settings from a `.env` file."""

import io
import json
import os
from pathlib import Path

from dotenv.parser import parse_stream

from fast_memory.errors import ConfigurationError


def load_env_file(path: Path) -> None:
    """A variable that is already set wins. Values are taken as written: `$` in a password is only a character."""
    raw = path.read_bytes()
    try:
        text = raw.decode(json.detect_encoding(raw))  # UTF-8 or UTF-16, with or without a byte order mark
    except UnicodeDecodeError:
        raise ConfigurationError(f"{path} is not Unicode text. Save it as UTF-8.") from None

    found = {}
    for entry in parse_stream(io.StringIO(text, newline=None)):
        source = entry.original.string
        if entry.error or "\0" in source or (entry.key and entry.value is None):
            blank_lines_before = source.removesuffix(source.lstrip()).count("\n")
            line = entry.original.line + blank_lines_before
            # The line itself is not shown, as it may hold a key.
            raise ConfigurationError(f"{path}, line {line}: expected NAME=value, with any quotes closed")
        if entry.key and entry.value:
            found[entry.key] = entry.value
    for name, value in found.items():
        os.environb.setdefault(name.encode(), value.encode())  # as bytes, which every locale can hold
