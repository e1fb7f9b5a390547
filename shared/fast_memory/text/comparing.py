"""Whether two wordings say the same."""

import re
import unicodedata

_AGAINST = re.compile(
    r"n't\b|\b(?:not|no|never|cannot|without|hat(?:e[sd]?|ing)|dislik\w+|detest\w*|loath\w+|despis\w+|avoid\w*"
    r"|died|dead|disgust\w*|stopped|quit(?:s|ting)?|former\w*|used to"
    r"|nicht|kein\w*|hass\w+|pas|jamais|déteste\w*|nunca|odia\w*|não|non|niet|ikke|inte|не|нет)\b"
    r"|[不没沒]|讨厌|嫌い|ない|ません|싫|않"
)


def plain(text: object) -> str:
    """What is left of a text when case, spacing and a closing stop do not count."""
    return " ".join(str(text).casefold().replace("’", "'").split()).rstrip(".!。")


def usual_key(key: str) -> str:
    """In small letters of the ordinary width, and without spaces around it."""
    return unicodedata.normalize("NFKC", key).lower().strip()


def is_against(text: str) -> bool:
    """Whether a statement denies or dislikes. It keeps "likes olives" apart from "can't stand olives"."""
    return _AGAINST.search(plain(text)) is not None
