"""Embeddings from any OpenAI-compatible endpoint.

This is on every recall's path, so it is one plain HTTP call. The openai SDK would add a third of a second to a cold
start, and more to each call than the search itself takes.
"""

import base64
import json
import struct
import time
from contextlib import suppress
from typing import Any, Protocol

import urllib3

from fast_memory import deadline
from fast_memory.adapters import credentials
from fast_memory.errors import EmbeddingsRefused, EmbeddingsUnavailable
from fast_memory.settings import OPENAI_URL, Settings

_MOST_SECONDS = 30
_REST_SECONDS = 5
_DIMENSIONS = 512  # where the model lets us choose
_MOST_DIMENSIONS = 16_000  # the signs must fit in an index entry


class Embedder(Protocol):
    def embed(self, texts: list[str]) -> list[bytes]:
        """A vector of little-endian float32 for each text."""


class RemoteEmbedder:
    def __init__(self, model: str, settings: Settings) -> None:
        self._settings = settings
        self._options: dict[str, Any] = {"model": model, "encoding_format": "base64"}
        if model.startswith("text-embedding-3"):
            self._options["dimensions"] = _DIMENSIONS
        url = f"{(settings.embedding_url or settings.model_url or OPENAI_URL).rstrip('/')}/embeddings"
        self._path = urllib3.util.parse_url(url).request_uri
        self._pool = urllib3.connection_from_url(url, maxsize=16)
        self._resting_until = 0.0

    def embed(self, texts: list[str]) -> list[bytes]:
        response = self._post(json.dumps(self._options | {"input": texts}).encode())
        if response.status in (400, 413, 422):
            raise EmbeddingsRefused(f"the embedder refused the text with status {response.status}")
        if response.status != 200:
            raise EmbeddingsUnavailable(f"the embedder answered with status {response.status}")
        try:
            items = sorted(json.loads(response.data)["data"], key=lambda item: item.get("index", 0))
            vectors = [_vector(item["embedding"]) for item in items]
            (size,) = set(map(len, vectors))
            if len(vectors) == len(texts) and 0 < size <= 4 * _MOST_DIMENSIONS and size % 4 == 0:
                return vectors
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, struct.error):
            pass
        raise EmbeddingsUnavailable("the embedder's reply is not a list of vectors")

    def close(self) -> None:
        self._pool.close()

    def _post(self, body: bytes) -> urllib3.BaseHTTPResponse:
        # After a timeout, requests go straight to keywords for a while instead of each waiting in turn.
        if time.monotonic() < self._resting_until:
            raise EmbeddingsUnavailable("the embedder timed out a moment ago")
        settings = self._settings
        # The model's key is never sent to another server.
        key = settings.embedding_key or (None if settings.embedding_url else credentials.model_key(settings))
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        try:
            # A connection that was dropped while Lambda had the process frozen shows it only when it is used.
            with suppress(urllib3.exceptions.ProtocolError, urllib3.exceptions.SSLError):
                return self._send(body, headers)
            return self._send(body, headers)
        except urllib3.exceptions.HTTPError as error:
            if type(error) in (urllib3.exceptions.ReadTimeoutError, urllib3.exceptions.ConnectTimeoutError):
                self._resting_until = time.monotonic() + _REST_SECONDS
            raise EmbeddingsUnavailable("the embedder cannot be reached") from None

    def _send(self, body: bytes, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        timeout = urllib3.Timeout(total=deadline.timeout(_MOST_SECONDS))
        return self._pool.urlopen("POST", self._path, body, headers, retries=False, timeout=timeout)


def _vector(embedding: str | list[float]) -> bytes:
    # Some servers ignore `encoding_format`.
    return base64.b64decode(embedding) if isinstance(embedding, str) else struct.pack(f"<{len(embedding)}f", *embedding)
