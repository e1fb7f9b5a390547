"""Embeddings from Amazon Bedrock's InvokeModel, where each family of models has a format of its own.

The call is signed by botocore and sent like any embedder's, since boto3 cannot fit a call to the request's deadline.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, NamedTuple
from urllib.parse import quote

from fast_memory.adapters import aws
from fast_memory.adapters.adaptations import Request
from fast_memory.adapters.embeddings import DIMENSIONS, Embedding, RemoteEmbedder
from fast_memory.errors import ConfigurationError, EmbeddingsUnavailable

_CALLS_AT_ONCE = 16
_COHERE_CHARACTERS = 2_048


class _Format(NamedTuple):
    texts_in_a_call: int
    request: Callable[[list[str]], Request]
    embeddings: Callable[[Any], list[Embedding]]


def _cohere_request(texts: list[str]) -> Request:
    cut = [text[:_COHERE_CHARACTERS] for text in texts]
    return {"texts": cut, "input_type": "search_document", "embedding_types": ["float"]}


_FORMATS = {
    "amazon.titan-embed-text-v2": _Format(
        1, lambda texts: {"inputText": texts[0], "dimensions": DIMENSIONS}, lambda reply: [reply["embedding"]]
    ),
    "amazon.titan-embed": _Format(1, lambda texts: {"inputText": texts[0]}, lambda reply: [reply["embedding"]]),
    "cohere.embed-v4": _Format(96, _cohere_request, lambda reply: reply["embeddings"]["float"]),
    "cohere.embed": _Format(
        96, lambda texts: _cohere_request(texts) | {"truncate": "END"}, lambda reply: reply["embeddings"]["float"]
    ),
}


class BedrockEmbedder(RemoteEmbedder):
    def __init__(self, model_id: str) -> None:
        super().__init__()
        family = next((name for name in _FORMATS if name in model_id), None)
        if family is None:
            raise ConfigurationError(
                "FAST_MEMORY_EMBEDDING_MODEL: on Bedrock it must be an amazon.titan-embed or a cohere.embed model"
            )
        self._format = _FORMATS[family]
        self.quick_batch = max(self._format.texts_in_a_call, _CALLS_AT_ONCE) - 1  # beside the query
        self._path = f"/model/{quote(model_id, safe='')}/invoke"

    def _embeddings(self, texts: list[str]) -> list[Embedding]:
        size = self._format.texts_in_a_call
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        context = copy_context()  # it holds the deadline
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            replies = pool.map(lambda batch: context.copy().run(self._invoke, batch), batches)
            return [embedding for reply in replies for embedding in reply]

    def _invoke(self, texts: list[str]) -> list[Embedding]:
        try:
            _, endpoint = aws.bedrock_address()
            return self._format.embeddings(self._post(endpoint + self._path, self._format.request(texts)))
        except aws.NoAccount as error:
            raise EmbeddingsUnavailable(str(error)) from None

    def _authorization(self, url: str, body: bytes) -> dict[str, str]:
        return aws.sign_for_bedrock(url, body)
