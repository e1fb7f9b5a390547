"""An OpenAI-compatible server that answers at once.

A text's vector is the sum of a fixed random vector for each word, so texts that share words are similar.
"""

import base64
import json
import re
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
FIRST_WORD = "Here"
Json = dict[str, Any]


@cache
def _word_vector(word: str) -> NDArray[np.float32]:
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS, dtype=np.float32)


def _embedding(text: str, encoding: str | None) -> str | list[float]:
    vector = np.sum([_word_vector(word) for word in re.findall(r"\w+", text.lower()) or [""]], axis=0)
    vector /= np.linalg.norm(vector)
    if encoding == "base64":
        return base64.b64encode(vector.astype("<f4").tobytes()).decode()
    numbers: list[float] = vector.astype(float).round(8).tolist()
    return numbers


def _schema_name(request: Json) -> str:
    return str(request.get("response_format", {}).get("json_schema", {}).get("name"))


def wants_extraction(request: Json) -> bool:
    return _schema_name(request) == "extraction"


def _plain_reply(request: Json) -> str:
    if wants_extraction(request):
        return '{"facts": []}'
    if _schema_name(request) == "searches":  # for deep recall: the last lines that it was shown
        return json.dumps({"searches": request["messages"][-1]["content"].splitlines()[-8:]})
    return f"{FIRST_WORD} is a short answer that draws on what you told me."


@contextmanager
def model_stub(reply: Callable[[Json], str] = _plain_reply) -> Iterator[str]:
    """Yields the base URL. `reply` gives the text for each chat request."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.reply = reply
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def _http_chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


class _Server(ThreadingHTTPServer):
    reply: Callable[[Json], str]


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("stream"):
            self._stream(request)
            return
        reply = self._embeddings(request) if self.path.endswith("/embeddings") else self._completion(request)
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        body = json.dumps({"model": request["model"], "usage": usage, **reply}).encode()
        # One write: a reply in two packets can stall on a delayed acknowledgement.
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)

    def _stream(self, request: Json) -> None:
        """A word at a time, with a pause after the first, as a model writes."""

        def event(delta: Json, finish_reason: str | None = None) -> bytes:
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            chunk = {"id": "stub", "object": "chat.completion.chunk", "model": request["model"], "choices": [choice]}
            return _http_chunk(f"data: {json.dumps(chunk)}\n\n".encode())

        first, *rest = (event({"content": word}) for word in re.findall(r"\s*\S+", self.server.reply(request)))
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
        self.wfile.write(head + first)
        time.sleep(0.02)
        self.wfile.write(b"".join([*rest, event({}, "stop"), _http_chunk(b"data: [DONE]\n\n"), _http_chunk(b"")]))

    def _embeddings(self, request: Json) -> Json:
        texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
        data = [
            {"object": "embedding", "index": index, "embedding": _embedding(text, request.get("encoding_format"))}
            for index, text in enumerate(texts)
        ]
        return {"object": "list", "data": data}

    def _completion(self, request: Json) -> Json:
        message = {"role": "assistant", "content": self.server.reply(request)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {"id": "stub", "object": "chat.completion", "created": 0, "choices": [choice]}
