"""A provider with the habits that a test gives it."""

import json
from typing import Any, NamedTuple

from tests.deploy.servers import Server
from tests.support.fake_model import facts

SAID = "I play the cello"
FOUND = facts({"content": "Plays the cello", "quote": SAID})


class Call(NamedTuple):
    path: str
    headers: Any
    body: bytes


def refuses(message, status=400, headers=None, **fields):
    return status, headers or {}, {"error": {"message": message, **fields}}


def replies(content, finish_reason="stop", **fields):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **fields},
        "finish_reason": finish_reason,
    }
    return 200, {}, {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def is_extraction(request):
    return '{"facts"' in request["messages"][0]["content"]


class Provider(Server):
    """`habit(request)` gives a reply, or None for the usual one."""

    def __init__(self):
        self.habit = lambda request: None
        self.calls = []

    @property
    def requests(self):
        return [json.loads(call.body) for call in self.calls]

    def respond(self, method, path, headers, body):
        self.calls.append(Call(path, headers, body))
        request = json.loads(body)
        return self.habit(request) or _usual_reply(request)


def _usual_reply(request):
    vector = [1.0] * 8
    match request:
        case {"input": texts}:
            return 200, {}, {"data": [{"embedding": vector} for _ in texts]}
        case {"inputText": _}:
            return 200, {}, {"embedding": vector}
        case {"texts": texts}:
            return 200, {}, {"embeddings": {"float": [vector for _ in texts]}}
    return replies(FOUND if is_extraction(request) else "Hello")
