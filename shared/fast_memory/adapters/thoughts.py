"""Takes a reasoning model's thoughts out of its reply. They hold drafts and guesses, which must not be stored."""

import json
import re

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning)"
_MARKS = (
    (rf"<{_NAME}>", rf"</{_NAME}>"),
    (r"\[think\]", r"\[/think\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|channel\|>analysis", r"<\|channel\|>final<\|message\|>"),
)
# Thoughts that were cut off run to the end.
_ANY_BLOCK = "|".join(rf"{opening}.*?(?:{closing}|\Z)" for opening, closing in _MARKS)
_LEADING = re.compile(rf"\A(?:\s*(?:{_ANY_BLOCK}))+\s*", re.DOTALL | re.IGNORECASE)
# Some chat templates write the opening tag themselves. After a space or a quote, the tag is only being talked about.
_UNOPENED = re.compile(r"""\A(?:(?!<think>).)*?(?:(?<![ `'"])</think>|</think>(?=\n))\s*""", re.DOTALL)
_CODE_OR_LATER = re.compile(r"(?P<code>```.*?```)|^<(think|thinking)>.*?(?:</\2>\s*|\Z)", re.DOTALL | re.MULTILINE)


def without_thoughts(reply: str) -> str:
    if not any(map(reply.__contains__, "<[◁")) or _is_json(reply):  # in JSON, any tag is inside a string
        return reply
    thoughts = _LEADING.match(reply) or _UNOPENED.match(reply)
    rest = reply[thoughts.end() :] if thoughts else reply
    return _CODE_OR_LATER.sub(lambda found: found["code"] or "", rest)


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip().removeprefix("```json").strip("`"), strict=False)
    except (ValueError, RecursionError):
        return False
    return True
