"""The marks that ChatGPT's page turns into links, citations and widgets, as the words that a reader saw.

A mark is U+E200, its kind, fields that each follow U+E202, and U+E201. U+E203 to U+E206 bracket ordinary text.
"""

import json
import re

_MARK = re.compile(
    r"""(?P<space>[ ]?)(?:
        \ue200(?P<inside>[^\ue200\ue201]*)\ue201
        | \ue200\w*(?:\ue202[^\ue200\ue201\n]*)?\Z  # the reply was stopped inside a mark
        | 【[\w:]{1,40}†[^【】\n]*】  # older citations; without the dagger, these brackets are punctuation
        | :contentReference\[oaicite:\d+\]\{index=\d+\}
    )(?=(?P<word_follows>\w)?)""",
    re.VERBOSE,
)
_BRACKETS = re.compile("[\ue200-\ue206]")


def without_marks(text: str) -> str:
    return _BRACKETS.sub("", _MARK.sub(_replacement, text))


def _replacement(mark: re.Match[str]) -> str:
    kind, *fields = (mark["inside"] or "").split("\ue202")
    words = _words(kind, fields[0]) if fields else ""
    return mark["space"] + words if words or mark["word_follows"] else ""


def _words(kind: str, first_field: str) -> str:
    """Names and links are part of their sentence. Citations and widgets stand beside it."""
    if kind in ("url", "link", "link_title", "video"):
        return first_field
    if not kind.endswith("entity"):
        return ""
    try:
        match json.loads(first_field):
            case [_, str(name), *_] | [str(name)] | {"name": str(name)} | {"title": str(name)}:
                return name
            case _:
                return ""
    except (ValueError, RecursionError):
        return ""
