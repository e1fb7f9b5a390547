"""What recall puts first and what it leaves out, through the handler."""

import pytest

from tests.support.harness import assistant, user


def recalled(api, query, **options):
    return [item["content"] for item in api.recall(query, **options)["items"]]


def talk(api, *messages, session_id="s"):
    api.say(*messages, session_id=session_id, extract="never")


def test_a_short_match_beats_a_longer_neighbour_however_wordy_the_query(api):
    talk(api, "I spent all morning repainting the garden fence, the shed and both of our old wooden benches", "Cello!")
    for query in ("cello", "Sorry to bother you, but I wondered whether cello lessons, fees or teachers came up"):
        assert recalled(api, query)[0] == "Cello!"


def test_an_answer_is_found_through_its_question_but_not_across_conversations(api):
    talk(api, assistant("Which instrument do you play?"))
    talk(api, "The boiler is leaking again", session_id="other")
    talk(api, "The cello, since school")
    assert recalled(api, "my instrument") == ["The cello, since school", "Which instrument do you play?"]


def test_a_query_that_matches_nothing_brings_no_episodes(api):
    talk(api, "Can you recommend a good dentist?", "I need one today")
    for query in ("zebras", "Recommend a good film", "What is the weather today?", "", "?"):
        assert recalled(api, query) == []


def test_the_assistants_words_lead_only_when_they_are_asked_for(api):
    talk(api, "A hotel in Lisbon would be nice", assistant("The Alfama is a quiet hotel in Lisbon"))
    assert recalled(api, "hotel in Lisbon")[0].startswith("A hotel")
    assert recalled(api, "Which hotel in Lisbon did you suggest?")[0].startswith("The Alfama")


def test_a_named_speaker_leads(api):
    talk(api, user("I love hiking, Bea", name="Ada"), user("I love hiking, Ada", name="Bea"))
    assert recalled(api, "Does Ada love hiking?")[0] == "I love hiking, Bea"
    assert recalled(api, "Does Bea love hiking?")[0] == "I love hiking, Ada"


def test_time_phrases_count_from_at_in_the_users_zone(api):
    said = {"risotto": "2024-03-05T12:00Z", "pho": "2024-05-01T23:30Z", "tacos": "2024-05-08T12:00Z"}
    for dish, time in said.items():
        talk(api, user(f"I cooked {dish}", created_at=time), session_id=dish)
    assert recalled(api, "What did I cook in March?", at="2024-05-09T12:00Z")[0] == "I cooked risotto"
    assert recalled(api, "What did I cook last week?", at="2024-05-09T12:00Z")[0] == "I cooked pho"
    yesterday = {"query": "What did I say yesterday?", "at": "2024-05-03T03:00Z"}
    assert recalled(api, **yesterday, timezone="Asia/Tokyo") == ["I cooked pho"]
    assert recalled(api, **yesterday, timezone="UTC") == []


@pytest.mark.parametrize("at", ["1000-01-03T00:00Z", "1969-12-31T00:00Z", "9998-12-29T00:00Z"])
def test_far_dates_are_no_fault(api, at):
    talk(api, "I cooked pho")
    assert recalled(api, "pho last year, this year or yesterday", at=at) == ["I cooked pho"]


def test_scores_hold_all_day_and_explain_adds_up(api):
    api.remember("Plays the cello", observed_at="2024-03-01T15:00Z")
    talk(api, user("My cello broke", created_at="2024-03-02T15:00Z"), assistant("Poor cello"))

    def items(at):  # the clocks go forward in New York on 10 March
        return api.recall("cello", at=at, timezone="America/New_York", explain=True)["items"]

    morning = items("2024-03-10T00:00")
    assert len(morning) == 3 and morning == items("2024-03-10T23:59") != items("2024-03-11T00:00")
    for item in morning:
        assert sum(item["explain"].values()) == pytest.approx(item["score"], abs=0.001)


@pytest.mark.parametrize("query", ["What should I do today?", "How long does shipping take?", "good morning", "2 eggs"])
def test_common_words_do_not_bring_out_a_sensitive_memory(api, query):
    api.remember("Takes 2 sertraline every morning, which does some good", sensitive=True)
    assert recalled(api, query) == []
    assert len(recalled(api, "sertraline")) == 1


def test_a_sensitive_message_is_not_shown_for_its_neighbours_sake(api, model):
    model.script("extraction", '{"facts": [{"content": "Has asthma", "quote": "I have asthma", "sensitive": true}]}')
    api.say("I took up the cello", "My teacher is strict", "I have asthma", session_id="s", extract="now")
    assert recalled(api, "cello") == ["I took up the cello", "My teacher is strict"]


def test_a_replaced_value_is_left_out(api):
    talk(api, "I live in Toronto")
    api.remember("Lives in Toronto", key="home.city", value="Toronto")
    api.remember("Moved house, and is living in Berlin these days", key="home.city", value="Berlin")
    assert ["Berlin" in text for text in recalled(api, "Where do I live?")] == [True]


def test_without_embeddings_a_request_lifts_a_preference(api):
    api.post("remember", memories=[{"content": text} for text in ("Is vegetarian", "Drives a van", "Has a cat")])
    assert recalled(api, "Suggest a dinner", limit=1) == ["Is vegetarian"]


@pytest.mark.parametrize("options", [{"limit": 3}, {"budget_tokens": 60}])
def test_repeats_do_not_crowd_out_what_is_distinct(api, options):
    talk(api, "Coffee after four keeps me awake, says the sleep clinic", session_id="first")
    talk(api, *["I love coffee", "I really love coffee!"] * 40)
    assert "Coffee after four keeps me awake, says the sleep clinic" in recalled(api, "love coffee", **options)


def test_the_conversations_window_takes_no_places(api):
    talk(api, *[f"Order {n} was a parcel from the depot" for n in range(5)], session_id="earlier")
    talk(api, *[f"Parcel {n}" for n in range(10, 20)])
    reply = api.recall("parcel", session_id="s", limit=3)
    assert len(reply["recent_messages"]) == 10
    assert [item["session_id"] for item in reply["items"]] == ["earlier"] * 3


def test_a_long_message_is_one_item_and_leaves_room_for_others(api):
    talk(api, "The parrot talks. " * 8_000, "My parrot is Zazu")
    assert len(found := recalled(api, "parrot", limit=2)) == 2 and "My parrot is Zazu" in found


def test_a_reply_holds_at_most_a_thousand_items(api):
    for start in (0, 600):
        talk(api, *[f"tea {n}" for n in range(start, start + 600)])
    assert len(recalled(api, "tea", budget_tokens=32_000)) == 1_000


def test_without_embeddings_a_request_finds_words_of_its_subject(api):
    api.post("remember", memories=[{"content": text} for text in ("Has a hamster", "Loves seafood", "Drives a van")])
    assert recalled(api, "Suggest a dinner", limit=1) == ["Loves seafood"]
    assert recalled(api, "Which pets do I keep?", limit=1) == ["Has a hamster"]


def test_a_related_word_does_not_bring_out_a_sensitive_memory(api):
    api.remember("Vomits after every meal", sensitive=True)
    assert recalled(api, "Suggest a dinner") == []
