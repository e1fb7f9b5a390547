"""Keywords in languages other than English, through the handler."""

import pytest

from fast_memory.records.rows import BLOCK_SIZE
from fast_memory.service import service
from tests.support.harness import user

SAID = {
    "собака": "У соседки две собаки",
    "Как зовут моих кошек и кота?": "Коту уже три года",
    "kedi": "Kedilerimi veterinere götürdüm",
    "Köpeğim nerede?": "Bahçede bir köpek havlıyor",
    "قهوة": "أحب القهوة صباحا",
    "Versicherung": "Meine Krankenversicherung wird teurer",
    "Wann ist der Zahnarzttermin?": "Termin am Freitag",
    "Wo ist mein Kind?": "Kinder spielen draußen",
    "Waar staan de huizen?": "Ons huis staat leeg",
    "kucing": "Kucingku suka tidur",
    "What did I say about Wohnungen?": "Wohnung gekündigt",
    "What did I say about квартира?": "Продали квартиру",
}


def recalled(api, query, **options):
    return [item["content"] for item in api.recall(query, **options)["items"]]


def say_apart(api, *messages):
    for session, message in enumerate(messages):
        api.say(message, session_id=str(session), extract="never")


def test_one_user_is_matched_by_other_forms_in_all_their_languages(api):
    say_apart(api, *SAID.values())
    assert {query: recalled(api, query) for query in SAID} == {query: [said] for query, said in SAID.items()}


def test_english_words_and_names_get_no_foreign_endings(api):
    say_apart(api, "I care a lot", "Public transport", "Daniela called", "The police came", "Shut the gate", "Maria")
    for query in ("car", "sport", "Daniel", "Who is Daniel?", "policy", "gato", "Mario", "Los Angeles car"):
        assert recalled(api, query) == [], query


def test_a_compound_matches_its_parts_only_if_it_was_never_said(api):
    say_apart(api, "Versicherung bezahlt", "Autoversicherung bezahlt")
    assert recalled(api, "Krankenversicherung") == ["Versicherung bezahlt"]
    assert recalled(api, "Autoversicherung") == ["Autoversicherung bezahlt"]


def test_a_sensitive_memory_is_found_by_a_relative_of_its_key_and_not_by_function_words(api):
    api.remember("对青霉素过敏", key="allergy.penicillin", sensitive=True, pinned=False)
    api.remember("У меня диабет, и я на инсулине", sensitive=True)
    assert recalled(api, "What am I allergic to?") == ["对青霉素过敏"]
    assert recalled(api, "Что у меня с диабетом?") == ["У меня диабет, и я на инсулине"]
    assert recalled(api, "Что у меня с машиной?") == []


@pytest.mark.parametrize("sensitive", [False, True])
def test_a_form_that_may_be_another_word_does_not_bring_out_what_is_sensitive(api, learn, sensitive):
    learn("Ho un caso in tribunale", {"content": "Ha un caso in tribunale", "sensitive": sensitive})
    assert ("caso" in api.recall("Dove è la mia casa?")["context"]) is not sensitive
    assert "caso" in api.recall("Come vanno i tribunali?")["context"]


def test_forms_are_found_in_every_block_and_for_their_user_alone(api):
    api.say("Две собаки", "Krankenversicherung", "Ja und nein", session_id="first", extract="never")
    for _ in range(2):
        api.say(*map(str, range(BLOCK_SIZE)), session_id="filler", extract="never")
    api.say("Гуляю с собакой", "Autoversicherung", session_id="last", extract="never")
    api.say("Привет", user_id="ben", extract="never")
    assert set(recalled(api, "собака", limit=2)) == {"Две собаки", "Гуляю с собакой"}
    assert set(recalled(api, "Versicherung", limit=2)) == {"Krankenversicherung", "Autoversicherung"}
    assert recalled(api, "собака Versicherung", user_id="ben") == []


def test_a_long_message_is_cut_to_the_form_that_matched(api):
    say_apart(api, "Погода стояла хорошая. " * 40 + "Собаку зовут Шарик. " + "Потом пошёл дождь. " * 40)
    assert "Шарик" in api.recall("собака", budget_tokens=150)["context"]


@pytest.mark.parametrize(
    "query", ["ß" * 3000, "%_\\ über", "ال و ب", "ﷺ ǅǅ ﬁﬁ", "я" + "\u0301" * 500 + "я", "ne'er ı't"]
)
def test_odd_words_are_no_fault(api, query):
    say_apart(api, "Hello")
    assert recalled(api, query) == []


@pytest.mark.parametrize(
    ("query", "zone", "month"),
    [
        ("Что было в прошлом месяце?", "UTC", 10),
        ("上个月发生了什么？", "UTC", 10),
        ("What happened last spring?", "Europe/Rome", 4),
        ("What happened last autumn?", "Pacific/Auckland", 4),
    ],
)
def test_a_period_brings_what_was_said_then(api, query, zone, month):
    for said in (1, 4, 7, 10):
        api.say(user(f"Note {said}", created_at=f"2024-{said:02}-15T12:00Z"), session_id=str(said), extract="never")
    assert recalled(api, query, at="2024-11-20T12:00Z", timezone=zone) == [f"Note {month}"]


def test_a_time_in_small_talk_is_not_asked_about(api):
    api.say(user("Note", created_at="2024-11-19T12:00Z"), extract="never")
    at = "2024-11-20T12:00Z"
    assert recalled(api, "We spoke yesterday. What about?", at=at) == ["Note"]
    assert recalled(api, "Yesterday was lovely! Anyway, back to business. Where is Paris?", at=at) == []


@pytest.mark.parametrize(
    ("query", "content"),
    [("花生", "对花生严重过敏"), ("ถั่วลิสง", "แพ้ถั่วลิสงอย่างรุนแรง"), ("땅콩", "땅콩 알레르기가 심하다")],
)
def test_an_exact_match_in_an_unspaced_script_scores_as_in_english(api, query, content):
    for stored in (content, "Severely allergic to peanuts", "Works as a nurse", "Plays the cello on Sundays"):
        api.remember(stored)

    def words(asked):
        return api.recall(asked, explain=True)["items"][0]["explain"]["words"]

    assert words(query) == pytest.approx(words("peanuts"), rel=0.15)


def test_the_multilingual_model_finds_what_was_said_in_another_language(api):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="local-multilingual")
    service().embedder.load()  # its first download may outlast a request
    api.remember("У меня диабет", sensitive=True)
    say_apart(api, "我养了一只猫", "Die Rechnung ist überfällig", "word " * 300)
    assert recalled(api, "What pet do I have?")[0] == "我养了一只猫"
    assert recalled(api, "Какие счета не оплачены?")[0] == "Die Rechnung ist überfällig"
    assert "У меня диабет" in recalled(api, "Do I have diabetes?")
    assert "У меня диабет" not in recalled(api, "Recommend a film")
