"""The playground, in Chromium."""

from playwright.sync_api import expect

from tests.inspector.locators import detail, follow, items, press, title
from tests.support.fake_model import Raw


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


def test_it_takes_an_agent_and_a_date_and_keeps_them_while_an_item_is_opened(page, visit, client, user):
    homes = {"Oslo": "2020-01-01", "Lima": "2024-01-01"}
    moves = [{"content": f"Lives in {c}", "key": "home.city", "value": c, "observed_at": at} for c, at in homes.items()]
    client.remember(user, moves, agent_id="guide")
    visit(user=user, view="playground")
    typed = {"Question": "Where do I live?", "Agent": "guide", "As of": "2022-06-01T12:00"}
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    press(page, "Recall only")
    expect(items(page, "Recalled items")).to_contain_text("Lives in Oslo")
    follow(items(page, "Recalled items"), "Open memory")
    expect(detail(page).get_by_role("heading", level=2)).to_have_text("Lives in Oslo")
    follow(page, "Playground")
    for label, text in typed.items():
        expect(page.get_by_label(label)).to_have_value(text)
    expect(items(page, "Recalled items")).to_contain_text("Lives in Oslo")


def test_it_recalls_from_spaces_and_says_why_a_match_was_left_out(page, visit, client, user):
    client.remember(None, "Tea is served at four", space_id=user)
    client.remember(user, [{"content": "Hides tea in a drawer", "agent_id": "coach"}, {"content": "Likes tea"}])
    visit(user=user, view="playground")
    page.get_by_label("Question").fill("tea")
    page.get_by_label("Spaces").fill(f"{user}, mistyped")
    press(page, "Recall only")
    expect(items(page, "Left out")).to_contain_text("Hides tea in a drawer")
    expect(items(page, "Left out")).to_contain_text("It is another agent's")
    expect(page.get_by_text("No such space")).to_have_text("No such space: mistyped")
    follow(items(page, "Recalled items").filter(has_text=f"shared in {user}"), "Open memory")
    expect(page.get_by_text("Shared space since")).to_be_visible()
    expect(items(page, "History")).to_contain_text("Tea is served at four")


def test_a_slow_model_shows_work_and_an_erased_user_is_not_asked_for(page, visit, client, model, user):
    client.remember(user, "Swims")
    model.script("answer", "The first answer")
    visit(user=user, view="playground")
    answer = page.get_by_role("region", name="Answer", exact=True)
    page.get_by_label("Question").fill("What do I do?")
    press(page, "Ask")
    expect(answer).to_contain_text("The first answer")
    asked = []
    page.route("**/v1/answer", lambda route: asked.append(route))  # never answered
    with page.expect_request("**/v1/answer"):
        press(page, "Ask")
    expect(answer).to_have_text("Waiting for the model…")

    client.forget(user, all=True)
    press(page, "Ask")
    expect(title(page)).to_have_text("No such user")
    assert (len(asked), list(client.users(user))) == (1, [])
