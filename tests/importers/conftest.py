import json

import pytest
from click.testing import CliRunner

from fast_memory_cli.main import main
from tests.client.live import client, live  # noqa: F401


@pytest.fixture
def command(live, tmp_path, monkeypatch):  # noqa: F811
    """Runs `fast-memory ...` in an empty folder, against the real handlers."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def load(command, tmp_path):
    """Imports a path, or a value saved as JSON, and returns the report."""

    def run(source, *options, exit_code=0):
        if isinstance(source, list | dict):
            (tmp_path / "saved.json").write_text(json.dumps(source))
            source = "saved.json"
        result = command("import", source, "--json", *options)
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout) if result.stdout else result.stderr

    return run
