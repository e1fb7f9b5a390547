import pytest

from fast_memory.adapters.postgres_wire import Connection

QUESTION = "What is the phone number of the colleague who is 164 cm tall?"
HEIGHT, PHONE = "Wen is 164 cm tall", "Wen can be reached on 555 0142"
OTHERS = [
    f"{name}{said}"
    for number, name in enumerate(["Ada", "Bo", "Cy", "Dov", "Eli", "Flo", "Gus", "Hal", "Ivo", "Jo"])
    for said in (f" is {170 + number} cm tall", f"'s phone number is 555 020{number}", " plays chess")
]


def store(api, kind, texts):
    if kind == "memories":
        api.post("remember", memories=[{"content": text} for text in texts])
    else:
        api.say(*texts, session_id="diary", extract="never")


def found(api, query, **options):
    return [item["content"] for item in api.recall(query, **options)["items"]]


@pytest.mark.parametrize("kind", ["memories", "messages"])
def test_a_name_leads_from_the_match_to_the_answer(api, kind):
    store(api, kind, [HEIGHT, *OTHERS, "Wen's phone number is 555 0142", *(f"Bus {n} is late" for n in range(20))])
    assert set(found(api, QUESTION, limit=2)) == {HEIGHT, "Wen's phone number is 555 0142"}


@pytest.mark.parametrize("kind", ["memories", "messages"])
def test_also_where_the_answer_has_no_word_of_the_question(api, kind):
    store(api, kind, [HEIGHT, *OTHERS, PHONE])
    assert {HEIGHT, PHONE} <= set(found(api, QUESTION, limit=5))


def test_in_chinese(api):
    others = [f"我{who}{what}" for who in ("表哥", "上司", "妈妈", "邻居") for what in ("的电话是5550100", "喜欢下棋")]
    store(api, "messages", ["我婶婶身高164厘米", *others, "我婶婶的电话是5550142"])
    assert set(found(api, "那个身高164厘米的人，电话是多少？", limit=2)) == {
        "我婶婶身高164厘米",
        "我婶婶的电话是5550142",
    }


def test_a_link_neither_starts_from_what_is_withheld_nor_brings_out_what_is_sensitive(api):
    store(api, "memories", [*OTHERS, PHONE])
    api.remember(HEIGHT, sensitive=True)
    api.remember("Wen has epilepsy", sensitive=True)
    assert PHONE not in found(api, QUESTION, limit=5, include_sensitive=False)
    assert "Wen has epilepsy" not in found(api, QUESTION)


def test_only_a_question_that_describes_someone_pays_for_it(api, monkeypatch):
    store(api, "memories", [HEIGHT, *OTHERS, PHONE])
    trips, run_batch = [], Connection.run_batch
    monkeypatch.setattr(Connection, "run_batch", lambda *arguments: trips.append(1) or run_batch(*arguments))
    api.recall("Is anyone 164 cm tall, and a colleague?")
    assert len(trips) == 2
    api.recall(QUESTION)
    assert len(trips) == 2 + 4
