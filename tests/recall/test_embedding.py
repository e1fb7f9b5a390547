"""When the embedder is called, and with what."""

import random

import pytest

from fast_memory.adapters import embeddings
from fast_memory.bundled import bundled
from fast_memory.recall import embedding, search
from fast_memory.service import service
from fast_memory.store.users import LEFT_FOR_RECALL, hold_lock
from tests.support.fake_model import Raw, text_of
from tests.support.harness import USER, at_once


@pytest.fixture(autouse=True)
def _embeddings(api, model):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="one", FAST_MEMORY_KNOWLEDGE_DIR=None)  # no catalog to embed
    model.synonyms = {"physician": "doctor"}


def calls(model):
    return [request["input"] for request in model.requests["embedding"]]


def contents(reply):
    return [item["content"] for item in reply["items"]]


def notes(count):
    return [f"note {number}" for number in range(count)]


def test_no_write_calls_the_embedder_and_the_next_recall_finds_it_by_meaning(api, model):
    memory = api.remember("Rides a bicycle")["memory"]
    api.patch(memory["id"], content="Rides a tandem")
    assert api.say("my doctor", "my garden", extract="never")["pending"] == 0
    assert calls(model) == [] and not api.woken

    first = api.recall("physician")
    assert contents(first)[0] == "my doctor" and "my garden" not in contents(first)
    assert api.recall("physician") == first
    assert calls(model) == [["physician", "my garden", "my doctor", "Rides a tandem", "Rides a bicycle"], ["physician"]]


def test_what_waits_in_a_space_is_found_and_saved_too(api, model):
    api.say("my bicycle", extract="never")
    api.post(
        "remember", user_id=None, space_id="acme", messages=[{"role": "user", "content": "our doctor"}], extract="never"
    )
    assert contents(api.recall("physician", spaces=["acme"])) == ["our doctor"]
    assert (len(calls(model)), len(api.dump()["vectors"])) == (1, 2)


def test_an_answer_that_embedded_what_waited_is_cached_by_revision(api, model):
    api.say("my doctor", extract="never")
    assert [api.answer("physician")["cached"] for _ in range(2)] == [False, True]
    assert len(calls(model)) == 1


def test_an_answer_from_part_of_a_backlog_is_made_again(api, model):
    api.say("my doctor", *notes(300), extract="never")
    assert api.answer("physician")["message_ids"] == []
    assert len(api.answer("physician")["message_ids"]) >= 1


def test_an_answer_that_a_write_overtook_is_made_again(api, model):
    api.say("my garden", extract="never")
    model.script("embedding", lambda _: api.say("my doctor", extract="never") and None)
    assert api.answer("physician")["message_ids"] == []
    assert [len(api.answer("physician")["message_ids"]) for _ in range(2)] == [1, 1]


def test_an_answer_is_made_again_once_a_refused_text_is_retried(api, model):
    model.always["embedding"] = lambda request: Raw(400) if "my doctor" in request["input"] else None
    api.say("my doctor", extract="never")
    api.tick()
    assert api.answer("physician")["message_ids"] == []
    model.always.clear()
    api.post("retry")
    assert len(api.answer("physician")["message_ids"]) == 1


def test_a_recall_leaves_no_lease_to_turn_the_worker_away(api, clock):
    api.say(*notes(300), extract="never")
    api.recall("physician")
    clock.shift(-1)  # the worker read its clock first
    api.work()
    assert api.get("stats")["pending"] == 0


def test_the_worker_is_woken_once_for_each_batch(api):
    woken_by = []
    for number, note in enumerate(notes(2 * LEFT_FOR_RECALL + 2), 1):
        api.woken.clear()
        assert api.remember(note)["outcome"] == "created"
        woken_by += [number] * len(api.woken)
    assert woken_by == [LEFT_FOR_RECALL + 1, 2 * LEFT_FOR_RECALL + 1]


def test_a_bulk_write_is_searchable_at_once_and_embedded_in_the_background(api, model):
    reply = api.say("my doctor", *notes(399), extract="never")
    assert (reply["pending"], calls(model)) == (400, [])
    assert contents(api.recall("doctor"))[0] == "my doctor"
    api.work()
    assert api.get("stats")["pending"] == 0 and contents(api.recall("physician"))[0] == "my doctor"


def test_a_recall_takes_fewer_long_texts(api, model):
    api.say(*(note + " and so on" * 150 for note in notes(40)), extract="never")
    api.recall("physician")
    assert len(calls(model)[0]) == 1 + LEFT_FOR_RECALL


def test_the_worker_embeds_no_text_twice(api, model):
    memory = api.remember("Sees a doctor")["memory"]
    api.tick()
    api.patch(memory["id"], pinned=True)
    api.say("Sees a doctor", "thanks", "thanks", extract="never")
    api.tick()
    assert calls(model) == [["Sees a doctor"], ["thanks"]]


def test_vectors_of_two_models_are_never_compared(api):
    api.say("my doctor", *notes(300), extract="never")
    api.work()
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="two")
    assert (api.get("stats")["pending"], contents(api.recall("physician"))) == (301, [])
    api.tick()
    assert contents(api.recall("physician"))[0] == "my doctor"


def test_keywords_carry_on_while_the_embedder_is_down(api, model):
    model.always["embedding"] = Raw(500)
    assert api.say("my doctor", "my garden", extract="never")["degraded"] == []
    reply = api.recall("doctor")
    assert (contents(reply)[0], reply["degraded"]) == ("my doctor", ["embeddings"])
    model.always.clear()
    assert contents(api.recall("physician"))[0] == "my doctor"


def test_a_text_that_the_embedder_refuses_blocks_nothing_and_can_be_retried(api, model):
    model.always["embedding"] = lambda request: Raw(400) if "awkward" in request["input"] else None
    api.say("awkward", "my doctor", extract="never")
    assert api.recall("physician")["degraded"] == []
    api.work()
    assert api.get("stats")["failed"] == 1
    assert contents(api.recall("physician")) == ["my doctor"]
    model.always.clear()
    api.post("retry")
    api.work()
    assert api.get("stats")["failed"] == 0


@pytest.fixture
def stall(monkeypatch, silence):
    """A reply that does not come while the test runs."""
    monkeypatch.setattr(embedding, "_MOST_SECONDS", 0.5)
    return silence


def test_an_embedder_that_is_too_slow_for_the_waiting_texts_still_embeds_the_query(api, model, stall):
    api.say("my doctor", extract="never")
    api.tick()
    api.say("a long letter", extract="never")
    model.always["embedding"] = lambda request: stall(request) if len(request["input"]) > 1 else None
    reply = api.recall("physician")
    assert (contents(reply), reply["degraded"]) == (["my doctor"], [])
    api.work()
    assert calls(model)[-1] == ["a long letter"]


def test_an_embedder_that_is_too_slow_even_for_a_query_is_left_alone_for_a_while(api, model, stall, monkeypatch):
    monkeypatch.setattr(embedding, "_SECONDS_FOR_THE_QUERY", 0.5)
    monkeypatch.setattr(embeddings, "_REST_SECONDS", 600)
    api.say("my doctor", extract="never")
    model.always["embedding"] = stall
    assert api.recall("physician")["degraded"] == ["embeddings"]
    model.always.clear()
    assert api.recall("physician")["degraded"] == ["embeddings"]


def test_a_recall_does_not_wait_for_a_write_that_holds_the_lock(api):
    api.say("my doctor", extract="never")
    with service().database.transaction() as transaction:
        transaction.run(hold_lock(USER))
        assert contents(api.recall("physician")) == ["my doctor"]
    assert api.dump()["vectors"] == []


def test_a_database_that_takes_no_writes_can_still_recall(api):
    api.say("my doctor", extract="never")
    api.sql("ALTER TABLE vectors ADD CONSTRAINT is_full CHECK (false)")
    try:
        assert contents(api.recall("physician")) == ["my doctor"]
    finally:
        api.sql("ALTER TABLE vectors DROP CONSTRAINT is_full")


@pytest.mark.parametrize("read_before_the_call", [0, search.READ_BEFORE_THE_CALL])
def test_a_write_during_the_call_is_seen_whole(api, model, monkeypatch, read_before_the_call):
    monkeypatch.setattr(search, "READ_BEFORE_THE_CALL", read_before_the_call)
    api.remember("Lives in Oslo", key="town")
    api.say("my doctor", extract="never")
    model.script("embedding", lambda _: at_once(1, lambda _: api.remember("Lives in Lima", key="town")) and None)
    assert sorted(contents(api.recall("physician"))) == ["Lives in Lima", "my doctor"]
    assert len(calls(model)) == 1


def test_a_user_who_appears_during_the_call_is_not_mixed_up_with_their_space(api, monkeypatch):
    monkeypatch.setattr(search, "READ_BEFORE_THE_CALL", 0)
    api.say("our doctor", user_id=None, space_id="acme", extract="never")
    embed = service().embedder.embed

    def write_first(texts):
        api.remember("Call me Ana", pinned=True)
        return embed(texts)

    monkeypatch.setattr(service().embedder, "embed", write_first)
    assert contents(api.recall("physician", spaces=["acme"])) == ["Call me Ana", "our doctor"]


def test_no_transaction_is_open_during_the_call(api, model):
    api.say("my doctor", extract="never")
    in_a_transaction = "SELECT to_json(count(*)) FROM pg_stat_activity WHERE state = 'idle in transaction'"
    seen = []
    model.script("embedding", lambda _: seen.append(api.sql(in_a_transaction)))
    api.recall("physician")
    assert seen == [[0]]


class TestOnlyWhenAVectorCouldMatter:
    def test_not_for_a_user_who_has_nothing(self, api, model):
        assert (api.recall("physician")["items"], calls(model)) == ([], [])

    def test_not_when_everything_is_shown(self, api, model):
        api.remember("Sees a doctor")
        api.remember("Has asthma", sensitive=True)
        api.say("My asthma is better", extract="never")
        api.say("Hello there", extract="never", session_id="now")
        assert (len(api.recall("How is my asthma?", session_id="now")["items"]), calls(model)) == (3, [])

    @pytest.mark.parametrize("options", [{"limit": 1}, {"budget_tokens": 20}, {"min_score": 0.3}])
    def test_when_there_is_a_choice(self, api, options):
        api.remember("Sees a doctor")
        api.remember("Rides a bicycle")
        assert contents(api.recall("physician", **options)) == ["Sees a doctor"]

    def test_for_a_sensitive_fact_that_the_words_do_not_match(self, api):
        api.remember("Sees a doctor", sensitive=True)
        assert [contents(api.recall(query)) for query in ("physician", "bicycle")] == [["Sees a doctor"], []]

    def test_for_the_facts_that_extraction_is_shown(self, api, model):
        api.remember("Visited the doctor", kind="event", happened_at="2026-03-01")
        api.say("That physician", extract="now")
        assert "Visited the doctor" in text_of(model.requests["extraction"][0])

    def test_for_the_entry_that_a_match_names(self, api, model):
        api.configure(FAST_MEMORY_KNOWLEDGE_DIR=bundled("knowledge") / "examples" / "shop")
        model.synonyms = dict.fromkeys(["usual", "much", "favourite", "baked", "salmon"], "the same")
        api.remember("Favourite: baked salmon")
        assert [entry["key"] for entry in api.recall("How much is my usual?")["knowledge"]] == ["baked-salmon"]

    @pytest.mark.parametrize("seed", range(6))
    def test_the_items_are_those_that_a_vector_would_give(self, api, model, seed):
        generator = random.Random(seed)
        things = ["doctor", "bicycle", "garden", "piano", "phone 555 0100 2233"]
        for number in range(8):
            text = f"My {generator.choice(things)} is number {number}" + " and so on" * generator.choice([0, 0, 12])
            if generator.random() < 0.1:
                api.say(text, extract="never")
            else:
                api.remember(text, sensitive=generator.random() < 0.1, key=f"key{generator.randrange(6)}")
            query = generator.choice(["Who is my physician?", "What is a physician?", "What was my number before?"])
            options = {"budget_tokens": generator.choice([60, 150, 500])}
            assert api.recall(query, **options)["context"] == api.recall(query, min_score=0, **options)["context"]


@pytest.mark.parametrize(
    ("query", "is_shown"), [("¿Y antes?", False), ("Und davor?", False), ("¿Y médico?", True), ("¿médico?", True)]
)
def test_a_follow_up_to_nothing_brings_out_no_sensitive_fact_by_meaning(api, model, query, is_shown):
    model.synonyms = dict.fromkeys(("antes", "davor", "médico", "medico"), "oncologist")
    api.remember("oncologist", sensitive=True)
    assert ("oncologist" in api.recall(query)["context"]) == is_shown


def test_a_write_of_facts_alone_reports_what_a_new_model_has_yet_to_embed(api):
    api.post("remember", memories=[{"content": note} for note in notes(2 * LEFT_FOR_RECALL)])
    api.work()
    assert api.post("remember", memories=[{"content": "One more"}]).body["pending"] == 0
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="two")
    assert api.post("remember", memories=[{"content": "And another"}]).body["pending"] == 2 * LEFT_FOR_RECALL + 2
