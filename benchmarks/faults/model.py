"""A model whose replies show what it was told: the question's own word, and each room that its prompt names."""

import re
import time
from functools import partial
from typing import Any

from tests.support.fake_model import Streamed, text_of

ROOM = re.compile(r"room\d+r")  # the value of a space's fact
ENDING = "That is all."
_WORD = re.compile(r"w\d+w")
_PAUSE_SECONDS = 0.1  # so that faults and forgets land in the middle of streams


def opening(word: str) -> str:
    return f"You asked about {word}."


def reply_to(request: dict[str, Any], *, cut: bool = False) -> str | Streamed:
    """With `cut`, a stream's connection is closed before its last sentence."""
    words = _WORD.findall(request["messages"][-1]["content"]) or ["nothing"]
    rooms = sorted(set(ROOM.findall(text_of(request))))
    sentences = [opening(words[-1]), *(f"The team meets in {room}." for room in rooms)]
    if not request.get("stream"):
        return " ".join([*sentences, ENDING])
    pause = partial(time.sleep, _PAUSE_SECONDS)
    pieces = [piece for sentence in sentences for piece in (f"{sentence} ", pause)]
    return Streamed([*pieces, lambda: not cut, ENDING])
