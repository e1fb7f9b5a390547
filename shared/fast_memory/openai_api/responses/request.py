"""A request of OpenAI's Responses API, read as that of a chat completion. Each item of its input becomes a message."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from fast_memory.openai_api.request import ChatMessage, OpenAIRequest, checked_message
from fast_memory.records.fields import Items, Name, is_name

REFERENCE = "item_reference"  # stands as a role until the item has been looked up
_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}
# These tune what OpenAI's own servers add to a response, or keep of it.
_WITHOUT_EFFECT = ("include", "truncation", "max_tool_calls", "top_logprobs", "context_management")


def tool_call(call_id: str, name: str, arguments: str) -> ChatMessage:
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def tool_result(call_id: str, content: str | list[Any]) -> ChatMessage:
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def _as_message(item: Any) -> ChatMessage:
    if not isinstance(item, dict):
        raise ValueError("must be an object")
    kind = item.get("type") or ("message" if "role" in item else REFERENCE)
    match kind, item:
        case "message", {"role": str(role), "content": str() | list() as content} if role in _ROLES:
            return dict(checked_message({"role": _ROLES[role], "content": _content(content)}))
        case "function_call", {"call_id": call_id, "name": name, "arguments": str(arguments)} if is_name(name):
            return tool_call(_call_id(call_id), name, arguments)
        case "function_call_output", {"call_id": call_id, "output": str() | list() as output}:
            return tool_result(_call_id(call_id), _content(output))
        case "reasoning", _:
            return {"role": "assistant", "content": None, "reasoning_content": _thoughts(item)}
        case "item_reference", {"id": id} if is_name(id):
            return {"role": REFERENCE, "id": id}
    raise ValueError("must be a message, function_call, function_call_output, reasoning or item_reference, in full")


def _call_id(given: Any) -> str:
    if not (isinstance(given, str) and given):
        raise ValueError("call_id must be text")
    return given


def _thoughts(item: dict[str, Any]) -> str:
    parts = item.get("content") or item.get("summary")
    texts = (part.get("text") for part in parts if isinstance(part, dict)) if isinstance(parts, list) else ()
    return "".join(text for text in texts if isinstance(text, str))


def _content(given: str | list[Any]) -> str | list[Any]:
    """Plain text where that will do, since not every server takes parts."""
    if isinstance(given, str):
        return given
    parts = [_part(part) for part in given]
    return "\n".join(part["text"] for part in parts) if all("text" in part for part in parts) else parts


def _part(given: Any) -> dict[str, Any]:
    match given:
        case {"type": "input_text" | "output_text" | "text", "text": str(text)} | {"refusal": str(text)}:
            return {"type": "text", "text": text}
        case {"type": "input_image", "image_url": str(url)}:
            return {"type": "image_url", "image_url": {"url": url} | _only(given, "detail")}
        case {"type": "input_file"} if given.get("file_data") or given.get("file_id"):
            return {"type": "file", "file": _only(given, "file_data", "file_id", "filename")}
        case {"type": "input_audio", "input_audio": dict(audio)}:
            return {"type": "input_audio", "input_audio": audio}
    raise ValueError("each part must be text, an image_url, a file's data or id, or audio")


def _function(tool: Any) -> Any:
    if not (isinstance(tool, dict) and tool.get("type") == "function" and isinstance(tool.get("name"), str)):
        raise ValueError("must be a function with a name; the provider's own tools are not available")
    return tool


def _only(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if given.get(name) is not None}


def _as_items(given: Any) -> Any:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


class ResponsesRequest(OpenAIRequest):
    """Fields that are not named here are passed on to the model."""

    input: Annotated[
        Items[Annotated[dict[str, Any], BeforeValidator(_as_message)]],
        Field(min_length=1),
        BeforeValidator(_as_items, json_schema_input_type=str | list[dict[str, Any]]),
    ]
    instructions: str | None = None
    previous_response_id: Name | None = None
    store: bool | None = Field(default=None, description="Whether a later request may go on from this one.")
    tools: Items[Annotated[dict[str, Any], BeforeValidator(_function)]] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    text: dict[str, Any] | None = None
    reasoning: dict[str, Any] | None = None
    max_output_tokens: int | None = None
    metadata: dict[str, Any] | None = None
    background: Any = Field(default=None, description="Not available.")
    conversation: Any = Field(default=None, description="Not available.")
    prompt: Any = Field(default=None, description="Not available.")

    @field_validator("background", "conversation", "prompt")
    @classmethod
    def _not_available(cls, given: Any) -> None:
        if given:
            raise ValueError("is not available here")

    @field_validator("tool_choice")
    @classmethod
    def _one_function(cls, given: Any) -> Any:
        return _function(given) if isinstance(given, dict) else given

    def chat_options(self) -> dict[str, Any]:
        options = {name: value for name, value in super().chat_options().items() if name not in _WITHOUT_EFFECT}
        options |= {
            "max_completion_tokens": self.max_output_tokens,
            "reasoning_effort": (self.reasoning or {}).get("effort"),
            "verbosity": (self.text or {}).get("verbosity"),
            "response_format": self._response_format(),
        }
        if self.tools:  # without any, a chat completion request may not have the other two either
            choice = self.tool_choice
            options |= {
                "tools": [_chat_tool(tool) for tool in self.tools],
                "tool_choice": _chat_tool(choice) if isinstance(choice, dict) else choice,
                "parallel_tool_calls": self.parallel_tool_calls,
            }
        return {name: value for name, value in options.items() if value is not None}

    def _response_format(self) -> Any:
        wanted: Any = (self.text or {}).get("format")
        match wanted:
            case {"type": "json_schema"}:
                return {"type": "json_schema", "json_schema": _only(wanted, "name", "description", "schema", "strict")}
            case {"type": "text"}:
                return None
        return wanted


def _chat_tool(tool: dict[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": _only(tool, "name", "description", "parameters", "strict")}
