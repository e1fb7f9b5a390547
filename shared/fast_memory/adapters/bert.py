"""A BERT encoder in numpy, for a model that is published as safetensors.

PyTorch would add gigabytes to the install for these few lines. The file is mapped, not read, so the rows of words that
nobody uses take no memory: they are four fifths of a multilingual model.
"""

import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LENGTH_BYTES = 8  # the file starts with the length of its JSON header
_EPSILON = 1e-12


class Bert:
    def __init__(self, path: str, *, layers: int, heads: int) -> None:
        self._weights, self._layers, self._heads = _map_tensors(path), layers, heads

    def __call__(self, ids: Array) -> Array:
        """The last layer's state for each of one text's tokens."""
        states = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalise("embeddings", states)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._attend(f"{layer}.attention.self", states)
            states = self._add_output(f"{layer}.attention.output", attended, states)
            widened = _gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._add_output(f"{layer}.output", widened, states)
        return states

    def _attend(self, name: str, states: Array) -> Array:
        queries, keys, values = (
            self._linear(f"{name}.{part}", states).reshape(len(states), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / math.sqrt(keys.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attended: Array = shares / shares.sum(axis=-1, keepdims=True) @ values
        return attended.swapaxes(0, 1).reshape(states.shape)

    def _add_output(self, name: str, output: Array, states: Array) -> Array:
        return self._normalise(name, states + self._linear(f"{name}.dense", output))

    def _linear(self, name: str, states: Array) -> Array:
        mapped: Array = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return mapped

    def _normalise(self, name: str, states: Array) -> Array:
        centred = states - states.mean(axis=-1, keepdims=True)
        standard = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + _EPSILON)
        scaled: Array = standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        return scaled


def _gelu(x: Array) -> Array:
    """The usual approximation, as numpy has no error function."""
    activated: Array = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return activated


def _map_tensors(path: str) -> dict[str, Array]:
    file = np.asarray(np.memmap(path, np.uint8, "r"))
    start = _LENGTH_BYTES + int.from_bytes(file[:_LENGTH_BYTES].tobytes(), "little")
    header = json.loads(file[_LENGTH_BYTES:start].tobytes())
    return {
        name: file[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in header.items()
        if tensor.get("dtype") == "F32"
    }
