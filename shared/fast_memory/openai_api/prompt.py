"""What the provider is sent: the caller's request with its roles as they were, and memory inside its messages."""

from typing import Any

from fast_memory.client.formats import Format
from fast_memory.llm.instructions import paragraphs
from fast_memory.openai_api.request import ChatMessage, OpenAIRequest
from fast_memory.recall.framing import memory_rules
from fast_memory.recall.recollect import Recollection
from fast_memory.records.caller import Caller
from fast_memory.settings import Settings

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
_END_USER_OPTIONS = (
    *("temperature", "top_p", "frequency_penalty", "presence_penalty", "stop", "seed", "response_format"),
    *("tools", "tool_choice", "parallel_tool_calls"),
)


def with_memory(messages: list[ChatMessage], recalled: Recollection, notice: str | None) -> list[ChatMessage]:
    """As the client's `with_memory` does it: the framing in the system message, the context in the user's."""
    chat, messages = Format(), list(messages)
    questions = [index for index, message in enumerate(messages) if message["role"] == "user"]
    if recalled.context and questions:
        messages[questions[-1]] = chat.with_context(messages[questions[-1]], recalled.context)
    elif recalled.context:
        messages.append({"role": "user", "content": recalled.context})
    instructions = paragraphs(memory_rules(recalled.entries, recalled.today, recalled.marks), notice)
    return list(chat.with_instructions({"messages": messages}, instructions)["messages"])


def provider_options(request: OpenAIRequest, caller: Caller, settings: Settings) -> dict[str, Any]:
    options = request.chat_options()
    if not caller.is_owner:
        return {"store": False, "model": settings.model} | _for_an_end_user(options, settings.max_output_tokens)
    if request.safety_identifier not in (None, caller.user_id):  # it names nobody here, so it is the provider's
        options["safety_identifier"] = request.safety_identifier
    return {"store": False} | options | {"model": request.model or settings.model}


def _for_an_end_user(options: dict[str, Any], most_tokens: int) -> dict[str, Any]:
    """An end user does not choose what the owner pays for. To some servers a limit of 0 or -1 means none."""
    asked = [limit for name in _OUTPUT_LIMITS if type(limit := options.get(name)) is int and limit > 0]
    allowed = {name: options[name] for name in _END_USER_OPTIONS if name in options}
    return allowed | {"max_completion_tokens": min([most_tokens, *asked])}
