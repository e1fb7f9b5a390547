import json

import pytest
from click.testing import CliRunner

from fast_memory_cli.main import main
from tests.client.live import client, live  # noqa: F401


@pytest.fixture
def evaluate(live, tmp_path, monkeypatch):  # noqa: F811
    """Runs `fast-memory eval` against the real handlers, on a path or on a list of users."""
    monkeypatch.chdir(tmp_path)

    def run(cases, *options):
        if isinstance(cases, list):
            (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
            cases = "cases.jsonl"
        return CliRunner().invoke(main, ["eval", str(cases), *options], catch_exceptions=False)

    return run
