"""Meaning, with made-up vectors whose cosines are known, and with the local model."""

from datetime import UTC, datetime

import numpy as np
import pytest

from fast_memory.adapters import local_embeddings
from fast_memory.adapters.local_embeddings import LocalEmbedder
from fast_memory.errors import EmbeddingsUnavailable
from fast_memory.recall.ranking.corpus import Corpus
from fast_memory.recall.ranking.meaning import Meaning
from fast_memory.recall.ranking.query import Query
from fast_memory.recall.ranking.scoring import Ranking
from fast_memory.recall.ranking.shortlist import Demand
from fast_memory.recall.ranking.words import Words
from fast_memory.recall.scan import Passages
from fast_memory.store.index.passages import message_passages
from fast_memory.store.index.vectors import pack, sign_bytes

NOW = datetime(2030, 6, 12, 12, tzinfo=UTC)


def relevant(query, vectors, order):
    """The positions that meaning alone makes relevant, when Postgres returns the passages in this order."""
    said = {"content": "a note", "role": "user", "name": None, "created_at": NOW}
    traits = b"".join(message_passages(n, session_id=str(n), **said)[0].traits for n in order)
    corpus = Corpus([Passages(traits, b"".join(sign_bytes(vectors[n].tobytes()) for n in order))], 3)
    asked, meaning = Query("", NOW, by_meaning=True), Meaning(query.tobytes(), corpus.distances(query.tobytes(), {}))
    ranking = Ranking(asked, corpus, Words(asked, corpus, [], None, None), meaning)
    fetched = [pack(vectors[n].tobytes())[1] for n in ranking.shortlist(Demand(500, 10)).passages]
    return [item.owner for item in ranking.refine(fetched, explain=False) if item.relevant]


@pytest.mark.parametrize(
    ("floor", "count"), [(0, 1), (0.15, 1), (0.15, 5), (0.75, 3), (0, 500), (0.4, 500), (0.75, 500)]
)
def test_relevance_holds_whatever_cosine_a_model_gives_unrelated_texts(floor, count):
    generator = np.random.default_rng(1)
    common, query, stranger, *own = generator.standard_normal((count + 3, 512))
    own[0] = 0.5 * query + 0.75**0.5 * own[0]

    def embedded(vectors):
        return (floor**0.5 * common + (1 - floor) ** 0.5 * np.array(vectors)).astype("<f4")

    order = generator.permutation(count).tolist()
    assert relevant(embedded(query), embedded(own), order) == [0]
    assert relevant(embedded(stranger), embedded(own), order) == []


@pytest.mark.parametrize(
    ("values", "signs", "int8"), [([0.5, -1, 0, 0.25, 1], "x98", [64, -127, 0, 32, 127]), ([0, 0], "x00", [0, 0])]
)
def test_pack(values, signs, int8):
    assert pack(np.array(values, "<f4").tobytes()) == (signs, np.array(int8, np.int8).tobytes())


def test_the_local_model_knows_meaning_and_ignores_its_batch():
    embedder = LocalEmbedder()
    texts = ["What pet do I have?", "I adopted a puppy", "The invoice is overdue", "word " * 5_000, ""]
    vectors = embedder.embed(texts)
    question, puppy, invoice, *others = (np.frombuffer(vector, "<f4") for vector in vectors)
    assert question @ puppy > 0.3 > question @ invoice
    assert np.linalg.norm([question, *others], axis=1) == pytest.approx(1, abs=1e-4)
    assert embedder.embed([texts[1]]) == [vectors[1]]


def test_a_model_that_cannot_be_loaded_is_reported(monkeypatch, tmp_path):
    (broken := tmp_path / "cut-short").write_text("{")
    monkeypatch.setattr(local_embeddings, "_fetch", lambda *_: str(broken))
    with pytest.raises(EmbeddingsUnavailable, match="could not be loaded"):
        LocalEmbedder().load()
