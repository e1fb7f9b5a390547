"""Which terms are forms of one word."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fast_memory.recall.ranking.dates import MAX_PERIODS
from fast_memory.recall.ranking.query import Query
from fast_memory.text.forms import MOST_WORDS
from fast_memory.text.inflection import same_word
from fast_memory.text.terms import spans


def term(word: str) -> str:
    return spans(word)[0][2]


@pytest.mark.parametrize(
    "pair",
    """Москва/Москве собака/собаки kedi/Kedilerimi قهوة/القهوة Αθήνα/Αθήνας Helsinki/Helsinkiin
    diabetes/diabetic allergy/allergic pregnant/pregnancy epilepsy/epileptic""".split(),  # noqa: SIM905
)
def test_forms_of_one_word_are_the_same_word(pair):
    a, b = map(term, pair.split("/"))
    assert same_word(a, b) and same_word(b, a)


@pytest.mark.parametrize(
    "pair",
    """Mario/Maria Daniel/Daniela Julia/Julian car/care Paris/parish Peter/pet policy/police party/part Lima/limo
    Москва/москит стол/столица кот/который 1234/12345 猫/猫咪""".split(),  # noqa: SIM905
)
def test_words_that_only_look_alike_are_not(pair):
    a, b = (term(word) if word.isascii() or len(word) > 2 else word for word in pair.split("/"))
    assert not same_word(a, b) and not same_word(b, a)


@given(*[st.text("aeiklnrs", max_size=7) | st.text("аеикмо", max_size=6) | st.text(max_size=4)] * 2)
def test_the_order_of_the_terms_does_not_matter(a, b):
    assert same_word(a, b) == same_word(b, a)


PIECES = [
    "ist ",
    "que ",
    "что ",
    "ال",
    "ה",
    "'t",
    "ß",
    "ı",
    "İ",
    "\u0301",
    "ﬃ",
    "ｶ",
    "月",
    "7",
    " ",
    "kedi",
    "the ",
    "ा",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_query_can_be_widened(text):
    query = Query(text, datetime(2030, 6, 12, tzinfo=UTC))
    assert len(query.words) <= MOST_WORDS and len(query.periods) <= MAX_PERIODS
    for word in query.words:
        assert word.term in query.terms and all(len(start) > 1 for start in word.starts)
        assert word.term not in word.forms_among(query.terms)
