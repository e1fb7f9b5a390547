"""Words beside a fact, or like it, that are about something else: neither a change nor a forget touches them."""

import pytest

from tests.support.fake_model import facts

GHENT = {"quote": "I live in Ghent", "content": "Lives in Ghent", "key": "k", "value": "Ghent"}
TEA = {"quote": "I take sugar in my tea", "content": "Takes sugar in tea", "key": "k", "value": "sugar"}
BESIDE_GHENT = [
    (["I live in Ghent", "I know a vet who lives in Ghent"], "vet who lives in Ghent"),
    (["I live in Ghent", "I think Sara lives in Ghent"], "Sara lives in Ghent"),
    (["I live in Ghent with my son who has a nut allergy"], "nut allergy"),
]


@pytest.mark.parametrize(
    ("fact", "said", "still_true"),
    [
        *((GHENT, *case) for case in BESIDE_GHENT),
        (TEA, [TEA["quote"], "I take sugar in my coffee"], "sugar in my coffee"),
    ],
)
def test_they_are_not_outdated(api, model, learn, clock, fact, said, still_true):
    model.script("extraction", facts(fact))
    api.say(*said, extract="now")
    clock.shift(86_400)
    learn("It is different now", {"content": "It is different", "key": "k", "value": "different"}, session_id="later")
    context = api.recall(still_true)["context"]
    assert still_true in context and "outdated" not in context


@pytest.mark.parametrize(("said", "kept"), BESIDE_GHENT)
def test_they_are_not_forgotten(api, learn, said, kept):
    learn(said[0], GHENT)
    api.say(*said[1:], session_id="later", extract="never")
    api.forget(keys=["k"])
    assert kept in api.messages()[-1] and "I live" not in str(api.messages())
