"""Embeddings without an endpoint: all-MiniLM-L6-v2 on ONNX Runtime, fetched once from the Hugging Face hub."""

import os
import threading
from typing import TYPE_CHECKING, Any

from fast_memory.errors import EmbeddingsUnavailable

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"  # a quarter of the plain file's size and about three times its speed
MAX_TOKENS = 256  # the model's own limit in sentence-transformers
MAX_CHARACTERS = 16 * MAX_TOKENS  # spares the tokenizer what would be cut off anyway


class LocalEmbedder:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._model: tuple[CompiledTokenizer, Any] | None = None

    def load(self) -> None:
        """Fetch the model if need be and warm it, so that no request has to."""
        self.embed(["ready"])

    def embed(self, texts: list[str]) -> list[bytes]:
        """A unit vector for each text, as little-endian float32."""
        with self._lock:
            if self._model is None:
                self._model = _open_model()
        # One text a run: the quantised model takes its scales from the whole batch, so a text's vector would depend
        # on its neighbours.
        return [_embed(text, *self._model) for text in texts]


def _embed(text: str, tokenizer: "CompiledTokenizer", session: Any) -> bytes:
    import numpy as np

    ids = np.array([tokenizer.encode(text[:MAX_CHARACTERS]).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = session.run(None, inputs)[0][0].mean(axis=0)
    return bytes((vector / np.linalg.norm(vector)).astype("<f4"))


def _open_model() -> "tuple[CompiledTokenizer, Any]":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import; nothing later stops its uploader
    try:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers bring their own threads, and Postgres needs a core too
        session = onnxruntime.InferenceSession(_fetch(WEIGHTS), options, providers=["CPUExecutionProvider"])
        return tokenizer.compile(), session
    except Exception as error:  # the three libraries' errors share no narrower base
        raise EmbeddingsUnavailable(
            f"The local embedding model, {REPOSITORY}, could not be loaded ({type(error).__name__}). "
            "Its first use needs a connection to the Hugging Face hub."
        ) from error


def _fetch(filename: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, filename)
    return cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, filename)
