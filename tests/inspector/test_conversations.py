"""Conversations, the search over messages, the timeline and a fact's sentences, in Chromium."""

from playwright.sync_api import expect

from tests.inspector.locators import detail, follow, items, press
from tests.support.fake_model import facts


def said(content, **fields):
    return {"role": "user", "content": content, **fields}


def test_a_recent_conversation_is_one_click_away_and_a_message_is_found_and_forgotten(page, visit, client, user):
    lines = [said(f"Line {n} on {'quinces' if n == 60 else 'tea'}", id=str(n)) for n in range(130)]
    client.remember(user, messages=lines, session_id="long", extract="never")
    client.remember(user, messages=[said("Good morning", id="60")], session_id="recent", extract="never")
    visit(user=user, view="conversations")
    expect(items(page, "Conversations")).to_contain_text(["recentGood morning1 message", "130 messages"])
    follow(page, "Line 0")
    messages = items(page, "Messages")
    expect(messages.last).to_contain_text("Line 129 ")
    press(page, "Show earlier messages")
    expect(messages).to_contain_text([f"Line {n} " for n in range(30, 130)])

    follow(page, "All conversations")
    page.get_by_role("searchbox").fill("Quince")
    expect(items(page, "Found messages").locator("mark")).to_have_text("quince")
    follow(items(page, "Found messages"), "long")
    expect(messages.filter(has_text="quinces")).to_be_focused()
    press(page, "Show later messages")
    expect(messages).to_contain_text([f"Line {n} " for n in range(11, 130)])
    press(messages.filter(has_text="quinces"), "Forget")
    press(page.get_by_role("dialog"), "Forget")
    press(page, "Close")
    expect(messages.filter(has_text="quinces")).to_have_count(0)
    expect(messages.filter(has_text="Line 59 ")).to_be_in_viewport()
    assert [found["messages"] for found in client.conversations(user)] == [1, 129]
    page.go_back()
    expect(page.get_by_text("No message matches")).to_be_visible()


def test_failed_work_is_retried_and_a_conversation_forgotten(page, visit, client, user):
    said = {"type": "message", "id": "1", "role": "user"}
    failed = {**said, "session_id": "monday", "content": "I slept badly", "extraction": "failed"}
    client.import_records(user, [failed, {**said, "session_id": "friday", "content": "I ran far"}])
    visit(user=user, view="conversations", session="monday")
    expect(items(page, "Messages").first).to_contain_text("extraction failed")
    press(page, "Retry")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    assert client.stats(user)["failed"] == 0
    expect(items(page, "Messages").first).not_to_contain_text("extraction failed")

    follow(page, "All conversations")
    follow(page, "friday")
    press(page, "Forget conversation")
    press(page.get_by_role("dialog"), "Forget")
    press(page, "Close")
    expect(page.get_by_text("No messages")).to_be_visible()
    assert [message["content"] for message in client.messages(user)] == ["I slept badly"]


def test_the_timeline_leads_to_a_fact_and_that_to_its_sentences(page, visit, client, model, user):
    oslo = {"content": "Lives in Oslo", "key": "home.city", "value": "Oslo", "observed_at": "2020-01-05"}
    client.remember(user, [oslo, {"content": "Broke an arm", "happened_at": "2022-07-09"}])
    porto = {"content": "Lives in Porto", "key": "home.city", "value": "Porto", "quote": "I live in Porto"}
    model.always["extraction"] = facts(porto)  # an earlier user's background work may ask first
    reply = {"role": "assistant", "content": "So you live in Porto. Any pets?", "created_at": "2024-03-02T10:01:00"}
    turn = [said("Hello. I live in Porto.", created_at="2024-03-02T10:00:00"), reply]
    client.remember(user, messages=turn, session_id="march", extract="now")
    visit(user=user, view="timeline")
    expect(page.get_by_role("heading", level=3)).to_have_text(["March 2024", "July 2022"])
    expect(items(page, "March 2024")).to_contain_text("2 Mar 2024Lives in PortoBefore: Lives in Oslochanged")
    expect(items(page, "July 2022")).to_contain_text("9 Jul 2022Broke an armevent")

    follow(page, "Lives in Porto")
    expect(items(page, "Tied sentences")).to_contain_text(["I live in Porto", "So you live in Porto"])
    expect(items(page, "Tied sentences")).to_contain_text(["states it", "repeats it"])
    follow(detail(page), "Open")
    expect(items(page, "Messages").filter(has_text="Hello.")).to_be_focused()
