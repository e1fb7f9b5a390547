"""Which terms are forms of one word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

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
