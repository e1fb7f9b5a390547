"""Memory for the chat model that a LangGraph node calls: `model = remembering(model)`.

What was recalled goes only to the model, and never into the graph's state or its checkpoints.
"""

import asyncio
from typing import Any

from langchain_core.messages import BaseMessage, SystemMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from typing_extensions import Unpack

from fast_memory.client.asynchronous import AnyClient
from fast_memory.client.formats import Format, text_of
from fast_memory.client.options import RecallOptions
from fast_memory.client.turn import Binding, OnError, Turn, warn

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


def remembering(
    model: Runnable[Any, Any],
    user_id: str | None = None,
    *,
    memory: AnyClient | None = None,
    on_error: OnError = warn,
    **options: Unpack[RecallOptions],
) -> Runnable[Any, Any]:
    """`with_memory` for a LangChain chat model. The run's `user_id` and `thread_id` name the user and session."""
    binding = Binding(user_id, memory, on_error, options)

    def invoke(messages: Any, config: RunnableConfig) -> Any:
        turn = _turn(binding, messages, config)
        reply = model.invoke(_messages_with_memory(turn), config)
        turn.store(_text(reply))
        return reply

    async def ainvoke(messages: Any, config: RunnableConfig) -> Any:
        turn = _turn(binding, messages, config)
        reply = await model.ainvoke(await asyncio.to_thread(_messages_with_memory, turn), config)
        await asyncio.to_thread(turn.store, _text(reply))
        return reply

    return RunnableLambda(invoke, ainvoke, name="remembering")


def _turn(binding: Binding, given: Any, config: RunnableConfig) -> Turn:
    messages = [
        {"role": getattr(each, "role", _ROLES.get(each.type, each.type)), "content": each.content, "original": each}
        for each in _as_messages(given)
    ]
    run = {name: value for name, value in config.get("configurable", {}).items() if value is not None}
    user_id, thread_id = (str(run.get(name, "")) or None for name in ("user_id", "thread_id"))
    return Turn(binding, Format(), {"messages": messages, "user": user_id}, thread_id)


def _as_messages(given: Any) -> list[BaseMessage]:
    """A chat model takes a prompt, one text, or a list of messages in any of several forms."""
    if isinstance(given, PromptValue):
        given = given.to_messages()
    return list(convert_to_messages([given] if isinstance(given, str) else given))


def _messages_with_memory(turn: Turn) -> list[BaseMessage]:
    return [
        message.get("original", SystemMessage("")).model_copy(update={"content": message["content"]})
        for message in turn.request_with_memory()["messages"]
    ]


def _text(reply: Any) -> str:
    """Structured output is not a message."""
    return text_of(reply, "") if isinstance(reply, BaseMessage) else ""
