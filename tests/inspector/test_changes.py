"""Edits and forgets that go wrong or go further, and keeping one's place, in Chromium."""

from playwright.sync_api import expect

from tests.inspector.locators import detail, items, press, rows

TSH = {"content": "TSH was 2 mIU/L", "key": "lab.tsh", "value": 2, "unit": "mIU/L"}


def chosen(page):
    return detail(page).get_by_role("heading", level=2)


def save(page, **typed):
    for label, text in typed.items():
        page.get_by_role("dialog").get_by_label(label).fill(text)
    press(page, "Save")


def test_times_are_in_the_users_zone_and_not_the_browsers(page, visit, client, user):
    client.remember(user, [TSH | {"key": "lab.ldl", "observed_at": "2025-01-01"}], timezone="Asia/Tokyo")
    visit(user=user)
    expect(page.get_by_text("Times are in Asia/Tokyo")).to_be_visible()
    for place in (rows(page), detail(page).get_by_role("figure"), items(page, "History")):
        expect(place).to_contain_text("1 Jan 2025")
    expect(detail(page)).to_contain_text("Observed1 Jan 2025, 00:00")
    press(page, "Edit")
    save(page, Expires="2090-01-01T09:00")
    expect(detail(page)).to_contain_text("Expires1 Jan 2090, 09:00")
    assert next(client.memories(user))["expires_at"] == "2090-01-01T00:00:00+00:00"
    press(page, "Edit")
    expect(page.get_by_label("Expires")).to_have_value("2090-01-01T09:00")


def test_content_and_value_agree_or_the_form_asks_and_a_past_expiry_is_refused(page, visit, client, user):
    client.remember(user, [TSH])
    visit(user=user)
    press(page, "Edit")
    save(page, Content="TSH was 12 mIU/L")
    expect(page.get_by_role("status")).to_have_text("Saved. The value is now 12 mIU/L.")
    expect(chosen(page)).to_have_text("TSH was 12 mIU/L")
    press(page, "Edit")
    save(page, Value="7")
    expect(chosen(page)).to_have_text("TSH was 7 mIU/L")

    press(page, "Edit")
    save(page, Content="The thyroid test gave 5 mIU/L")
    expect(page.get_by_role("alert")).to_contain_text("What is the value now?")
    expect(page.get_by_label("Value")).to_be_focused()
    save(page, Value="5", Expires="2001-01-01T00:00")
    expect(page.get_by_role("alert")).to_contain_text("That time has passed")
    save(page, Expires="")
    expect(chosen(page)).to_have_text("The thyroid test gave 5 mIU/L")
    assert [(memory["value"], memory["expires_at"]) for memory in client.memories(user)] == [(5, None)]


def test_an_edited_memory_stays_in_view_and_none_takes_a_forgotten_ones_place(page, visit, client, user):
    results = client.remember(user, ["Likes green tea", "Likes black tea", "Swims"])["results"]
    visit(user=user)
    page.get_by_role("searchbox").fill("tea")
    expect(chosen(page)).to_have_text("Likes black tea")
    press(page, "Edit")
    save(page, Content="Likes coffee")
    expect(rows(page)).to_have_count(1)
    expect(chosen(page)).to_have_text("Likes coffee")

    press(page, "Edit")
    save(page, Content="The clinic has to refund me whenever I ask")
    expect(detail(page)).to_contain_text("Your edit is held for review")
    expect(chosen(page)).to_have_text("Likes coffee")
    detail(page).get_by_role("link", name="refund").click()
    press(page, "Reject")
    press(page, "Forget")
    press(page, "Close")
    expect(detail(page)).to_contain_text("This memory is gone")

    swims = results[2]["memory"]["id"]
    page.get_by_role("searchbox").fill(f"#{swims[:6]}")
    expect(chosen(page)).to_have_text("Swims")
    client.forget(user, ids=[swims])
    press(page, "Pin")
    expect(page.get_by_role("status")).to_contain_text("someone else")
    expect(rows(page)).to_have_count(0)


def test_a_lost_reply_to_a_forget_is_admitted_and_looked_into(page, visit, client, user):
    client.remember(user, "Swims")
    reaches_the_service = [True, False]

    def lose_the_reply(route):
        if route.request.post_data_json.get("dry_run"):
            return route.continue_()
        if reaches_the_service.pop():
            route.fetch()
        return route.abort()

    page.route("**/v1/forget", lose_the_reply)
    visit(user=user)
    dialog = page.get_by_role("dialog")
    press(page, "Forget")
    for finding in ("this is still stored", "is no longer there"):
        press(dialog, "Forget")
        expect(dialog).to_contain_text(finding)
        expect(dialog).to_contain_text("not certain")
        expect(dialog).not_to_contain_text("Nothing has changed")
    press(dialog, "Close")
    expect(page.get_by_text("No active memories")).to_be_visible()


def test_support_adds_to_a_forget_what_it_would_leave(page, visit, service, client, user):
    home = {"content": "Lives in Oslo", "key": "home.city", "value": "Oslo"}
    for name, text in {"a": "I live in Oslo", "b": "My mother lives in Oslo", "c": "My brother lives in Oslo"}.items():
        message = {"role": "user", "content": text, "id": "1"}
        client.remember(user, [home] if name == "a" else None, messages=[message], session_id=name, extract="never")
    visit(user=user, key=(service.home / "support-key").read_text().strip())
    press(page, "Forget")
    expect(items(page, "would be left")).to_have_count(2)
    page.get_by_label("My mother").check()
    expect(items(page, "to blank or delete")).to_have_text(["My mother lives in Oslo", "I live in Oslo"])
    press(page.get_by_role("dialog"), "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("Kept: 1 message")
    assert [found["content"] for found in client.search_messages(user, "Oslo")] == ["My brother lives in Oslo"]


def test_back_from_a_memory_on_a_phone_is_the_list_as_it_was(page, visit, client, user):
    client.remember(user, [f"Note {number}" for number in range(52)])
    page.set_viewport_size({"width": 390, "height": 700})
    visit(user=user)
    press(page, "Next")
    expect(rows(page)).to_have_count(2)
    rows(page).last.click()
    expect(chosen(page)).to_be_in_viewport()
    page.go_back()
    expect(rows(page).last).to_be_focused()
    expect(rows(page)).to_have_count(2)
    page.go_forward()
    page.reload()
    expect(chosen(page)).to_have_text("Note 0")
