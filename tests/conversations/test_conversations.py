import time

import pytest

from fast_memory.conversations.turn import read_seen
from tests.promises.residue import holds
from tests.support.fake_model import Raw, calls, facts, text_of
from tests.support.harness import assistant, at_once, user


def talk(api, turns, session_id="s", **options):
    said = [
        m for n in turns for m in (f"Turn {n:04} is about gardens and soil", assistant(f"Reply {n:04} on gardens " * 3))
    ]
    for start in range(0, len(said), 1000):
        api.say(*said[start : start + 1000], session_id=session_id, **options)
        api.work()


def test_messages_are_stored_once_and_only_what_was_said(api):
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "data:x"}}]
    chat = [
        {"role": "system", "content": "Be nice"},
        user(parts, id="1"),
        assistant("A cat", id="2"),
        user("Look", id="1"),
    ]
    assert [api.say(*chat, session_id=name)["messages_stored"] for name in ("a", "a", "b")] == [2, 0, 2]
    assert api.messages(session_id="a") == ["Look", "A cat"]


def test_a_turn_is_stored_and_seen_by_the_next(api, model):
    model.script("answer", "Hello Ana")
    api.answer("I am Ana", session_id="s")
    api.answer("Who am I?", session_id="s")
    chat = model.requests["answer"][1]["messages"]
    assert [(m["role"], m["content"]) for m in chat[1:]] == [
        ("user", "I am Ana"),
        ("assistant", "Hello Ana"),
        ("user", "Who am I?"),
    ]


@pytest.mark.parametrize("headers", [None, {"Idempotency-Key": "k"}])
def test_a_turn_that_failed_is_not_stored_twice_by_its_retry(api, model, headers):
    model.script("answer", Raw(500), "Hello")
    assert [api.post("answer", question="Hi", session_id="s", headers=headers).status for _ in range(2)] == [503, 200]
    assert api.messages() == ["Hi", "Hello"]


def test_a_finished_turn_is_replayed_by_its_key(api, model):
    first, again = (api.answer("Hi", session_id="s", headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert again["answer"] == first["answer"] and len(model.requests["answer"]) == 1 and len(api.messages()) == 2


def test_two_thousand_turns_have_a_prompt_no_larger_than_forty(api, model):
    model.always["summary"] = "They discussed gardens. " * 200
    sizes = []
    for user_id, turns in (("short", 40), ("long", 2000)):
        talk(api, range(turns), user_id=user_id)
        api.answer("What about gardens?", session_id="s", user_id=user_id)
        prompt = text_of(model.requests["answer"][-1])
        assert "<summary>" in prompt and f"Reply {turns - 1:04}" in prompt and "<memory>\n" in prompt
        sizes.append(len(prompt))
    assert sizes[1] <= sizes[0] + 80  # both fill every budget, to within a line


def test_the_summary_rolls_and_is_made_only_when_stale(api, model):
    model.always["summary"] = lambda _: f"Summary {len(model.requests['summary'])}"
    talk(api, range(5))
    assert not model.requests["summary"]
    talk(api, range(5, 30))
    for _ in range(3):
        assert api.recall("x", session_id="s")["summary"] == "Summary 1"
        api.tick()
    talk(api, range(30, 60))
    first, second = map(text_of, model.requests["summary"])
    assert "Turn 0000" in first and "Turn 0000" not in second and "<summary>\nSummary 1\n" in second


def test_messages_stored_without_extraction_are_summarised_only_once_asked_for(api, model):
    talk(api, range(40), extract="never")
    api.tick()
    assert not model.requests
    api.recall("x", session_id="s")
    api.work()
    assert api.recall("x", session_id="s")["summary"] and not model.requests["extraction"]


def test_a_summary_holds_nothing_that_is_restricted(api, model):
    model.script("extraction", facts({"content": "Has asthma", "quote": "I have asthma", "sensitive": True}))
    api.say("I have asthma", session_id="s")
    talk(api, range(40), agent_id="gardener")
    assert model.requests["summary"] and "asthma" not in str(model.requests["summary"])
    assert api.recall("x", session_id="s", agent_id="gardener")["summary"]
    assert api.recall("x", session_id="s")["summary"] is None


def test_a_summary_that_keeps_failing_is_counted_and_does_not_stop_extraction(api, model, clock):
    model.always["summary"] = ""
    talk(api, range(40))
    for _ in range(4):
        clock.shift(30)
        api.tick()
    assert api.get("stats") | {"pending": 0, "failed": 1} == api.get("stats")
    model.always.clear()
    api.post("retry")
    api.work()
    assert api.get("stats")["failed"] == 0 and api.recall("x", session_id="s")["summary"]


class TestTools:
    def turn(self, api, model, said, *replies):
        model.script("answer", *replies)
        return api.answer(said, session_id="s")

    def test_tools_are_on_only_in_a_conversation(self, api, model):
        api.answer("Hi")
        api.answer("Hi", session_id="s")
        alone, in_session = model.requests["answer"]
        assert "tools" not in alone and in_session["tools"] == api.get("tools")["tools"]

    def test_save_list_and_update(self, api, model):
        self.turn(
            api, model, "My cat is Miso", calls("save_memory", content="Has a cat, Miso", quote="cat is Miso"), "Saved"
        )
        listed = self.turn(api, model, "What do you know?", calls("list_memories"), "A cat")
        (memory,) = listed["tool_calls"][0]["result"]["memories"]
        update = calls("update_memory", id=memory["id"], content="Has a cat, Mochi", quote="she is Mochi")
        reply = self.turn(api, model, "No, she is Mochi", update, "Fixed")
        assert (api.contents(), api.contents(status="superseded")) == (["Has a cat, Mochi"], ["Has a cat, Miso"])
        assert reply["answer"] == "Fixed" and model.requests["answer"][-1]["messages"][-1]["role"] == "tool"

    @pytest.mark.parametrize(
        "call",
        [
            calls("save_memory", content="Is a pilot", quote="I am a pilot"),
            calls("save_memory"),
            calls("drop_tables"),
            calls("update_memory", id="abcdef", content="x", quote="Hello there"),
            calls("forget_memory", ids=7),
            calls("forget_memory", confirm=True),
        ],
    )
    def test_a_bad_call_is_an_error_for_the_model_and_changes_nothing(self, api, model, call):
        api.remember("Plays cello")
        reply = self.turn(api, model, "Hello there", call, "Sorry")
        assert "error" in reply["tool_calls"][0]["result"] and api.contents(status="all") == ["Plays cello"]

    def test_a_model_that_never_stops_calling_tools_is_stopped(self, api, model):
        model.always["answer"] = lambda request: (
            "Done" if request.get("tool_choice") == "none" else calls("list_memories")
        )
        assert api.answer("Hi", session_id="s")["answer"] == "Done"

    def test_a_delete_takes_a_preview_and_a_later_turn(self, api, model):
        api.remember("Phone is 555-0142", value="555-0142")
        api.remember("Plays cello")
        preview, confirm = calls("forget_memory", query="phone"), calls("forget_memory", confirm=True)
        reply = self.turn(api, model, "Forget my phone", preview, confirm, "Shall I?")
        assert reply["answer"] == "Shall I?\n\n- Phone is 555-0142" and len(api.contents()) == 2
        reply = self.turn(api, model, "Yes", confirm)
        assert reply["tool_calls"][0]["result"]["forgotten"]["memories"] == 1 and api.contents() == ["Plays cello"]
        assert not holds([reply["answer"], model.requests["answer"][-1], api.messages()], "0142")

    def test_a_preview_lapses_and_covers_only_what_it_showed(self, api, model):
        api.remember("Phone is 555-0142")
        other = api.remember("Plays cello")["memory"]["id"]
        self.turn(api, model, "Forget my phone", calls("forget_memory", query="phone"), "Shall I?")
        self.turn(api, model, "Hmm", calls("forget_memory", ids=[other], confirm=True), "No")
        self.turn(api, model, "Go on", calls("forget_memory", confirm=True), "No")
        assert len(api.contents()) == 2

    def test_in_the_callers_own_loop(self, api):
        def run(turn_id, name, arguments, **fields):
            return api.post("tools/call", turn_id=turn_id, name=name, arguments=arguments, **fields).body["result"]

        assert "error" in run("1", "save_memory", {"content": "Is a pilot", "quote": "I fly"}, user_message="Hello")
        saved = run("1", "save_memory", '{"content": "Plays cello", "quote": "I play cello"}')
        assert run("2", "forget_memory", {"ids": [saved["id"]]})["preview"][0]["content"] == "Plays cello"
        assert "error" in run("2", "forget_memory", {"confirm": True})
        assert run("3", "forget_memory", {"confirm": True})["forgotten"]["memories"] == 1


def test_two_turns_with_one_key_run_their_tools_once(api, model):
    def reply(request):
        time.sleep(0.1)
        save = calls("save_memory", content=f"Plays cello {len(model.requests['answer'])}", quote="I play cello")
        return "Saved" if request["messages"][-1]["role"] == "tool" else save

    model.always["answer"] = reply
    replies = at_once(3, lambda _: api.answer("I play cello", session_id="s", headers={"Idempotency-Key": "k"}))
    assert [reply["answer"] for reply in replies] == ["Saved"] * 3 and len(api.contents()) == 1


def test_a_question_that_is_only_a_recalled_block_is_refused(api):
    api.remember("Plays cello")
    assert api.post("answer", question=api.recall("cello")["context"], session_id="s").status == 422


def test_a_long_conversation_is_not_read_through_for_each_new_message(api):
    api.say(*["note"] * 1000, extract="never")
    api.sql("DELETE FROM messages")
    api.sql("ANALYZE messages")  # the planner now takes the table for empty, however it grows
    api.say(*["another note"] * 1000, extract="never")
    statement = read_seen("ana", "default", [("id", "tombstone")])
    plan = api.sql(f"EXPLAIN (FORMAT JSON) {statement.text}", **statement.parameters)
    assert "messages_pkey" in str(plan)


def test_only_a_primary_key_can_serve_a_statement_that_names_just_the_user(api):
    """Any other such index may be chosen in place of the key, and then all of the user's rows are read."""
    unconditional = api.sql(
        "SELECT to_json(indexname) FROM pg_indexes"
        " WHERE schemaname = 'public' AND indexdef LIKE '%btree (user_id%' AND indexdef NOT LIKE '% WHERE %'"
    )
    assert sorted(unconditional) == sorted(f"{table}_pkey" for table in api.users_tables())
