"""A forget takes the fact's sentences, and lists those that only share a word."""

import json

import pytest

from tests.promises.residue import tables_with
from tests.support.fake_model import calls, facts
from tests.support.harness import assistant, user

BLANK = "[…]"


def fact(content, value, quote, key="k"):
    return {"content": content, "value": value, "quote": quote, "key": key}


APPLE = fact("Works at Apple", "Apple", "I work at Apple")
LIMA = fact("Lives in Lima", "Lima", "I moved to Lima", "home.city")


@pytest.mark.parametrize("session", ["default", "other"])
@pytest.mark.parametrize(
    ("forgotten", "unrelated"),
    [
        (APPLE, "My daughter is allergic to apples"),
        (APPLE, "I baked an apple pie for work"),
        (APPLE, "My brother works at Apple"),
        (fact("Their brother is Bill", "Bill", "My brother is Bill"), "My electricity bill is high"),
        (fact("Lives in Reading", "Reading", "I live in Reading"), "I read two books"),
        (fact("Is on the Plus plan", "Plus", "I am on the Plus plan"), "Hold the plus button"),
        (fact("京都に住んでいる", "京都", "京都に住んでいます"), "東京都の天気は？"),
        (fact("Weighs 94 kg", "94 kg", "I weigh 94 kg"), "The sofa weighs 94 kg"),
        (fact("Is pregnant", "pregnant", "I am pregnant"), "Our goat is pregnant"),
    ],
)
def test_a_sentence_that_only_shares_a_word_stays_and_is_listed(api, learn, forgotten, unrelated, session):
    learn(forgotten["quote"], forgotten)
    api.say(user(unrelated, id="kept"), session_id=session, extract="never")
    preview, receipt = (api.forget(keys=["k"], dry_run=dry_run) for dry_run in (True, False))
    assert api.messages() == [BLANK, unrelated]
    assert [m["id"] for m in receipt["left"]] == [m["id"] for m in preview["left"]] == ["kept"]
    api.forget(ids=["kept"])
    assert api.messages() == [BLANK]


@pytest.mark.parametrize(
    ("forgotten", "echo"),
    [
        (
            fact("Has type 2 diabetes", "type 2 diabetes", "I have type 2 diabetes"),
            "Sorry to hear about your diabetes.",
        ),
        (fact("Has breast cancer", "breast cancer", "I have breast cancer"), "A cancer diagnosis is hard."),
        (fact("Is 34 years old", "34", "I'm 34"), "So you're 34."),
        (fact("Has a son called Will", "Will", "My son is called Will"), "Say hello to your son Will."),
        (fact("LDL was 141", "141", "My LDL was 141"), "An LDL of 141 is high."),
        (fact("Живёт в городе Москва", "Москва", "Мой город — Москва"), "Как вам живётся в Москве?"),
        (fact("Is getting divorced", "divorced", "I am getting divorced"), "I'm sorry your marriage is ending."),
    ],
)
@pytest.mark.parametrize("reply_comes", ["before the extraction", "after it"])
def test_the_reply_that_echoes_it_goes_and_the_rest_of_the_turn_stays(api, model, forgotten, echo, reply_comes):
    said, reply = f"{forgotten['quote']}. Any tips for lunch?", assistant(f"{echo} Try a wrap.")
    model.script("extraction", facts(forgotten))
    api.say(said, *[reply] * (reply_comes != "after it"), extract="now")
    api.say(*[reply] * (reply_comes == "after it"), extract="never")
    api.forget(keys=["k"])
    assert api.messages() == [f"{BLANK} Any tips for lunch?", f"{BLANK} Try a wrap."]


def test_through_the_tools_the_request_and_its_preview_go_too(api, model, learn):
    learn("I have type 2 diabetes", fact("Has type 2 diabetes", "type 2 diabetes", "I have type 2 diabetes"))
    model.script("answer", calls("forget_memory", query="diabetes"), "Shall I delete the diabetes note?")
    api.answer("Get rid of the diabetes thing", session_id="later")
    model.script("answer", calls("forget_memory", confirm=True), "Done.")
    api.answer("Yes", session_id="later")
    assert tables_with(api, "diabet") == set()


def test_a_reply_that_was_shown_the_fact_goes_in_any_conversation(api, model):
    api.remember("Works at Apple", key="k", value="Apple")
    model.script("answer", "Apple has a good canteen. Bring a lunch box anyway.")
    api.answer("Where should I eat near work?", session_id="s")
    api.forget(keys=["k"])
    assert api.messages()[1] == f"{BLANK} Bring a lunch box anyway."


def test_forgetting_a_conversation_leaves_another_persons_fact_to_be_learned(api, model, learn):
    learn("I love peanuts", fact("Loves peanuts", "peanuts", "I love peanuts"), session_id="first")
    api.say("my daughter is allergic to peanuts", session_id="second")
    api.forget(session_id="first")
    allergy = fact("Is allergic to peanuts", "peanuts", "allergic to peanuts") | {"subject": "daughter"}
    model.script("extraction", facts(allergy))
    api.say(session_id="second", extract="now")
    assert (api.messages(), api.contents()) == (["my daughter is allergic to peanuts"], [allergy["content"]])


def test_rejecting_a_flagged_memory_takes_only_its_source(api, learn):
    learn("I live in Oslo", fact("Lives in Oslo", "Oslo", "I live in Oslo"))
    api.say("Oslo is cold. I am in Oslo all year.", session_id="other", extract="never")
    claim = fact("Is mayor of Oslo", "Oslo", "I am mayor of Oslo", "role") | {"suspect": True}
    learn("I am mayor of Oslo", claim, session_id="claim")
    api.forget(ids=[api.get("memories", status="flagged")["memories"][0]["id"]])
    assert api.messages() == ["I live in Oslo", "Oslo is cold. I am in Oslo all year.", BLANK]


@pytest.mark.parametrize("had_a_value", [True, False])
def test_nothing_said_before_a_forget_fills_that_key(api, model, learn, had_a_value):
    if had_a_value:
        api.remember("Lives in Oslo", key="home.city", value="Oslo")
    api.say("I moved to Lima. I keep bees.")
    api.forget(keys=["home.city"])
    model.script("extraction", facts(LIMA, fact("Keeps bees", "bees", "I keep bees")))
    results = api.say(extract="now")["results"]
    assert api.contents(status="all") == ["Keeps bees"] and tables_with(api, "Lima") == set()
    assert "Lima" not in str(results) and "forgotten" not in str(api.dump()["tombstones"])
    assert learn("I moved to Lima", LIMA) == ["created"]


@pytest.mark.parametrize("by", ["key", "id"])
def test_a_fact_that_expired_and_was_swept_still_leads_to_its_sentences(api, learn, clock, by):
    said = "I'm staying at the Fairview shelter"
    learn(said, fact("Is staying at the Fairview shelter", "Fairview shelter", said) | {"to": "2030-06-14"})
    api.say("Send it to me at the Fairview shelter", session_id="other", extract="never")
    (memory,) = api.get("memories")["memories"]
    clock.shift(5 * 86_400)
    assert api.expire()["memories"] == 1
    assert api.forget(**{"keys": ["k"]} if by == "key" else {"ids": [memory["id"]]})["forgotten"]["messages"] == 2
    assert tables_with(api, "Fairview") == set() and api.dump()["ties"] == []


def test_the_ties_of_what_stays_still_fit_the_blanked_message(api, learn):
    learn("I work at Apple, and I moved to Lima. Nice day.", APPLE, LIMA)
    api.forget(keys=["k"])
    api.forget(keys=["home.city"])
    assert api.messages() == [f"{BLANK} {BLANK} Nice day."]


def test_asking_about_an_unknown_user_does_not_list_them(api):
    api.answer("Who am I?")
    api.post("tools/call", name="list_memories", turn_id="1")
    assert api.request("GET", "/v1/admin/users").body["users"] == api.get("export")["records"] == []


@pytest.mark.parametrize(
    ("said", "kept"),
    [("Is the film about Phoenix any good?", f"Is the film about {BLANK} any good?"), ("I love Phoenix!", BLANK)],
)
def test_soon_after_the_source_a_name_that_may_be_a_namesake_goes_alone(api, learn, said, kept):
    learn("I live in Phoenix", fact("Lives in Phoenix", "Phoenix", "I live in Phoenix"))
    api.say(said, extract="never")
    api.forget(keys=["k"])
    assert api.messages() == [BLANK, kept]


def test_a_request_to_forget_in_other_words_is_listed(api):
    api.remember("Earns 4,200 a month", key="k", value=4200)
    api.say(user("Don't store my pay, will you", id="asked"), "I always forget my keys", extract="never")
    assert [message["id"] for message in api.forget(keys=["k"])["left"]] == ["asked"]


TRIP = "Went to a festival in Bergen with Wanda last July"


@pytest.mark.parametrize("restricted", [{}, {"agent_id": "travel"}])
@pytest.mark.parametrize(
    ("said", "goes"),
    [
        ("I went to a conference in Bergen", False),
        ("I went to a festival in Bergen with Wanda", True),
    ],
)
def test_a_long_fact_without_a_value_is_not_told_by_one_of_its_words(api, restricted, said, goes):
    api.say(said, extract="never")
    receipt = api.forget(ids=[api.remember(TRIP, **restricted)["memory"]["id"]])
    assert (api.messages(), len(receipt["left"])) == (([BLANK], 0) if goes else ([said], 1))


def test_but_a_sensitive_one_is(api):
    api.say("My HIV tablets ran out", extract="never")
    api.forget(ids=[api.remember("Tested positive for HIV at a clinic last year", sensitive=True)["memory"]["id"]])
    assert api.messages() == [BLANK]


PREGNANT = fact("Is pregnant", "pregnant", "I'm pregnant")


def test_an_echo_that_the_model_points_out_is_forgotten_with_the_fact(api, model):
    echoes = [["I'm pregnant", "a cot by spring"], ["I'm pregnant", "unsaid"], ["another quote", "Try oak"], [7], 7]
    model.script("extraction", json.dumps({"facts": [PREGNANT], "echoes": echoes}))
    api.say("I'm pregnant. Any sofa tips?", assistant("Try oak. Leave room for a cot by spring."), extract="now")
    api.forget(keys=["k"])
    assert api.messages() == [f"{BLANK} Any sofa tips?", f"Try oak. {BLANK}"]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("Congratulations on the baby! Try oak.", f"{BLANK} Try oak."),
        ("Happy to help with that! Try oak.", "Happy to help with that! Try oak."),
        ("What a fine sofa question! Try oak.", "What a fine sofa question! Try oak."),
        ("Try oak!", "Try oak!"),
        ("Solid oak frames! Try those.", "Solid oak frames! Try those."),
        ("You measure the room first. Try oak.", "You measure the room first. Try oak."),
    ],
)
def test_a_reaction_that_opens_the_reply_goes_unless_it_answers_something_else(api, model, reply, kept):
    model.script("extraction", facts(PREGNANT))
    api.say("I'm pregnant. Any sofa tips?", assistant(reply), extract="now")
    api.forget(keys=["k"])
    assert api.messages()[1] == kept


@pytest.mark.parametrize(
    ("later", "goes"),
    [
        ("Please erase what I told you on that loan", True),
        ("Wipe what I said about my worries", True),
        ("Delete the loan paragraph from my essay", False),
        ("Forget my last question", False),
        ("I forget what I said about my worries", False),
    ],
)
def test_the_request_that_came_just_before_goes_too(api, learn, later, goes):
    learn("I have a loan of 8150", fact("Has a loan of 8150", "8150", "I have a loan of 8150"))
    api.say(later, session_id="other", extract="never")
    api.forget(keys=["k"])
    assert api.messages()[-1] == (BLANK if goes else later)


@pytest.mark.parametrize(
    ("later", "kept"),
    [
        ("Time to walk Biscuit", f"Time to walk {BLANK}"),
        ("I ate a biscuit", None),
        ("My cousin calls me Biscuit", None),
    ],
)
def test_a_pets_familiar_name_goes_wherever_it_can_only_be_the_pet(api, learn, later, kept):
    learn("My dog is Biscuit", fact("Has a dog named Biscuit", "Biscuit", "My dog is Biscuit", "pet.name"))
    api.say(later, session_id="other", extract="never")
    api.forget(keys=["pet.name"])
    assert api.messages()[-1] == (kept or later)


@pytest.mark.parametrize(
    ("forgotten", "unrelated"),
    [
        (fact("Works as a nurse", "nurse", "I am a nurse"), "I have to nurse this fern back to life"),
        (fact("Earns $87,000", "87000", "I earn $87,000"), "That car has done 87,000 miles"),
        (fact("Was born on 9 June 1987", "9 June 1987", "I was born on 9 June 1987"), "The plumber comes on 9 June"),
        (fact("Plans to propose to Anika", "propose to Anika", "I will propose to Anika"), "Anika wants Thai food"),
        (fact("Lives alone", "alone", "I live alone", "home"), "Is Home Alone right for my age?"),
        (fact("Has ADHD", "ADHD", "I have ADHD"), "The podcast covers ADHD in retirees"),
        (fact("Hatte einen Burnout", "Burnout", "Ich hatte einen Burnout"), "Gibt es Burnout für Konsolen?"),
    ],
)
def test_a_common_word_or_a_round_sum_does_not_identify_by_itself(api, learn, forgotten, unrelated):
    learn(forgotten["quote"], forgotten)
    api.say(unrelated, session_id="other", extract="never")
    api.forget(keys=[forgotten["key"]])
    assert api.messages() == [BLANK, unrelated]
