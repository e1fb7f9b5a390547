"""A question about what has changed names none of the facts that it is after."""

import pytest

from tests.promises.residue import holds

ASKED_AT = {"at": "2025-01-10T12:00:00Z", "budget_tokens": 200}


def change(api, key, old, new, on, **fields):
    for content, day in ((old, "2024-01-05"), (new, on)):
        api.remember(content, key=key, observed_at=day, importance=0.3, **fields)


@pytest.fixture(autouse=True)
def _an_account(api):
    crates = [{"content": f"Keeps crate {n} under the stairs", "observed_at": "2024-12-01"} for n in range(150)]
    api.post("remember", memories=crates)
    change(api, "address", "Parcels go to Quay Street", "Parcels go to Liosban", "2024-12-07")
    change(api, "car", "Drives a Skoda", "Drives a Volvo", "2024-03-02")


@pytest.mark.parametrize(
    "question",
    [
        "whats changed on our account since october?",
        "Any changes in December?",
        "¿Qué ha cambiado desde octubre?",
        "Was hat sich seit Oktober geändert?",
        "Qu'est-ce qui a changé depuis octobre ?",
    ],
)
def test_it_gets_both_versions_of_what_changed_in_its_period(api, question):
    context = api.recall(question, **ASKED_AT)["context"]
    assert "(outdated): Parcels go to Quay Street" in context and "Liosban" in context
    assert "Skoda" not in context


def test_without_a_period_every_change_counts_and_what_it_names_leads(api):
    items = [item["content"] for item in api.recall("What has changed about my car?", **ASKED_AT)["items"]]
    assert items[:4] == ["Drives a Volvo", "Drives a Skoda", "Parcels go to Liosban", "Parcels go to Quay Street"]


@pytest.mark.parametrize(
    "question",
    [
        "What did I store since October?",
        "Has my car changed?",
        "What has changed in Python?",
        "What changes should I make?",
    ],
)
def test_another_question_about_the_past_does_not_get_them(api, question):
    assert "Quay Street" not in api.recall(question, **ASKED_AT)["context"]


def test_a_sensitive_change_needs_a_match_of_its_own(api):
    change(api, "medication", "Takes sertraline", "Takes lithium", "2024-12-08", sensitive=True)
    assert "Takes" not in api.recall("What has changed since October?", **ASKED_AT)["context"]
    assert "lithium" in api.recall("What has changed in my medication?", **ASKED_AT)["context"]


def test_a_spaces_changes_count_only_where_it_is_named(api):
    for state, day in (("open", "2024-10-20"), ("closed", "2024-11-12")):
        ticket = {"content": f"Ticket 4417 is {state}", "key": "ticket", "observed_at": day}
        assert api.post("remember", user_id=None, space_id="acme", memories=[ticket]).status == 200
    assert "is closed" in api.recall("What changed since October?", spaces=["acme"], **ASKED_AT)["context"]
    assert not holds(api.recall("What changed since October?", **ASKED_AT)["context"], "4417")
