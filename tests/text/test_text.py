"""Terms, passages and excerpts, which are pure functions of text."""

from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fast_memory.recall.ranking.query import MAX_TERMS, Query
from fast_memory.store.index import passages
from fast_memory.store.index.passages import PASSAGE_CHARACTERS, message_passages
from fast_memory.text import terms as terms_module
from fast_memory.text.excerpts import excerpt
from fast_memory.text.terms import MAX_TERM_BYTES, clear_caches, spans, terms
from tests.support.harness import at_once

NOW = datetime(2030, 6, 12, 12, tzinfo=UTC)
AWKWARD = [
    "will",
    "wills",
    "Does",
    "Doe",
    "won't",
    "t",
    "'",
    "’",
    " ",
    ". ",
    "_",
    "-",
    "B12",
    "花",
    "的",
    "é",
    "\u0301",
]
AWKWARD += ["ก", "\u0e34", "हिन्दी", "\u200d", "ﷺ", "ͺ", "İ", "٣", "🙂", "x" * 70]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=30).map("".join)


def split(content):
    return message_passages(7, content=content, role="user", name=None, session_id="s", created_at=NOW)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I was running to the shops", ["run", "shop"]),
        ("We bought it; we won, they won't", ["buy", "win"]),
        ("Zoë's B12 home_city", ["zoe", "b", "12", "home", "citi"]),
        ("Jane Doe does", ["jane", "doe"]),
        ("花生过敏", ["花", "生", "花生", "过", "生过", "敏", "过敏"]),
        ("मुझे हिन्दी", ["मुझे", "हिन्दी"]),
        ("🙂 ... ", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "CAFE\u0301"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("ＬＤＬ ١٢٣", "ldl 123"),
        ("한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"),
        ("ガス", "ｶﾞｽ"),
        ("كَتَبَ", "كتب"),
        ("co\xadoperate", "cooperate"),
    ],
)
def test_two_spellings_have_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@given(texts)
def test_a_term_is_short_and_safe_in_an_array_literal(text):
    for term in terms(text):
        assert 0 < len(term.encode()) <= MAX_TERM_BYTES
        assert not set(term) & set(" \n\0'\",{}\\")


@given(texts)
def test_a_word_has_the_same_term_alone(text):
    for start, end, term in spans(text):
        assert spans(text[start:end]) == [(0, end - start, term)]


@given(texts, texts, texts)
@example("", "wills", " will")
@example("x" * 11, "555", "y" * 30)
def test_the_index_finds_every_word_that_forgetting_would_blank(before, phrase, after):
    text = before + phrase + after
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "PASSAGE_CHARACTERS", 12)
        pieces = split(text)
    assert "".join(text[piece.start : piece.end] for piece in pieces) == text
    indexed = {term for piece in pieces for term in piece.terms}
    assert {term for _, _, term in spans(text)} & {*terms(phrase), *terms(text)} <= indexed


def test_threads_agree():
    text = " ".join(f"{stem}{ending}" for stem in ("walk", "talk", "paint") for ending in ("s", "ed", "ing"))

    def fresh(_):
        clear_caches()
        return terms(text)

    assert at_once(8, fresh) == [["walk"] * 3 + ["talk"] * 3 + ["paint"] * 3] * 8


def test_no_word_outlasts_clearing_the_caches():
    def held():
        return "zanzibar" in repr(vars(terms_module)).lower()

    terms("Zanzibar!")
    assert held()
    clear_caches()
    assert not held()


@pytest.mark.parametrize("unit", ["One more sentence. ", "花生过敏", "🙂", "a1"])
def test_a_long_message_is_cut_into_numbered_pieces(unit):
    pieces = split(unit * (9_000 // len(unit)))
    assert [piece.position for piece in pieces] == list(range(7, 7 + len(pieces)))
    assert all(PASSAGE_CHARACTERS / 4 < piece.end - piece.start <= PASSAGE_CHARACTERS for piece in pieces)


def test_a_huge_query_keeps_the_terms_at_both_ends():
    found = Query("parrot " + " ".join(map(str, range(40_000))) + " locker", NOW).terms
    assert (len(found), found[0], found[-1]) == (MAX_TERMS, "parrot", "locker")


def test_an_excerpt_is_where_most_of_the_query_is():
    text = "My bike is red. " + "Nothing here. " * 50 + "The bike lock code is 4471. " + "Nothing here. " * 50
    assert "The bike lock code is 4471." in excerpt(text, terms("bike lock"), 60)
    assert excerpt(text, terms("parrot"), 18) == "My bike is red."


@given(texts, texts, st.integers(0, 80))
def test_an_excerpt_is_a_part_of_the_text_that_fits(text, query, most_bytes):
    part = excerpt(text, terms(query), most_bytes)
    assert part in text and len(part.encode()) <= most_bytes


@given(st.text(st.sampled_from("aTt'’sIİßé0195 .,-_*\n你的\u0301\u200d\ud800")))
def test_marks_and_capitals_are_dropped_early_without_changing_a_term(text):
    assert terms(text) == [term for chunk in text.split() for term in terms_module._chunk_terms(chunk)]
