"""Keeps the local embedding model's first download from holding up requests: they use keywords meanwhile."""

import threading
import time
from contextlib import suppress

from fast_memory.adapters.local_embeddings import TOKENIZER, LocalEmbedder
from fast_memory.errors import EmbeddingsUnavailable
from fast_memory_cli.terminal import note

_PROBE_SECONDS = 3
_RETRY_SECONDS = 300


class DownloadingEmbedder:
    def __init__(self, embedder: LocalEmbedder, wait_seconds: float) -> None:
        """A call waits up to `wait_seconds` for the download."""
        self._embedder, self.quick_batch = embedder, embedder.quick_batch
        self._repository, self._weights = embedder.model.repository, embedder.model.weights
        self._wait_seconds = wait_seconds
        self._changed = threading.Condition()
        self._on_disk = self._downloading = self._closed = False
        self._next_try = 0.0
        self._calls = 0

    def warm_up(self) -> None:
        def load() -> None:
            with suppress(EmbeddingsUnavailable):
                self.embed(["ready"])

        threading.Thread(target=load, name="warm-up", daemon=True).start()

    def embed(self, texts: list[str]) -> list[bytes]:
        with self._changed:
            self._on_disk = self._on_disk or (not self._downloading and self._is_on_disk())
            if not (self._on_disk or self._downloading or self._closed) and time.monotonic() >= self._next_try:
                self._downloading = True
                threading.Thread(target=self._download, name="download", daemon=True).start()
            self._changed.wait_for(lambda: not self._downloading, self._wait_seconds)
            if self._closed or not self._on_disk:
                raise EmbeddingsUnavailable("the local embedding model is not loaded")
            self._calls += 1
        try:
            vectors = []
            for text in texts:  # one at a time, so that closing does not wait for a whole batch
                if self._closed:
                    raise EmbeddingsUnavailable("the service is stopping")
                vectors += self._embedder.embed([text])
            return vectors
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def finish_download(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._downloading)

    def close(self) -> None:
        """Waits for the calls under way: ONNX Runtime aborts the process if Python exits in the middle of one."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._calls)

    def _download(self) -> None:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        try:
            # The download itself would go on trying for a long time when there is no network.
            get_hf_file_metadata(hf_hub_url(self._repository, self._weights), timeout=_PROBE_SECONDS)
            note(f"Downloading the embedding model {self._repository}, once. Until then, recall uses keywords.")
            for name in (TOKENIZER, self._weights):
                hf_hub_download(self._repository, name)
        except Exception as error:  # the hub's errors share no narrower base
            if not self._next_try:
                note(f"The embedding model could not be downloaded ({type(error).__name__}), so recall uses keywords.")
        with self._changed:
            self._on_disk, self._downloading = self._is_on_disk(), False
            self._next_try = time.monotonic() + _RETRY_SECONDS
            self._changed.notify_all()

    def _is_on_disk(self) -> bool:
        from huggingface_hub import try_to_load_from_cache

        return all(
            isinstance(try_to_load_from_cache(self._repository, name), str) for name in (TOKENIZER, self._weights)
        )
