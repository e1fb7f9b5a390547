"""Puts a response's items into the order of roles that every chat template takes."""

from collections.abc import Iterable
from typing import Any

from fast_memory.llm.instructions import paragraphs
from fast_memory.mentions.view import GAP
from fast_memory.openai_api.request import ChatMessage
from fast_memory.records.requests import spoken_text


def in_turns(instructions: str | None, items: list[ChatMessage]) -> list[ChatMessage]:
    """One system message, and then the user and the assistant in turn. A gap stands for a message that is gone."""
    rules = [instructions, *(text_of(item) for item in items if item["role"] == "system")]
    system = paragraphs(*dict.fromkeys(rules))  # each request of a chain may repeat them
    messages: list[ChatMessage] = []
    for item in _joined(item for item in items if item["role"] != "system"):
        if not item.get("tool_calls"):  # thoughts are needed only to go on after a call
            item.pop("reasoning_content", None)
        if not messages and item["role"] != "user":
            messages.append({"role": "user", "content": GAP})
        elif messages and (messages[-1]["role"], item["role"]) == ("tool", "user"):
            messages.append({"role": "assistant", "content": GAP})
        is_empty = item["content"] is None and not item.get("tool_calls")
        messages.append(item | {"content": GAP} if is_empty else item)
    return [{"role": "system", "content": system}, *messages] if system else messages


def text_of(item: ChatMessage) -> str:
    content = item["content"]
    return content if isinstance(content, str) else str(spoken_text(content))


def _joined(items: Iterable[ChatMessage]) -> list[ChatMessage]:
    joined: list[ChatMessage] = []
    for item in items:
        if joined and joined[-1]["role"] == item["role"] != "tool":
            joined[-1] |= {name: _both(joined[-1].get(name), value) for name, value in item.items() if name != "role"}
        else:
            joined.append(dict(item))
    return joined


def _both(first: Any, second: Any) -> Any:
    if not (first and second):
        return first or second
    if isinstance(first, str) and isinstance(second, str):
        return paragraphs(first, second)
    return [*_as_list(first), *_as_list(second)]


def _as_list(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
