"""Notices "remember that ...", which is extracted at once."""

import re

from fast_memory.records.rows import Message

_ASKS_TO_REMEMBER = re.compile(
    r"(?:^|[.!?,;\n] ?)(?:(?:please|also|and|oh|just|can you|could you) ){0,3}"
    r"(?:remember|(?:don['’]?t|do not) forget|keep in mind|make a note|note that|recuerda|souviens-toi|retiens"
    r"|merke? dir|ricorda|lembre-se|запомни)\b(?! (?:when|how|what|where|who|why|if|me|that time|the time)\b)"
    r"|记住|記住|覚えておいて|기억해",
    re.IGNORECASE,
)
_CUES = ("remember", "forget", "in mind", "note", "recuerda", "souviens", "retiens", "merk", "ricorda", "lembre")


def asks_to_remember(message: Message) -> bool:
    if message.role != "user":
        return False
    text = message.content.lower()
    if text.isascii() and not any(cue in text for cue in _CUES):  # twenty times as fast as the pattern
        return False
    return _ASKS_TO_REMEMBER.search(text.lstrip()) is not None
