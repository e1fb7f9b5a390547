"""Puts the client's part of the package into the wheel and the sdist.

A checkout has the package in ../shared and an sdist has it at its root, so no fixed path would do. Symbolic links
would, but git does not make them on Windows by default.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("__init__.py", "py.typed", "errors.py", "replies.py", "client")


class ClientFiles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        is_sdist = (root / "PKG-INFO").exists()
        sources = root if is_sdist else root.parent / "shared"
        for part in PARTS:
            build_data["force_include"][str(sources / "fast_memory" / part)] = f"fast_memory/{part}"
