import json
import random

import pytest

from tests.importers.samples import EXAMPLES, chatgpt, node


def said(api):
    return [(m["role"], m["content"], m["created_at"][:19]) for m in api.get("messages")["messages"]]


def test_mem0_keeps_users_dates_and_metadata(load, api):
    assert load(EXAMPLES / "mem0.json")["memories"] == 3
    ana = {memory["content"]: memory for memory in api.get("memories")["memories"]}
    diet, (bikes,) = ana["Is vegetarian"], api.get("memories", user_id="007")["memories"]
    assert diet["observed_at"] == diet["created_at"] == "2024-03-10T17:30:00+00:00"
    assert (diet["category"], diet["source"], diet["metadata"]["channel"]) == ("food", "import", "app")
    assert ana["Has a rail pass"]["expires_at"] == "2099-05-31T23:59:59+00:00"
    assert (bikes["content"], bikes["metadata"]) == ("Répare des vélos à Orléans", {"run_id": "call-12"})
    assert bikes["updated_at"] == "2025-07-01T12:00:00+00:00"


@pytest.mark.parametrize("name", ["mem0.json", "chatgpt.json", "claude.json"])
def test_a_second_run_adds_nothing(load, api, name):
    load(EXAMPLES / name, "--user", "ana")
    before = api.get("export")
    again = load(EXAMPLES / name, "--user", "ana")
    assert (again["memories"], again["messages"], again["skipped"]) == (0, 0, 2)
    assert api.get("export") == before


def test_a_second_run_does_not_bring_back_what_was_forgotten(load, api):
    without_id = [{"memory": "Plays the cello", "user_id": "ana"}]
    load(without_id)
    api.forget(ids=[api.get("memories")["memories"][0]["id"]])
    assert (load(without_id)["skipped"], api.contents()) == (1, [])


def test_people_are_never_merged(load, api):
    assert "holds 2 users" in load(EXAMPLES / "mem0.json", "--user", "ben", exit_code=1)
    assert "--user" in load(EXAMPLES / "claude.json", exit_code=1)
    assert load(EXAMPLES / "mem0.json", "--user", "007")["left_out"] == {"records of other users": 2}
    assert api.contents() == []


def test_bad_records_are_named_and_the_rest_stored(load, api):
    bad = {
        "dated": ({"created_at": "01/02/2024"}, "created_at"),
        "blank": ({"memory": " "}, "blank"),
        "ownerless": ({"user_id": None}, "no user"),
        "bulky": ({"metadata": {"note": "x" * 9_000}}, "metadata"),
        "odd-user": ({"user_id": "a\nb"}, "user_id"),
    }
    good = {"memory": "Keeps bees", "user_id": "ana", "metadata": {"hives": 2.5, "ring": 2**70}}
    report = load([*({**good, "id": name, **change} for name, (change, _) in bad.items()), 7, good], exit_code=3)
    assert report["refused_count"] == len(bad) + 1
    for name, (_, cause) in bad.items():
        assert any(f"({name})" in refused["record"] and cause in refused["reason"] for refused in report["refused"])
    assert [memory["metadata"] for memory in api.get("memories")["memories"]] == [good["metadata"]]


def test_interleaved_users_go_in_few_requests(load, live):
    many = [{"memory": f"Owns stamp {n}", "user_id": "ben" if n % 50 == 0 else "ana"} for n in range(1_050)]
    assert load(many)["memories"] == 1_050
    assert live.paths == ["/v1/import"] * 3


def test_what_is_too_long_is_stored_in_parts(load, api):
    long = " ".join(f"wörd{n}" for n in range(27_000))
    load([chatgpt("c", node(long)), {"memory": long[:9_000]}], "--user", "ana")
    assert len(api.messages()) == 2 and "".join(api.messages()) == long
    assert sorted(" ".join(api.contents()).split()) == sorted(long[:9_000].split())


def test_chatgpt_gives_the_branch_that_was_shown(load, api):
    report = load(EXAMPLES / "chatgpt.json", "--user", "ana")
    assert said(api) == [
        ("user", "My balcony in Tromsø faces south.", "2024-03-10T09:31:00"),
        ("assistant", "Thyme will do well there.", "2024-03-10T09:31:05"),
    ]
    assert report["left_out"] == {"conversations marked as not to be remembered": 1}


def test_chatgpt_gives_only_what_was_said(load, api):
    spoken = {"content_type": "multimodal_text", "parts": [{"content_type": "audio_transcription", "text": "Aloud"}]}
    messages = [
        node("Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        node("Private", metadata={"is_do_not_remember": True}),
        node("Rules", "system"),
        node("", content=spoken, metadata=None, create_time=None),
        node("search()", "assistant", recipient="web"),
        node("Results", "tool"),
        node("", "assistant", content={"content_type": "thoughts", "thoughts": []}),
        node("Sunny.\ue200cite\ue202turn0search1\ue201", "assistant"),
    ]
    load([chatgpt("c", *messages, current_node=None)], "--user", "ana")
    assert said(api) == [("user", "Aloud", "2023-11-14T22:13:20"), ("assistant", "Sunny.", "2023-11-14T22:13:20")]


def test_a_broken_conversation_or_message_costs_only_itself(load, api):
    loop = chatgpt("loop", node("a"), node("b"))
    loop["mapping"]["n0"]["parent"] = "n1"
    chats = [
        loop,
        chatgpt("lost", node("c"), current_node="elsewhere"),
        {"id": "empty", "mapping": None},
        chatgpt("partly", node("d", create_time="soon"), node("Kept")),
        {"uuid": "x", "chat_messages": [None, {"sender": "robot"}, {"sender": "human", "text": "Kept too"}]},
    ]
    assert load(chats, "--user", "ana", exit_code=3)["refused_count"] == 6
    assert api.messages() == ["Kept", "Kept too"]


def test_claude_gives_text_without_thinking(load, api):
    load(EXAMPLES / "claude.json", "--user", "ana")
    assert said(api) == [
        ("user", "I play the cello, mostly Fauré.", "2025-02-03T18:00:05"),
        ("assistant", "Start with slow scales.", "2025-02-03T18:00:05"),
    ]
    assert "Fauré" in api.recall("cello")["context"]


def test_nothing_is_extracted_unless_it_was_agreed(load, api, model):
    path = EXAMPLES / "claude.json"
    assert load(path, "--user", "ana", "--dry-run", "--extract", "--yes")["extraction"]["model_calls"] == 1
    assert "input tokens" in load(path, "--user", "ana", "--extract", exit_code=1)
    assert api.messages() == []
    load(path, "--user", "ana", "--yes")
    api.tick()
    assert len(api.messages()) == 2 and not model.requests


def test_the_estimate_is_near_what_extraction_sends(load, api, model):
    choose = random.Random(1)

    def talk(turns, words):
        for _ in range(turns):
            yield node(" ".join(choose.choices(["garden", "river", "we", "walked"], k=words)))
            yield node("A long reply. " * 100, "assistant")

    chats = [chatgpt("short", *talk(2, 10)), chatgpt("long", *talk(45, 20)), chatgpt("wordy", *talk(9, 900))]
    estimate = load(chats, "--user", "ana", "--extract", "--yes")["extraction"]
    api.tick()
    sent = model.requests["extraction"]
    assert estimate["model_calls"] == len(sent)
    assert estimate["input_tokens"] == pytest.approx(sum(len(json.dumps(request)) for request in sent) / 4, rel=0.15)
    assert "2023-11-14" in sent[0]["messages"][1]["content"]
