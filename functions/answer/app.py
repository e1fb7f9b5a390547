"""Everything that reads memory for a prompt: recall, answers, OpenAI's routes, the tools and the catalog."""

from typing import Any

from fast_memory import replies
from fast_memory.adapters.openai_model import as_openai_tool
from fast_memory.answer.answer import answer
from fast_memory.answer.generation import EXTRACTIVE
from fast_memory.answer.tools import call_tool, memory_tools
from fast_memory.api.app import Api
from fast_memory.api.call import Call
from fast_memory.api.reply_size import within_limit
from fast_memory.api.routing import Response
from fast_memory.catalog import browse
from fast_memory.errors import Invalid
from fast_memory.openai_api.chat import Chat
from fast_memory.openai_api.completions import ChatWire, SentMessages
from fast_memory.openai_api.delivery import deliver
from fast_memory.openai_api.dialect import Wire
from fast_memory.openai_api.request import ChatRequest, Controls, OpenAIRequest
from fast_memory.openai_api.responses.chain import Chain
from fast_memory.openai_api.responses.request import ResponsesRequest
from fast_memory.openai_api.responses.wire import ResponsesWire
from fast_memory.recall.recall import recall
from fast_memory.records.caller import Caller
from fast_memory.records.requests import AnswerRequest, RecallRequest, ToolRequest

app = Api()


@app.operation("POST", "/v1/recall")
def post_recall(call: Call, body: RecallRequest) -> replies.Recalled:
    """The memories and episodes that bear on a query, within a budget."""
    if body.effort == "deep":  # it would use up the user's model calls
        call = call.as_action("answer")
    return recall(call.service, call.caller(body), body)


@app.operation("POST", "/v1/answer", headers=("Idempotency-Key",))
def post_answer(call: Call, body: AnswerRequest) -> replies.Answered:
    """Answer a question or a briefing, from the cache if nothing that it rests on has changed."""
    return answer(call.service, call.caller(body), body, call.header("Idempotency-Key"))


@app.operation("POST", "/v1/chat/completions", streams=True)
def post_chat(call: Call, controls: Controls, body: ChatRequest) -> Any:
    """OpenAI's chat completions, with memory. Name the user in `user`, `safety_identifier` or X-User-Id."""
    caller = _caller(call, controls, body)
    chat = Chat(call.service, caller, body, controls, SentMessages(caller, body, controls))
    return _reply(call, body, chat, ChatWire(body))


@app.operation("POST", "/v1/responses", streams=True)
def post_response(call: Call, controls: Controls, body: ResponsesRequest) -> Any:
    """OpenAI's Responses API, with memory. Name the user in `user`, `safety_identifier` or X-User-Id."""
    caller = _caller(call, controls, body)
    chain = Chain(call.service, caller, body, controls)
    chat = Chat(call.service, caller, body, controls, chain)
    return _reply(call, body, chat, ResponsesWire(body, chain.id, chain.is_kept))


def _caller(call: Call, controls: Controls, body: OpenAIRequest) -> Caller:
    user_id = controls.user_id or body.user or body.safety_identifier
    if body.user not in (None, user_id):
        raise Invalid("user: it differs from the header X-User-Id")
    if user_id is None and call.credential.subject is None:
        raise Invalid("user: name the user here, in safety_identifier or in the header X-User-Id")
    call.credential.check_spaces(controls.spaces, "X-Spaces")
    return call.credential.acting_for(user_id)


def _reply(call: Call, body: OpenAIRequest, chat: Chat, wire: Wire) -> Response:
    delivered = deliver(chat, wire, bool(body.stream), call.outlet)
    return Response(200, None, within_limit(delivered.body), delivered.headers)


@app.operation("GET", "/v1/models")
def get_models(call: Call) -> dict[str, Any]:
    """The configured model, in OpenAI's format."""
    name = call.service.settings.model if call.service.model else EXTRACTIVE
    return {"object": "list", "data": [{"id": name, "object": "model", "created": 0, "owned_by": "fast-memory"}]}


@app.operation("GET", "/v1/tools")
def get_tools(call: Call) -> replies.ToolList:
    """The memory tools' schemas, for your own agent loop."""
    return {"tools": [as_openai_tool(tool) for tool in memory_tools()]}


@app.operation("POST", "/v1/tools/call")
def post_tool_call(call: Call, body: ToolRequest) -> replies.ToolUse:
    """Run one memory tool. A call that is refused has `error` in its result, for the model to read."""
    return call_tool(call.service, call.caller(body).user_id, body)


@app.operation("GET", "/v1/knowledge/<key>")
def get_entry(call: Call, key: str) -> replies.Entry:
    """One entry of the catalog."""
    return browse.get_entry(call.service, key)


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return app.resolve(event, context)
