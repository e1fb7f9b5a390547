"""Everything that reads memory for a prompt: recall, answers, the chat endpoint, the tools and the catalog."""

from typing import Any

from aws_lambda_powertools.event_handler import Response

from fast_memory import replies
from fast_memory.api.app import Api
from fast_memory.api.call import Call
from fast_memory.api.event_stream import as_event_stream
from fast_memory.domain.chat_request import ChatRequest
from fast_memory.domain.requests import AnswerRequest, RecallRequest, ToolRequest
from fast_memory.errors import BadRequest, Invalid, ModelRefused, NotFound
from fast_memory.operations.answer import answer
from fast_memory.operations.chat import chat
from fast_memory.operations.generation import EXTRACTIVE
from fast_memory.operations.recall import recall
from fast_memory.operations.tools import call_tool, tool_schemas

app = Api()


@app.operation("POST", "/v1/recall")
def post_recall(call: Call, body: RecallRequest) -> replies.Recalled:
    """The memories and episodes that bear on a query, within a budget."""
    return recall(call.service, call.caller(body).user_id, body)


@app.operation("POST", "/v1/answer", headers=("Idempotency-Key",))
def post_answer(call: Call, body: AnswerRequest) -> replies.Answered:
    """Answer a question or a briefing, from the cache if nothing that it rests on has changed."""
    return answer(call.service, call.caller(body), body, call.header("Idempotency-Key"))


@app.operation("POST", "/v1/chat/completions", headers=("X-User-Id", "X-Session-Id", "X-Agent-Id"))
def post_chat(call: Call, body: ChatRequest) -> Any:
    """OpenAI's chat completions, with memory. Name the user in `user` or in X-User-Id."""
    user_id = call.header("X-User-Id") or body.user
    if body.user not in (None, user_id):
        raise Invalid("user: it differs from the header X-User-Id")
    if user_id is None and call.credential.subject is None:
        raise Invalid("user: name the user here or in the header X-User-Id")
    caller = call.credential.acting_for(user_id)
    try:
        completion = chat(call.service, caller, body, call.header("X-Session-Id"), call.header("X-Agent-Id"))
    except ModelRefused as refusal:  # here the request was the caller's own
        raise BadRequest(f"the model refused the request: {refusal.their_message}") from None
    if not body.stream:
        return completion
    include_usage = bool((body.stream_options or {}).get("include_usage"))
    return Response(200, "text/event-stream", as_event_stream(completion, include_usage))


@app.operation("GET", "/v1/models")
def get_models(call: Call) -> dict[str, Any]:
    """The configured model, in OpenAI's format."""
    name = call.service.settings.model if call.service.model else EXTRACTIVE
    return {"object": "list", "data": [{"id": name, "object": "model", "created": 0, "owned_by": "fast-memory"}]}


@app.operation("GET", "/v1/tools")
def get_tools(call: Call) -> replies.ToolList:
    """The memory tools' schemas, for your own agent loop."""
    return {"tools": tool_schemas()}


@app.operation("POST", "/v1/tools/call")
def post_tool_call(call: Call, body: ToolRequest) -> replies.ToolUse:
    """Run one memory tool. A call that is refused has `error` in its result, for the model to read."""
    return call_tool(call.service, call.caller(body).user_id, body)


@app.operation("GET", "/v1/knowledge/<key>")
def get_entry(call: Call, key: str) -> replies.Entry:
    """One entry of the catalog."""
    if entry := call.service.knowledge.catalog.get(key):
        return entry
    raise NotFound("key: the catalog has no such entry")


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return app.resolve(event, context)
