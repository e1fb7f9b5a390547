import os
from unittest.mock import patch

import pytest

from fast_memory.errors import ConfigurationError
from fast_memory.settings import Settings
from fast_memory_cli.env_file import load_env_file

TEXT = """FIRST=007
# a comment
export QUOTED="café #1"  # another
SPACED = 'C:\\Users\\new'

PASSWORD=p${a}ss#word
EMPTY=
ALREADY=from the file
"""


def load(tmp_path, raw):
    (tmp_path / ".env").write_bytes(raw)
    with patch.dict(os.environ, {"ALREADY": "set"}, clear=True):
        load_env_file(tmp_path / ".env")
        return dict(os.environ)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_it_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    assert load(tmp_path, TEXT.replace("\n", line_end).encode(encoding)) == {
        "FIRST": "007",
        "QUOTED": "café #1",
        "SPACED": "C:\\Users\\new",
        "PASSWORD": "p${a}ss#word",
        "ALREADY": "set",
    }


@pytest.mark.parametrize("line", ["KEY: hunter2", 'KEY="hunter2', "hunter2", "set KEY=hunter2"])
def test_a_bad_line_is_named_and_not_shown(tmp_path, line):
    with pytest.raises(ConfigurationError, match="line 3") as caught:
        load(tmp_path, f"A=1\n\n{line}\n".encode())
    assert "hunter2" not in str(caught.value).removeprefix(str(tmp_path))


def test_a_legacy_encoding_is_named(tmp_path):
    with pytest.raises(ConfigurationError, match="Save it as UTF-8"):
        load(tmp_path, TEXT.encode("cp1252"))


def test_every_setting_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/configuration.md").read_text(encoding="utf-8")
    assert [field.alias for field in Settings.model_fields.values() if f"`{field.alias}`" not in page] == []
