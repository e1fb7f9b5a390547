"""Files as people save them. None of this needs the service."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fast_memory.records.fields import clean
from fast_memory_cli.importers import formats
from fast_memory_cli.importers.files import Document, Unreadable, documents, items
from fast_memory_cli.importers.records import Record, parts
from tests.importers.samples import EXAMPLES, chatgpt, node

TEXT = (EXAMPLES / "mem0.json").read_text("utf-8")
MEMORIES = json.loads(TEXT)["results"]


def records(path):
    with documents([path]) as found:
        reads = list(formats.read(found, lambda _: None))
    assert all(isinstance(read, Record) for read in reads)
    return [(read.user_id, read.fields) for read in reads]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


SAVED_AS = {
    "bom and crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "bare list": json.dumps(MEMORIES).encode(),
    "json lines": "\n\n".join(map(json.dumps, MEMORIES)).encode(),
    "list of replies": json.dumps([{"results": [memory]} for memory in MEMORIES]).encode(),
    "appended replies": "".join(json.dumps({"count": 1, "results": [memory]}) for memory in MEMORIES).encode(),
    "zipped on a mac": zipped({"x/all.json": TEXT, "__MACOSX/x/._all.json": b"\0\5"}),
}
BROKEN = {
    "empty or cut short": b"",
    "after 2 items": TEXT.encode()[:-40],
    "not UTF-8": TEXT.encode("cp1252"),
    "not valid JSON": repr(MEMORIES).encode(),
    "not from an export": b'{"theme": "dark"}',
    "incomplete zip": zipped({"conversations.json": TEXT})[:-30],
    "other zips": zipped({"part-1.zip": b"PK", "manifest.json": "{}"}),
    "no JSON file": zipped({"chat.html": ""}),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_was_saved(tmp_path, form):
    (tmp_path / "download").write_bytes(SAVED_AS[form])
    assert records(tmp_path / "download") == records(EXAMPLES / "mem0.json")


@pytest.mark.parametrize("cause", BROKEN)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, cause):
    (tmp_path / "download").write_bytes(BROKEN[cause])
    with pytest.raises(Unreadable, match=cause):
        records(tmp_path / "download")


def test_a_split_export_as_a_zip_or_a_folder(tmp_path):
    members = {f"export/conversations-00{n}.json": json.dumps([chatgpt(f"c{n}", node("Hello"))]) for n in (1, 0)}
    members |= {"export/user.json": "{}", "export/shared_conversations.json": "[{}]", "export/upload.zip": "PK"}
    (tmp_path / "export.zip").write_bytes(zipped(members))
    with zipfile.ZipFile(tmp_path / "export.zip") as archive:
        archive.extractall(tmp_path)
    for name in ("export.zip", "export"):
        assert [fields["session_id"] for _, fields in records(tmp_path / name)] == ["c0", "c1"]


def test_the_first_item_comes_before_the_file_has_been_read():
    data, read = json.dumps({"results": MEMORIES * 5_000}).encode(), []
    stream = items(Document("big", len(data), lambda: io.BytesIO(data)), read.append)
    assert next(stream) == MEMORIES[0]
    assert 0 < sum(read) < len(data) / 20
    stream.close()


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["\\", "ud83d", "\ud83d", "\ude00", "😀", "é", "a"]), max_size=9), st.integers(0, 30))
def test_half_an_emoji_is_replaced_wherever_a_read_ends(pieces, shift):
    data = json.dumps(["x" * (64 * 1024 - shift) + "".join(pieces)]).encode()
    assert list(items(Document("x", 0, lambda: io.BytesIO(data)), lambda _: None)) == [clean(json.loads(data)[0])]


@given(st.text("ab é花😀\n", max_size=60), st.integers(4, 12))
def test_parts_fit_and_lose_no_word(text, most_bytes):
    found = dict(parts("id", text, most_bytes))
    assert all(len(part.encode()) <= most_bytes for part in found.values())
    assert "".join("".join(found.values()).split()) == "".join(text.split())
