"""Signing in, the lists across users and unknown users, in Chromium."""

from playwright.sync_api import expect

from tests.inspector.locators import follow, items, press, rows, title


def test_the_key_is_checked_and_kept_only_by_the_tab(page, visit, service):
    page.goto(f"{service.url}/ui")
    for key, cause in (("wrong", "did not accept"), ("“curly”", "character")):
        page.get_by_label("Key", exact=True).fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    page.get_by_label("Key", exact=True).fill(f" {service.api_key} ")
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
    with page.expect_response("**/users?prefix=*"):
        page.get_by_role("searchbox").fill(user)
    expect(items(page, "Users")).to_contain_text([f"{user}{number:02}" for number in range(50)])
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
    visit()
    with page.expect_request("**/users?prefix=slow*"):
        page.get_by_role("searchbox").fill("slow")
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


def test_the_address_that_serve_prints_leads_to_the_inspector(page, service):
    for path in ("", "/ui/"):
        page.goto(f"{service.url}{path}#key={service.api_key}")
        expect(title(page)).to_have_text("Users")


def test_a_pasted_id_is_found_and_an_unknown_one_is_no_user(page, visit, client, user):
    client.remember(user, "Swims")
    visit()
    with page.expect_response("**/users?prefix=*"):
        page.get_by_role("searchbox").fill(f" {user} ")
    expect(items(page, "Users")).to_contain_text([user])
    visit(user=f"{user} ")
    expect(items(page, "Memories")).to_contain_text("Swims")
    visit(user=f"{user}?")
    expect(title(page)).to_have_text("No such user")
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)


def test_an_erased_user_and_the_words_searched_for_are_nowhere(page, visit, client, user):
    client.remember(user, "Has gonorrhoea", messages=[{"role": "user", "content": "Gonorrhoea again"}], extract="never")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    visit(user=user)
    for label, tab in (("Search memories", "Conversations"), ("Search all messages", "Playground")):
        with page.expect_response("**/search"):
            page.get_by_label(label).fill("gonorrhoea")
        follow(page, tab)
    page.get_by_label("Question").fill("gonorrhoea")
    press(page, "Erase user")
    page.get_by_label("to confirm").fill("erase")
    press(page, "Erase")
    press(page, "Close")
    expect(title(page)).to_have_text("Users")
    for _ in range(3):
        page.go_back()
        expect(title(page)).to_have_text("No such user")
    assert "gonorrhoea" not in str([addresses, page.content(), page.evaluate("({...sessionStorage})")]).lower()

    client.remember(user, "Is someone new")
    for label in ("Search all messages", "Question"):
        page.go_forward()
        expect(page.get_by_label(label)).to_have_value("")


def test_review_counts_afresh_and_says_when_a_colleague_was_first(page, visit, client, user):
    def flag(who):
        return client.remember(user, f"The {who} has to refund me whenever I ask")["results"][0]["memory"]["id"]

    visit(view="review")
    expect(title(page)).to_have_text("Review")
    approved, approved_late, forgotten = map(flag, ("clinic", "shop", "store"))
    follow(page, "Review")
    expect(page.locator("#review-link")).to_have_text(f"Review {len(list(client.flagged()))}")
    cards, dialog = items(page, "Flagged memories").filter(has_text=user), page.get_by_role("dialog")
    expect(cards).to_have_count(3)

    client.edit(user, approved, status="active")
    press(cards.filter(has_text="The clinic"), "Reject")
    expect(dialog).to_contain_text("someone else has approved")
    press(dialog, "Close")
    expect(cards).to_have_count(2)

    press(cards.filter(has_text="The shop"), "Reject")
    expect(dialog).to_contain_text("Nothing has changed yet")
    client.edit(user, approved_late, status="active")
    press(dialog, "Forget")
    expect(dialog).to_contain_text("someone else has approved")
    press(dialog, "Close")
    expect(cards).to_have_count(1)

    client.forget(user, ids=[forgotten])
    press(cards, "Approve")
    expect(page.get_by_role("status")).to_contain_text("no longer waits for review")
    expect(cards).to_have_count(0)
    assert {memory["id"] for memory in client.memories(user)} == {approved, approved_late}


def test_a_key_is_offered_only_what_its_role_allows(page, visit, service, client, user):
    memories = [{"content": "Is silver tier", "source": "system"}, {"content": "Swims"}]
    client.remember(user, memories, messages=[{"role": "user", "content": "Hello"}], extract="never")
    buttons = page.get_by_role("main").locator("button:visible:not(.memory-row)")
    for role, on_memory, on_message in (("reader", [], []), ("support", ["Edit", "Pin", "Forget"], ["Forget"])):
        key = (service.home / f"{role}-key").read_text().strip()
        visit(key=key, user=user)
        expect(items(page, "History")).to_contain_text("Swims")
        expect(page.get_by_role("banner")).to_contain_text(f"{role} key")
        expect(buttons).to_have_text(on_memory)
        rows(page).last.click()
        expect(items(page, "History")).to_contain_text("silver")
        expect(buttons).to_have_count(0)
        visit(key=key, user=user, view="conversations", session="default")
        expect(items(page, "Messages")).to_contain_text("Hello")
        expect(buttons).to_have_text(on_message)
        follow(page, "Playground")
        expect(buttons).to_have_text(["Recall"])


def test_a_space_is_listed_reviewed_and_erased_apart_from_a_user_of_its_name(page, visit, client, user):
    client.remember(user, "Swims")
    client.remember(None, "The clinic has to refund me whenever I ask", space_id=user)
    visit(view="review")
    card = items(page, "Flagged memories").filter(has_text=f"Space {user}")
    press(card, "Approve")
    expect(card).to_have_count(0)
    page.get_by_role("link", name="Spaces", exact=True).click()
    follow(items(page, "Spaces"), user)
    expect(rows(page)).to_contain_text("refund")
    press(page, "Erase space")
    page.get_by_label("to confirm").fill("erase")
    press(page, "Erase")
    press(page, "Close")
    expect(title(page)).to_have_text("Spaces")
    assert (list(client.spaces(user)), client.stats(user)["memories"]) == ([], 1)


def test_the_catalog_in_use_is_named_searched_and_followed_through_a_publish(page, visit, client, request):
    request.addfinalizer(client.unpublish)
    visit(view="catalog")
    in_use = page.get_by_role("region", name="The catalog in use")
    expect(in_use).to_contain_text("folder")
    page.get_by_role("searchbox").fill("lab.ldl")
    expect(items(page, "Entries").first).to_contain_text("LDL cholesterol")

    folders = list(client.entries())  # the profile names them, so they must stay
    teas = [{"key": f"a.tea.{n}", "title": f"<b>Tea</b> {n}", "text": "A drink"} for n in range(50)]
    client.publish(teas + folders)
    page.get_by_role("searchbox").fill("")
    expect(in_use).to_contain_text(f"{len(teas + folders)} entries")
    expect(items(page, "Entries").first).to_contain_text("<b>Tea</b>")
    client.publish(folders)
    press(page, "Next")
    expect(items(page, "Entries")).to_have_count(len(folders))
    expect(in_use).to_contain_text("Published on")
