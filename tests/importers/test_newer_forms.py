"""Mem0's JavaScript form, ChatGPT's marks, and Claude's branches, accounts and manifests."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic.alias_generators import to_camel

from fast_memory_cli.importers import claude
from fast_memory_cli.importers.chatgpt_marks import without_marks
from fast_memory_cli.importers.files import Unreadable
from tests.importers.samples import chatgpt, node
from tests.importers.test_files import MEMORIES, records, zipped

ROOT = "00000000-0000-4000-8000-000000000000"


def test_mem0s_javascript_form_reads_as_the_python_one(tmp_path):
    python = [*MEMORIES, {"memory": "Likes jazz", "user_id": "ben", "agent_id": "dj", "metadata": {"seenOn": "web"}}]
    javascript = [{to_camel(name): value for name, value in memory.items()} for memory in python]
    for name, memories in (("python", python), ("javascript", javascript)):
        (tmp_path / name).write_text(json.dumps(memories))
    assert records(tmp_path / "javascript") == records(tmp_path / "python")
    assert records(tmp_path / "javascript")[-1][1]["metadata"] == {"seenOn": "web"}


@pytest.mark.parametrize(
    "naming", [{"userId": "ben"}, {"user_id": None, "userId": "ben"}, {"metadata": {"userId": "ben"}}]
)
def test_however_mem0_names_a_user_they_stay_apart(load, api, naming):
    report = load([{"memory": "Sails", "userId": "ana"}, {"memory": "Skis", **naming}], "--user", "ana")
    assert (api.contents(), report["left_out"]) == (["Sails"], {"records of other users": 1})


def test_a_memory_with_two_users_is_refused(load):
    memories = [{"memory": "Skis", "user_id": "ana", "userId": "ben"}]
    assert "twice" in load(memories, "--user", "ana", exit_code=3)["refused"][0]["reason"]


def mark(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Try " + mark("entity", '["restaurant", "Chez \\"Léa\\"", 0]') + " first.", 'Try Chez "Léa" first.'),
        ("A " + mark("product_entity", '["turn1product2","Kettle"]') + ".", "A Kettle."),
        ("See " + mark("url", "the timetable", "https://example.com") + ".", "See the timetable."),
        ("\ue203It opens at nine.\ue204 " + mark("cite", "turn0search1", "turn0news2") + "\ue206", "It opens at nine."),
        ("Warm " + mark("memcite") + "today", "Warm today"),
        ("Look: " + mark("new_widget", '{\n"a": 1}') + mark("entity", "[broken") + " nice", "Look: nice"),
        ("It floats【12:3†notes.pdf】 well 【7†L1-L4】.", "It floats well."),
        ("Yes.:contentReference[oaicite:2]{index=2}", "Yes."),
        ("Stopped \ue200cite\ue202turn0se", "Stopped"),
        ("A stray \ue200 loses nothing", "A stray  loses nothing"),
        ("【重要】 Died † 1750 \ue0b0", "【重要】 Died † 1750 \ue0b0"),
    ],
)
def test_chatgpts_marks_become_what_was_shown(written, shown):
    assert without_marks(written) == shown


@given(st.text("\ue200\ue201\ue202\ue203\ue204 a["))
def test_no_mark_is_left(text):
    assert without_marks(text).isascii()


def test_marks_do_not_reach_the_store(load, api):
    load([chatgpt("c", node("Go to " + mark("entity", '["city","Graz"]') + ".", "assistant"))], "--user", "ana")
    assert api.messages() == ["Go to Graz."]


def message(name, minute=0, **fields):
    return {"uuid": name, "sender": "human", "text": name, "created_at": f"2025-01-01T10:{minute:02}:00Z", **fields}


def child(name, parent, minute=0):
    return message(name, minute, parent_message_uuid=parent)


EDITED = [child("a", ROOT), child("b", "a", 1), child("d", "a", 3), child("c", "b", 2)]


@pytest.mark.parametrize(
    ("messages", "leaf", "shown"),
    [
        (EDITED, "c", "abc"),
        (EDITED, None, "ad"),
        (EDITED, "gone", "ad"),
        (EDITED[::-1], "c", "abc"),
        ([*EDITED, child("e", ROOT, 4)], None, "e"),
        ([child("a", None), child("b", "a"), child("c", None), child("d", "c")], None, "cd"),
        ([child("a", ROOT), child("b", "a"), child("c", "missing")], "c", "abc"),
        ([message("a"), message("b"), child("c", "b")], None, "abc"),
        ([child("a", None), child("b", None)], None, "ab"),
    ],
)
def test_claude_gives_the_branch_that_was_shown(messages, leaf, shown):
    chat = {"uuid": "x", "chat_messages": messages, "current_leaf_message_uuid": leaf}
    assert "".join(record.fields["content"] for record in claude.read(chat, "")) == shown


def test_claudes_accounts_stay_apart(load, api):
    chats = [{"uuid": name, "account": {"uuid": name}, "chat_messages": [message(name)]} for name in ("one", "two")]
    assert "holds 2 users" in load(chats, "--user", "ana", exit_code=1)
    assert "--user" in load(chats[:1], exit_code=1)
    load([chats[0], {"memory": "Sails", "user_id": "ana"}], "--user", "ana")
    load(chats)
    assert (api.messages(), api.messages(user_id="two")) == (["one"], ["two"])


@pytest.fixture
def downloads(tmp_path):
    folder = tmp_path / "downloads"
    folder.mkdir()
    (folder / "manifest-1f.json").write_text('{"data_files": [{"filename": "conversations-000.zip"}]}')
    (folder / "projects-000.zip").write_bytes(zipped({"projects/p.json": '{"name": "Garden"}'}))
    for n in "01":
        chats = json.dumps([{"uuid": n, "chat_messages": [message(n)]}])
        (folder / f"conversations-00{n}.zip").write_bytes(zipped({"conversations.json": chats}))
    return folder


def test_a_manifest_beside_its_zips(downloads, command, api):
    assert [fields["content"] for _, fields in records(downloads)] == ["0", "1"]
    assert command("import", *downloads.iterdir(), "--user", "ana").exit_code == 0
    assert api.messages() == ["0", "1"]


def test_a_folder_that_is_half_unpacked(downloads):
    (downloads / "conversations-000.zip").unlink()
    (downloads / "conversations.json").write_text(json.dumps([{"chat_messages": [message("0")]}]))
    assert {fields["content"] for _, fields in records(downloads)} == {"0", "1"}


def test_a_manifest_alone_or_a_damaged_part_says_what_to_do(downloads):
    with pytest.raises(Unreadable, match="download them"):
        records(downloads / "manifest-1f.json")
    (downloads / "conversations-001.zip").write_bytes(b"PK\3\4")
    with pytest.raises(Unreadable, match=r"001\.zip is a damaged"):
        records(downloads)
