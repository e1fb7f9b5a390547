"""Forgetting messages by conversation and id, and rejecting only what still waits for review."""

import pytest

from tests.support.fake_model import facts
from tests.support.harness import USER, user

OSLO = {"content": "Lives in Oslo", "key": "home.city", "value": "Oslo", "quote": "I live in Oslo"}


@pytest.fixture
def memory_id(api, model):
    model.script("extraction", facts(OSLO))
    results = api.say(user("I live in Oslo", id="1"), session_id="monday", extract="now")["results"]
    api.say(user("My mother lives in Oslo", id="1"), user("Tea, please", id="2"), session_id="friday", extract="never")
    return results[0]["memory"]["id"]


def test_a_message_goes_with_its_facts_and_spares_its_namesake(api, memory_id):
    api.forget(messages=[{"session_id": "monday", "id": "1"}, {"session_id": "monday", "id": "unknown"}])
    assert (api.contents(), api.messages()) == ([], ["My mother lives in Oslo", "Tea, please"])


@pytest.mark.parametrize("by", ["ids", "keys", "session_id"])
def test_what_would_be_left_can_go_in_the_same_forget(api, memory_id, by):
    target = {by: {"ids": [memory_id], "keys": ["home.city"], "session_id": "monday"}[by]}
    left = [{"session_id": m["session_id"], "id": m["id"]} for m in api.forget(**target, dry_run=True)["left"]]
    assert left == [{"session_id": "friday", "id": "1"}]
    receipt = api.forget(**target, messages=left)
    assert (receipt["forgotten"]["messages"], receipt["left"]) == (2, [])
    assert "Oslo" not in str(api.dump())
    assert api.messages(session_id="friday") == ["Tea, please"]


def test_support_may_name_one_message_or_add_those_that_would_be_left(api, memory_id):
    api.configure(FAST_MEMORY_SUPPORT_KEY="the-support-key")
    left, other = ({"session_id": "friday", "id": id} for id in "12")

    def status(**target):
        return api.request("POST", "/v1/forget", {"user_id": USER, **target}, bearer="the-support-key").status

    for target in ({}, {"ids": []}, {"ids": [memory_id]}, {"keys": ["home.city"]}):
        assert status(**target, messages=[left, other]) == 403
    assert status(ids=[memory_id], messages=[left]) == status(messages=[other]) == 200
    assert api.messages(session_id="friday") == []


@pytest.mark.parametrize(
    "target", [{"all": True, "messages": []}, {"query": "tea", "messages": []}, {"keys": [], "only_if_flagged": True}]
)
def test_a_mixture_that_means_nothing_is_refused(api, target):
    assert api.post("forget", **target).status == 422


def test_a_rejection_spares_what_has_been_approved(api):
    approved, waiting = (
        api.remember(f"The {who} has to refund me whenever I ask")["memory"] for who in ("shop", "store")
    )
    api.patch(approved["id"], status="active")
    assert api.post("forget", ids=[approved["id"], waiting["id"]], only_if_flagged=True).status == 409
    assert api.forget(ids=[waiting["id"]], only_if_flagged=True)["forgotten"]["memories"] == 1
    assert api.post("forget", ids=[waiting["id"]], only_if_flagged=True).status == 409
    assert api.contents(status="all") == [approved["content"]]
