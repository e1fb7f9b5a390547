"""A model's instructions are a file each, beside the code that uses them.

Users' text never goes into a system message. It stands in tagged blocks that it cannot close.
"""

from functools import cache
from pathlib import Path


@cache
def instructions(module: str, name: str) -> str:
    return Path(module).with_name(f"{name}.md").read_text(encoding="utf-8").strip()


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))
