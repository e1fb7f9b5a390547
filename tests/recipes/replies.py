"""Scripted replies in the providers' own formats."""

import json

from tests.client.streams import events
from tests.support.fake_model import Raw

TURN = ["Suggest a dinner.", "Lentil soup."]
SOUP = [{"type": "thinking", "thinking": "Steak?", "signature": "s"}, {"type": "text", "text": TURN[1]}]


def soup(request):
    """In OpenAI's format or Anthropic's, streamed if that was asked for."""
    if request["model"].startswith("claude"):
        return claude(*SOUP)(request)
    return Raw(200, b"".join(events("Lentil ", "soup."))) if request.get("stream") else TURN[1]


def streamed_call(name):
    call = {"index": 0, "id": "c", "type": "function", "function": {"name": name, "arguments": "{}"}}
    choice = {"index": 0, "delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
    return Raw(200, f"data: {json.dumps({'id': 'c', 'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())


def claude(*blocks):
    stop = {"stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    begun = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}

    def stream():
        yield {"type": "message_start", "message": begun}
        for index, block in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block | {"text": ""}}
            for letter in block.get("text", ""):
                yield {"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": letter}}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}

    def reply(request):
        if not request.get("stream"):
            return Raw(200, json.dumps(begun | stop | {"content": blocks}).encode())
        return Raw(200, "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream()).encode())

    return reply
