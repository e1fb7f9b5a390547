"""Embeddings without an endpoint: a small model in this process, from its Lambda layer or the Hugging Face hub."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fast_memory.errors import EmbeddingsUnavailable

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

TOKENIZER = "tokenizer.json"
SHIPPED_FOLDER = "fast_memory_models"  # on the import path, where a layer puts it
_CHARACTERS_A_TOKEN = 16  # at the most; spares the tokenizer what would be cut off anyway

Encoder = Callable[[Any], Any]  # from an array of one text's token ids to their states


class LocalModel(NamedTuple):
    repository: str
    weights: str
    max_tokens: int  # the model's own limit in sentence-transformers
    open_encoder: Callable[[str], Encoder]  # given the path of the weights
    quick_batch: int


def _open_onnx(path: str) -> Encoder:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import; nothing later stops its uploader
    import numpy as np
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers bring their own threads, and Postgres needs a core too
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def encode(ids: Any) -> Any:
        batch = ids[np.newaxis]
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
        return session.run(None, inputs)[0][0]

    return encode


def _open_safetensors(path: str) -> Encoder:
    from fast_memory.adapters.bert import Bert

    return Bert(path, layers=12, heads=12)


LOCAL_MODELS = {
    # The quantised file has a quarter of the plain one's size and about three times its speed.
    "local": LocalModel("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", 256, _open_onnx, 64),
    "local-multilingual": LocalModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "model.safetensors", 128, _open_safetensors, 16
    ),
}


class LocalEmbedder:
    """Safe to share between threads."""

    def __init__(self, name: str = "local") -> None:
        self.model = LOCAL_MODELS[name]
        self.quick_batch = self.model.quick_batch
        self._lock = threading.Lock()
        self._opened: tuple[CompiledTokenizer, Encoder] | None = None

    def load(self) -> None:
        """Fetch the model if need be and warm it, so that no request has to."""
        self.embed(["ready"])

    def embed(self, texts: list[str]) -> list[bytes]:
        """A unit vector for each text, as little-endian float32."""
        with self._lock:
            if self._opened is None:
                self._opened = _open(self.model)
        # One text a run: the quantised model takes its scales from the whole batch, so a text's vector would depend
        # on its neighbours.
        return [_embed(text[: _CHARACTERS_A_TOKEN * self.model.max_tokens], *self._opened) for text in texts]


def _embed(text: str, tokenizer: "CompiledTokenizer", encode: Encoder) -> bytes:
    import numpy as np

    vector = encode(np.array(tokenizer.encode(text).ids, np.int64)).mean(axis=0)
    return bytes((vector / np.linalg.norm(vector)).astype("<f4"))


def _open(model: LocalModel) -> "tuple[CompiledTokenizer, Encoder]":
    try:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_fetch(model.repository, TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(model.max_tokens)
        return tokenizer.compile(), model.open_encoder(_fetch(model.repository, model.weights))
    except Exception as error:  # the libraries' errors share no narrower base
        raise EmbeddingsUnavailable(
            f"The local embedding model, {model.repository}, could not be loaded ({type(error).__name__}). "
            "Its first use, or for Lambda `sam build`, needs a connection to the Hugging Face hub."
        ) from error


def _fetch(repository: str, filename: str) -> str:
    for folder in sys.path:
        if (shipped := Path(folder, SHIPPED_FOLDER, repository, filename)).is_file():
            return str(shipped)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, filename)
    return cached if isinstance(cached, str) else hf_hub_download(repository, filename)
