"""An OpenAI-compatible server on loopback whose replies a test scripts."""

import base64
import hashlib
import json
import re
import struct
import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DIMENSIONS = 256


class Raw(NamedTuple):
    """An HTTP reply as it is."""

    status: int
    body: bytes = b'{"error": {"message": "scripted failure"}}'


class Streamed(NamedTuple):
    """An event stream. A piece is text, a delta, raw bytes, or a function to call at that point.

    If the function returns False, the connection is cut there.
    """

    pieces: Iterable
    finish_reason: str | None = "stop"

    def events(self):
        for piece in self.pieces:
            delta = {"role": "assistant", "content": piece} if isinstance(piece, str) else piece
            yield _chunk([{"index": 0, "delta": delta}]) if isinstance(delta, dict) else piece
        if self.finish_reason:
            yield _chunk([{"index": 0, "delta": {}, "finish_reason": self.finish_reason}])
            yield _chunk([], usage={"prompt_tokens": 3, "completion_tokens": 7, "total_tokens": 10})
            yield b"data: [DONE]\n\n"


def _chunk(choices, **fields):
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, **fields}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def says(text, finish_reason="stop"):
    return {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}


def calls(name, **arguments):
    call = {"id": f"call-{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"message": {"role": "assistant", "content": None, "tool_calls": [call]}, "finish_reason": "tool_calls"}


def facts(*found):
    return json.dumps({"facts": list(found)})


def text_of(request):
    return "\n".join(str(message.get("content")) for message in request["messages"])


def _kind(request):
    if "input" in request:
        return "embedding"
    if (schema := request.get("response_format", {}).get("json_schema", {}).get("name")) in ("extraction", "searches"):
        return schema
    return "summary" if str(request["messages"][0].get("content")).startswith("Write a summary") else "answer"


class FakeModel:
    """Requests are of five kinds: answer, extraction, searches, summary and embedding.

    A reply is text, `says(...)`, `calls(...)`, `Raw(...)`, `Streamed(...)`, or a function of the request that gives
    one of those, or None for the default. By default an answer or a summary repeats what it was shown outside the
    system message, as a careless model might; an extraction finds nothing; and texts that share words, or `synonyms`,
    get similar vectors.
    """

    def __init__(self, tls=None):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        self._server.model = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{self._server.server_port}/v1"
        self.reset()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.requests = defaultdict(list)
        self.always = {}
        self.synonyms = {}
        self._scripts = defaultdict(deque)

    def script(self, kind, *replies):
        """The next replies of a kind. After them comes `always[kind]`, or the default."""
        self._scripts[kind].extend(replies)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def reply_to(self, request):
        kind = _kind(request)
        self.requests[kind].append(request)
        reply = self._scripts[kind].popleft() if self._scripts[kind] else self.always.get(kind)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Raw | Streamed):
            return reply
        if kind == "embedding":
            data = [{"index": index, "embedding": self._vector(text)} for index, text in enumerate(request["input"])]
            return Raw(200, json.dumps({"data": data}).encode())
        if reply is None:
            shown = " ".join(str(m.get("content")) for m in request["messages"] if m["role"] != "system")
            reply = facts() if kind == "extraction" else "You told me: " + re.sub(r"</?\w+>", "", shown)[-1000:]
        choice = says(reply) if isinstance(reply, str) else reply
        prompt_tokens = len(json.dumps(request)) // 4
        completion = {
            "id": "chatcmpl-fake",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, **choice}],
            "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 7, "total_tokens": prompt_tokens + 7},
        }
        return Raw(200, json.dumps(completion).encode())

    def _vector(self, text):
        vector = [0.0] * DIMENSIONS
        for word in re.findall(r"\w{4,}", text.lower()) or [text]:
            noise = hashlib.shake_128(self.synonyms.get(word, word).encode()).digest(DIMENSIONS)
            vector = [total + byte - 127.5 for total, byte in zip(vector, noise, strict=True)]
        return base64.b64encode(struct.pack(f"<{DIMENSIONS}f", *vector)).decode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        reply = self.server.model.reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if isinstance(reply, Streamed):
            self._stream(reply)
            return
        status, body = reply
        with suppress(ConnectionError):  # the caller may have given up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def _stream(self, reply):
        self.close_connection = True
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.send_header("Connection", "close")
            self.end_headers()
            for event in reply.events():
                if not callable(event):
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))
                elif event() is False:
                    return
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
