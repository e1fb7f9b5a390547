"""Users' text as it stands in a prompt: in tagged blocks that it cannot close."""

import re

OPEN, CLOSE = "<memory>\n", "</memory>"

_OUR_TAGS = re.compile(r"[<＜](?=[\s/\\\u200b-\u200f\u2060\ufeff]{0,20}(?:memory|summary|live_data|messages))", re.I)


def as_data(text: str) -> str:
    """Text that can neither close the block that it stands in nor open another."""
    return _OUR_TAGS.sub("‹", text) if "<" in text or "＜" in text else text


def as_line(text: str) -> str:
    is_one_line = text.isprintable() and "  " not in text and text == text.strip()
    return as_data(text if is_one_line else " ".join(text.split()))


def block(tag: str, text: str) -> str:
    return f"<{tag}>\n{as_data(text)}\n</{tag}>"


def without_context(text: str) -> str:
    """Takes out a block that we made and a caller passed back, so that memories do not feed on themselves."""
    before, opening, rest = text.partition(OPEN)
    inside, closing, after = rest.partition("\n" + CLOSE)
    ours = opening and closing and all(line[:1] == "#" or line[:4].isdecimal() for line in inside.split("\n"))
    return (before + after).strip() if ours else text
