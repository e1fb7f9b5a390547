"""Writes text/related_words.bin: for each common English term, the terms that all-MiniLM-L6-v2 puts closest to it.

    uv run python scripts/make_related_words.py /usr/share/dict/american-english-small

The words are the model's own vocabulary, and the list that Debian's wamerican-small installs.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from pydantic_core import from_json

from fast_memory.adapters.local_embeddings import LOCAL_MODELS, TOKENIZER, LocalEmbedder
from fast_memory.recall.ranking.query import is_vague
from fast_memory.text.english import common_terms
from fast_memory.text.related import FILE, NEIGHBOURS, RECORD, TERM_BYTES
from fast_memory.text.terms import terms

_FREQUENT = 12_000  # the model's vocabulary is in order of frequency, and this far it has the well-known names
_RARE = 40_000  # the place of a word that is not in it
_RARITY_PENALTY = 0.06  # a place among the neighbours is wasted on a word that nobody says
_CLOSEST = 10


def words_by_term(places: dict[str, int], listed: list[str]) -> dict[str, list[str]]:
    """A term's words that the model knows whole, or else its shortest."""
    found: dict[str, list[str]] = defaultdict(list)
    for word in [*sorted(places, key=places.__getitem__), *sorted(listed, key=len)]:
        for term in terms(word) if re.fullmatch("[a-z]{3,}", word) else ():
            is_usable = len(term) <= TERM_BYTES and not is_vague(term)
            is_known = term in common_terms() or places.get(word, _RARE) < _FREQUENT
            if is_usable and is_known and (word in places or term not in found) and word not in found[term]:
                found[term].append(word)
    return dict(sorted(found.items()))


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    scaled: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def main(word_list: Path) -> None:
    tokenizer = Path(hf_hub_download(LOCAL_MODELS["local"].repository, TOKENIZER))
    places = from_json(tokenizer.read_bytes())["model"]["vocab"]
    words, embedder = words_by_term(places, word_list.read_text("utf-8").split()), LocalEmbedder()
    embedded = ([np.frombuffer(vector, "<f4") for vector in embedder.embed(forms)] for forms in words.values())
    vectors = unit(np.array([np.mean(forms, axis=0) for forms in embedded]))
    vectors = unit(vectors - vectors.mean(axis=0))
    frequency = np.array([places.get(forms[0], _RARE) for forms in words.values()])
    penalty, starts = _RARITY_PENALTY * np.log(frequency), np.array([term[:3] for term in words])
    with FILE.open("wb") as file:
        for index, term in enumerate(words):
            # The model reads a rare word in pieces, and so puts "petunia" next to "pet".
            unfit = (starts == starts[index]) & ((frequency == _RARE) | (frequency[index] == _RARE))
            unfit[index] = True
            alike = np.where(unfit, -1, vectors @ vectors[index])
            # Its closest words together stand for its subject, which keeps "dinner" with food and from weddings.
            subject = unit(vectors[np.argpartition(-alike, _CLOSEST)[:_CLOSEST]].mean(axis=0))
            closeness = np.where(unfit, -1, (alike + vectors @ subject) / 2) - penalty
            file.write(RECORD.pack(term.encode(), *np.argsort(-closeness, kind="stable")[:NEIGHBOURS]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
