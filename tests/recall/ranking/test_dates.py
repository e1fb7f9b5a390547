from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fast_memory.recall.ranking.dates import periods

WEDNESDAY = date(2030, 6, 12)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "2030-06-12", "2030-06-12"),
        ("Yesterday?", "2030-06-11", "2030-06-11"),
        ("the day before yesterday", "2030-06-10", "2030-06-10"),
        ("last Wednesday", "2030-06-05", "2030-06-05"),
        ("on Monday", "2030-06-10", "2030-06-10"),
        ("last week", "2030-06-03", "2030-06-09"),
        ("this week", "2030-06-10", "2030-06-12"),
        ("last weekend", "2030-06-08", "2030-06-09"),
        ("last month", "2030-05-01", "2030-05-31"),
        ("last year", "2029-01-01", "2029-12-31"),
        ("in the past two months", "2030-04-13", "2030-06-12"),
        ("over the last 10 days", "2030-06-02", "2030-06-12"),
        ("3 weeks ago", "2030-05-19", "2030-05-25"),
        ("a couple of days ago", "2030-06-09", "2030-06-11"),
        ("in March", "2030-03-01", "2030-03-31"),
        ("in March last year", "2029-03-01", "2029-03-31"),
        ("in October", "2029-10-01", "2029-10-31"),
        ("last June", "2029-06-01", "2029-06-30"),
        ("May 2023", "2023-05-01", "2023-05-31"),
        ("the last week of May, 2023", "2023-05-01", "2023-05-31"),
        ("on 7th of May 2023", "2023-05-07", "2023-05-07"),
        ("Sept. 7, 2023", "2023-09-07", "2023-09-07"),
        ("2023-05-07T10:00", "2023-05-07", "2023-05-07"),
        ("in 2022", "2022-01-01", "2022-12-31"),
    ],
)
def test_a_phrase_names_its_days(text, first, last):
    assert periods(text, WEDNESDAY) == [(date.fromisoformat(first), date.fromisoformat(last))]


@pytest.mark.parametrize("text", ["May I ask?", "we march on", "order 2023", "31 February", "my last name", "in Mars"])
def test_other_words_name_none(text):
    assert periods(text, WEDNESDAY) == []


words = "last past the this in of ago 0 999 31 few a days years weekend feb 2024 2024-13-45 monday yesterday"


@given(st.lists(st.sampled_from(words.split())).map(" ".join), st.dates())
def test_any_wording_on_any_day_gives_ordered_periods(text, today):
    assert all(first <= last for first, last in periods(text, today))
