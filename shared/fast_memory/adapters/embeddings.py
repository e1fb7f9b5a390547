"""Embeddings from any OpenAI-compatible endpoint.

This is on every recall's path, so it is one plain HTTP call. The openai SDK would add a third of a second to a cold
start, and more to each call than the search itself takes.
"""

import base64
import json
import struct
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Protocol

import urllib3

from fast_memory import deadline
from fast_memory.adapters import credentials
from fast_memory.adapters.adaptations import FOR_EMBEDDINGS, Adaptations, Request
from fast_memory.adapters.meanwhile import overlapping_pool
from fast_memory.adapters.refusals import Refusal
from fast_memory.errors import EmbeddingsRefused, EmbeddingsUnavailable
from fast_memory.settings import OPENAI_URL, Settings

_MOST_SECONDS = 30
_MOST_CONNECTIONS = 16
_NO_RETRIES = urllib3.Retry(False)
_REST_SECONDS = 5
_MOST_REST_SECONDS = 60
DIMENSIONS = 512  # where the model lets us choose
_MOST_DIMENSIONS = 16_000  # the signs must fit in an index entry

Embedding = str | list[float]  # a string is base64


class Embedder(Protocol):
    quick_batch: int  # how many short texts it can embed while a request waits

    def embed(self, texts: list[str]) -> list[bytes]:
        """A vector of little-endian float32 for each text."""


class _TimedOut(Exception):
    pass


class RemoteEmbedder(ABC):
    def __init__(self) -> None:
        self._pools: dict[str, tuple[urllib3.HTTPConnectionPool, str]] = {}  # with the path, by URL
        self._resting_until, self._reason_to_rest = 0.0, ""

    def embed(self, texts: list[str]) -> list[bytes]:
        if time.monotonic() < self._resting_until:
            raise EmbeddingsUnavailable(self._reason_to_rest)
        try:
            vectors = [_vector(embedding) for embedding in self._embeddings(texts)]
            (size,) = set(map(len, vectors))
            if len(vectors) == len(texts) and 0 < size <= 4 * _MOST_DIMENSIONS and size % 4 == 0:
                return vectors
        except _TimedOut:
            if len(texts) == 1:  # an embedder that is too slow for a batch may be quick enough for a query
                self._rest(_REST_SECONDS, "the embedder timed out a moment ago")
            raise EmbeddingsUnavailable("the embedder timed out") from None
        except Refusal as refusal:
            cause = refusal.describe("embedder")
            if refusal.needs_the_owner or refusal.wait:
                self._rest(min(refusal.wait or _MOST_REST_SECONDS, _MOST_REST_SECONDS), cause)
            may_be_the_text = refusal.blames_the_request and refusal.status in (400, 413, 422)
            raise (EmbeddingsRefused if may_be_the_text else EmbeddingsUnavailable)(cause) from None
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, struct.error):
            pass
        raise EmbeddingsUnavailable("the embedder's reply is not a list of vectors")

    def close(self) -> None:
        while self._pools:
            _, (pool, _) = self._pools.popitem()
            pool.close()

    @abstractmethod
    def _embeddings(self, texts: list[str]) -> list[Embedding]: ...

    @abstractmethod
    def _authorization(self, url: str, body: bytes) -> dict[str, str]: ...

    def _post(self, url: str, request: Request) -> Any:
        body = json.dumps(request).encode()
        response = self._send(url, body, {"Content-Type": "application/json"} | self._authorization(url, body))
        if response.status != 200:
            raise Refusal(response.status, response.headers, response.data, request)
        return json.loads(response.data)

    def _send(self, url: str, body: bytes, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        def attempt() -> urllib3.BaseHTTPResponse:
            timeout = urllib3.Timeout(total=deadline.timeout(_MOST_SECONDS))
            pool, path = self._pools.get(url) or self._pools.setdefault(url, _pool_and_path(url))
            return pool.urlopen("POST", path, body, headers, retries=_NO_RETRIES, redirect=False, timeout=timeout)

        try:
            # A connection that was dropped while Lambda had the process frozen shows it only when it is used.
            with suppress(urllib3.exceptions.ProtocolError, urllib3.exceptions.SSLError):
                return attempt()
            return attempt()
        except urllib3.exceptions.HTTPError as error:
            if type(error) in (urllib3.exceptions.ReadTimeoutError, urllib3.exceptions.ConnectTimeoutError):
                raise _TimedOut from None
            raise EmbeddingsUnavailable("the embedder cannot be reached") from None

    def _rest(self, seconds: float, reason: str) -> None:
        """Requests go straight to keywords for a while, instead of each waiting or failing in turn."""
        self._resting_until, self._reason_to_rest = time.monotonic() + seconds, reason


class OpenAIEmbedder(RemoteEmbedder):
    quick_batch = 250

    def __init__(self, model: str, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._options: Request = {"model": model, "encoding_format": "base64"}
        if model.startswith("text-embedding-3"):
            self._options["dimensions"] = DIMENSIONS
        self._url = f"{(settings.embedding_url or settings.model_url or OPENAI_URL).rstrip('/')}/embeddings"
        self._adaptations = Adaptations(FOR_EMBEDDINGS)

    def _embeddings(self, texts: list[str]) -> list[Embedding]:
        reply = self._adaptations.send(self._options | {"input": texts}, lambda request: self._post(self._url, request))
        return [item["embedding"] for item in sorted(reply["data"], key=lambda item: item.get("index", 0))]

    def _authorization(self, url: str, body: bytes) -> dict[str, str]:
        settings = self._settings
        # The model's key is never sent to another server.
        key = settings.embedding_key or (None if settings.embedding_url else credentials.model_key(settings))
        return {"Authorization": f"Bearer {key}"} if key else {}


def _pool_and_path(url: str) -> tuple[urllib3.HTTPConnectionPool, str]:
    return overlapping_pool(url, _MOST_CONNECTIONS), urllib3.util.parse_url(url).request_uri


def _vector(embedding: Embedding) -> bytes:
    return base64.b64decode(embedding) if isinstance(embedding, str) else struct.pack(f"<{len(embedding)}f", *embedding)
