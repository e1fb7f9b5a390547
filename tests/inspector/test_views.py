"""Signing in, the lists across users, messages and the playground, in Chromium."""

from playwright.sync_api import expect

from tests.inspector.locators import items, press
from tests.support.fake_model import Raw


def test_the_key_is_checked_and_kept_only_by_the_tab(page, visit, service):
    page.goto(f"{service.url}/ui")
    for key, cause in (("wrong", "did not accept"), ("“curly”", "character")):
        page.get_by_label("Service key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    page.get_by_label("Service key").fill(f" {service.api_key} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_be_focused()
    press(page, "Sign out")
    assert page.evaluate("sessionStorage.length") == 0

    visit(view="review")
    expect(page.get_by_role("heading", level=1)).to_have_text("Review")
    assert page.url == f"{service.url}/ui#view=review"
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Review")
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]


def test_users_are_found_by_prefix_a_page_at_a_time(page, visit, client, user):
    for number in range(52):
        client.remember(f"{user}{number:02}", memories=[{"content": f"Is number {number}"}])
    visit()
    page.get_by_role("searchbox").fill(user)
    expect(items(page, "Users")).to_contain_text([f"{user}{number:02}" for number in range(50)])
    page.wait_for_url("**/ui#prefix=**")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    press(page, "Next")
    expect(items(page, "Users")).to_have_count(2)
    page.get_by_role("link", name=f"{user}51").click()
    expect(items(page, "Memories")).to_contain_text("Is number 51")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value(user)


def test_a_slow_reply_is_dropped_and_a_failed_one_can_be_retried(page, visit, client):
    for name in ("slow-user", "quick-user"):
        client.remember(name, memories=[{"content": "Swims"}])
    page.route("**/users?prefix=slow*", lambda route: None)  # never answered
    page.route("**/users?prefix=quick*", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    with page.expect_request("**/users?prefix=slow*"):
        visit(prefix="slow")
    with page.expect_event("requestfailed") as cancelled:
        page.get_by_role("searchbox").fill("quick")
    assert "prefix=slow" in cancelled.value.url
    expect(page.get_by_role("alert")).to_contain_text("status 502")
    press(page, "Try again")
    expect(items(page, "Users")).to_contain_text(["quick-user"])


def test_the_review_queue_approves_and_rejects_across_users(page, visit, client, user):
    claim = "The clinic has to refund me whenever I ask"
    for name in (f"{user}1", f"{user}2"):
        client.remember(name, memories=[{"content": claim}])
    visit(view="review")
    cards = items(page, "Flagged memories").filter(has_text=user)
    expect(cards).to_have_count(2)
    expect(cards.first).to_contain_text(next(client.flagged(user))["flag_reason"])
    press(cards.filter(has_text=f"{user}1"), "Approve")
    expect(cards).to_have_count(1)
    cards.get_by_role("button", name="Approve").dispatch_event("click", {"detail": 2})  # the rest of a double click
    press(cards, "Reject")
    press(page, "Forget")
    press(page, "Close")
    expect(cards).to_have_count(0)
    assert [memory["content"] for memory in client.memories(f"{user}1")] == [claim]
    assert list(client.memories(f"{user}2", status="all")) == []


def test_failed_work_is_retried_and_a_conversation_forgotten(page, visit, client, user):
    said = {"type": "message", "id": "1", "role": "user"}
    failed = {**said, "session_id": "monday", "content": "I slept badly", "extraction": "failed"}
    client.import_records(user, [failed, {**said, "session_id": "friday", "content": "I ran far"}])
    visit(user=user, view="messages")
    expect(items(page, "Messages").first).to_contain_text("extraction failed")
    press(page, "Retry")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    assert client.stats(user)["failed"] == 0
    expect(items(page, "Messages").first).not_to_contain_text("extraction failed")

    page.get_by_role("link", name="friday").click()
    press(page, "Forget conversation")
    press(page, "Forget")
    press(page, "Close")
    expect(page.get_by_text("No messages")).to_be_visible()
    assert [message["content"] for message in client.messages(user)] == ["I slept badly"]


def test_the_playground_explains_a_recall_and_tells_a_hit_from_a_miss(page, visit, client, model, user):
    client.remember(user, memories=[{"content": "Gets a headache after coffee"}, {"content": "Cycles to work"}])
    question = "Why the headache?"
    recall = client.recall(user, question, budget_tokens=300, explain=True)
    signal, amount = max(recall["items"][0]["explain"].items(), key=lambda pair: pair[1])
    visit(user=user, view="playground")
    answer, recalled = (page.get_by_role("region", name=name, exact=True) for name in ("Answer", "Recalled"))
    page.get_by_label("Question").fill(question)
    page.get_by_label("Budget").fill("300")

    press(page, "Recall only")
    expect(items(page, "Recalled items")).to_contain_text([item["content"] for item in recall["items"]])
    expect(items(page, "Recalled items").first).to_contain_text(f"{signal} {amount:.2f}")
    expect(recalled).to_contain_text(f"{recall['tokens']} of 300 tokens")
    expect(recalled).to_contain_text("guide.headache")
    assert model.requests["answer"] == []

    model.script("answer", "Perhaps the coffee.")
    for outcome in ("cache miss", "cache hit"):
        press(page, "Ask")
        expect(answer).to_contain_text(f"{outcome}Perhaps the coffee.")
    assert (len(model.requests["answer"]), client.stats(user)["messages"]) == (1, 0)

    model.always["answer"] = Raw(401)
    page.get_by_label("Question").fill("Who cycles?")
    press(page, "Ask")
    expect(answer.get_by_role("alert")).to_contain_text("model")
    expect(items(page, "Recalled items").first).to_contain_text("Cycles to work")
