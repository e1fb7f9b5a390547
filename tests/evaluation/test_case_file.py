import gzip
import json

import pytest

from fast_memory.errors import Invalid
from fast_memory_cli.evaluation.cases import read_cases

ANA = {
    "user_id": "ana",
    "memories": [{"id": "m1", "content": "Lives in Zürich\u2028by the lake"}],
    "questions": [{"question": "Where?", "evidence": ["m1"]}],
}
LINE = json.dumps(ANA, ensure_ascii=False)


def ana(**changes):
    return json.dumps(ANA | changes).encode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plain.jsonl", LINE.encode()),
        ("windows.jsonl", f"\r\n{LINE}\r\n  \r\n".encode("utf-8-sig")),
        ("packed.jsonl.GZ", gzip.compress(LINE.encode())),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    [case] = read_cases(tmp_path / name)
    assert case.texts == {"m1": "Lives in Zürich\u2028by the lake"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "nothing to score"),
        (ana(questions=[{"question": "Where?"}]), "nothing to score"),
        (LINE.encode("utf-16"), "not UTF-8"),
        (gzip.compress(ana()), "name it .gz"),
        (json.dumps(ANA, indent=1).encode(), "line 1: not JSON .* each line must be one user"),
        (b"[" + ana() + b"]", "line 1: each line must be one user"),
        (b"[" * 100_000, "line 1: not JSON"),
        (ana() + b"\n\n" + ana(), "line 3: the user 'ana' is on an earlier line"),
        (ana(questions=[{"question": "Where?", "mustnot": ["Oslo"]}]), "questions.0.mustnot: unknown field"),
        (ana(questions=[{"question": "Where?", "must_not": ["?"]}]), "must_not.0: needs a letter or a digit"),
        (ana(questions=[{"question": "Where?", "evidence": ["m2"]}]), "'m2' must be the id of one .* not of 0"),
        (ana(questions=[{"question": "Where?", "asked_at": "03/04/2025"}]), "questions.0.asked_at"),
        (ana(memories=ANA["memories"] * 2), "'m1' must be the id of one .* not of 2"),
        (ana(memories=[{"id": "m1", "content": "..."}]), "'m1' has no letter or digit"),
        (ana(forget=[{"ids": ["m2"]}]), "'m2' in forget"),
        (ana(forget=[{"keys": ["a"], "all": True}]), "forget.0: give exactly one"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, message):
    (tmp_path / "cases.jsonl").write_bytes(data)
    with pytest.raises(Invalid, match=message):
        read_cases(tmp_path / "cases.jsonl")


@pytest.mark.parametrize("data", [gzip.compress(ana())[:-12], ana()], ids=["cut short", "not gzip"])
def test_a_broken_archive_is_refused(tmp_path, data):
    (tmp_path / "cases.gz").write_bytes(data)
    with pytest.raises(Invalid, match=r"cannot read cases\.gz"):
        read_cases(tmp_path / "cases.gz")
