"""One user's memories, in Chromium."""

import json
import re

from playwright.sync_api import expect

from tests.inspector.locators import detail, follow, items, press, rows
from tests.support.fake_model import facts

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def ldl(value, month, unit="mg/dL", **fields):
    observed_at = f"2024-{month:02}-01T09:00:00Z"
    content = f"LDL was {value} {unit}"
    return {"content": content, "key": "lab.ldl", "value": value, "unit": unit, "observed_at": observed_at, **fields}


def test_search_and_paging_reach_past_the_first_thousand(page, visit, client, user):
    notes = [{"content": f"Note {n} on {'Café' if n % 20 == 0 else 'tea'}"} for n in range(1_100)]
    client.remember(user, memories=notes[:100])
    client.remember(user, memories=notes[100:])
    visit(user=user)
    expect(rows(page)).to_have_count(50)
    press(page, "Next")
    expect(rows(page).first).to_contain_text("Note 1049 ")

    page.get_by_label("Search memories").fill("CAFE note")
    expect(rows(page).first).to_contain_text("Note 1080 ")
    expect(rows(page)).to_have_count(50)
    press(page, "Next")
    expect(rows(page)).to_contain_text([f"Note {n} " for n in (80, 60, 40, 20, 0)])
    expect(rows(page)).to_have_count(5)
    press(page, "Previous")
    expect(rows(page).last).to_contain_text("Note 100 ")

    page.get_by_label("Status").select_option("retired")
    expect(page.get_by_text("No memory matches")).to_be_visible()


def test_edit_and_pin_by_keyboard_leave_history(page, visit, client, user):
    home = {"content": "Postcode is 0150", "key": "home.postcode", "value": "0150", "importance": 0.123}
    client.remember(user, memories=[home])
    visit(user=user)
    expect(rows(page)).to_have_count(1)
    page.get_by_label("Status").focus()
    for key in ("Tab", "Enter", "Tab", "Enter"):  # the row, into its details, Edit, into the form
        page.keyboard.press(key)
    expect(page.get_by_label("Content")).to_be_focused()
    page.get_by_label("Content").fill("Postcode is 5003")
    page.get_by_label("Value").fill("5003")
    page.keyboard.press("Enter")
    expect(items(page, "History")).to_contain_text(["Postcode is 5003", "Postcode is 0150"])

    expect(detail(page)).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(rows(page)).to_contain_text("pinned")
    page.keyboard.press("Escape")
    expect(rows(page)).to_be_focused()
    [memory] = client.memories(user)
    assert (memory["value"], memory["pinned"], memory["importance"]) == ("5003", True, 0.123)


def test_a_refused_edit_says_why_and_keeps_what_was_typed(page, visit, client, user):
    client.remember(user, memories=[{"content": "Walks daily"}])
    visit(user=user)
    press(page, "Edit")
    page.get_by_label("Content").fill("x" * 4_001)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("4,000 characters")
    expect(page.get_by_label("Content")).to_have_value("x" * 4_001)


def test_a_series_is_plotted_against_a_range_in_its_own_unit(page, visit, client, user):
    others = [ldl(3.1, 2, "mmol/L"), ldl(190, 3, subject="Theo")]
    client.remember(user, memories=[*others, ldl(96, 9), ldl(142, 1), ldl("118,5", 5, "mg/dl")])
    visit(user=user)
    rows(page).filter(has_text="LDL was 96").click()
    plot = detail(page).get_by_role("figure")
    expect(plot.locator("circle title")).to_have_text(
        [re.compile(f"2024: {text}") for text in ("142 mg/dL above", "118.5 mg/dL above", "96 mg/dL in range")]
    )
    expect(plot).to_contain_text("LDL cholesterol, up to 100 mg/dL. Left out: 1 reading")
    heights = [float(dot.get_attribute("cy")) for dot in plot.locator("circle").all()]
    assert heights[0] < heights[1] < float(plot.locator(".band").get_attribute("y")) < heights[2]

    rows(page).filter(has_text="mmol/L").click()
    expect(plot).to_contain_text("no range in this unit")
    expect(plot.locator(".band")).to_have_count(0)


def test_forget_shows_the_quote_a_preview_and_a_receipt(page, visit, client, model, user):
    model.always["extraction"] = facts({"content": "Keeps bees", "quote": "I keep bees in Hamar"})
    client.remember(user, messages=[{"role": "user", "content": "Hello. I keep bees in Hamar."}], extract="now")
    visit(user=user)
    expect(detail(page).get_by_role("blockquote").first).to_have_text("I keep bees in Hamar")
    dialog = page.get_by_role("dialog")

    press(detail(page), "Forget")
    expect(dialog.get_by_role("listitem")).to_have_text(["Keeps bees", "Hello. I keep bees in Hamar."])
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    assert client.stats(user)["memories"] == 1

    press(detail(page), "Forget")
    press(dialog, "Forget")
    expect(dialog.get_by_role("heading", level=2)).to_have_text("Receipt")
    expect(dialog.get_by_role("definition")).to_have_text(["1", "0", "1", "0"])
    press(dialog, "Close")
    expect(page.get_by_text("No active memories")).to_be_visible()
    assert "Hamar" not in json.dumps(list(client.export(user)))


def test_export_holds_every_page_exactly(page, visit, client, user):
    memories = [{"content": f"Line {n}\nof 花", "metadata": {"order": 2**63 + n}} for n in range(5)]
    client.remember(user, memories=memories, messages=[{"role": "user", "content": "Hei"}], extract="never")
    small_pages = re.compile(r"v1/export\?limit=1000")
    page.route(small_pages, lambda route: route.continue_(url=route.request.url.replace("limit=1000", "limit=2")))
    visit(user=user)
    with page.expect_download() as download:
        press(page, "Export")
    lines = download.value.path().read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == list(client.export(user))
    assert re.fullmatch(r"[\w-]+\.jsonl", download.value.suggested_filename)


def test_erasing_a_user_must_be_typed_and_spares_the_others(page, visit, client, user):
    for name in (user, f"{user}2"):
        client.remember(name, memories=[{"content": "Swims"}])
    visit(user=user)
    press(page, "Erase user")
    press(page, "Erase")
    expect(page.get_by_label("to confirm")).to_be_focused()
    assert client.stats(user)["memories"] == 1
    page.keyboard.type("erase\n")
    press(page, "Close")
    expect(page.get_by_role("heading", level=1)).to_have_text("Users")
    assert [found["user_id"] for found in client.users(user)] == [f"{user}2"]


def test_stored_text_stays_text_and_fits_a_phone(page, visit, client, model):
    user, text = f"{MARKUP}{'u' * 150}", f"{MARKUP} {'w' * 300}"
    memory = {"content": text, "key": text[:200], "subject": MARKUP, "value": MARKUP, "metadata": {MARKUP: text}}
    memory["happened_at"] = "2024-05-01"
    message = {"role": "user", "content": text}
    client.remember(user, memories=[memory], messages=[message], session_id=text[:200], extract="never")
    model.script("answer", text)
    page.set_viewport_size({"width": 320, "height": 640})

    def check(place):
        expect(place).to_contain_text(MARKUP)
        expect(place).to_be_visible()
        assert page.locator("main, dialog").locator("img, b").count() == 0
        overflowing = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.className)"
        assert page.locator("html, dialog, .card, .figures, .tabs").evaluate_all(overflowing) == []

    visit()
    page.get_by_role("searchbox").fill(MARKUP)
    expect(items(page, "Users")).to_have_count(1)
    check(page.get_by_role("list", name="Users"))
    page.get_by_role("link", name=MARKUP).click()
    check(rows(page))
    expect(detail(page)).to_be_hidden()
    rows(page).click()
    check(page.get_by_role("list", name="History"))
    press(page, "Forget")
    check(page.get_by_role("dialog"))
    press(page, "Cancel")
    press(page, "← All memories")
    expect(rows(page)).to_be_focused()
    follow(page, "Timeline")
    check(page.get_by_role("region", name="Timeline"))
    follow(page, "Conversations")
    check(page.get_by_role("list", name="Conversations"))
    page.get_by_role("searchbox").fill("<b>bold")
    check(page.get_by_role("list", name="Found messages"))
    follow(items(page, "Found messages"), MARKUP)
    check(page.get_by_role("list", name="Messages", exact=True))
    page.get_by_role("link", name="Playground").click()
    page.get_by_label("Question").fill("bold")
    press(page, "Ask")
    check(page.get_by_role("region", name="Answer"))
    check(page.get_by_role("list", name="Recalled items"))
