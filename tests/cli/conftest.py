import os
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from fast_memory_cli.main import main
from tests.cli.running import serving


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A real `fast-memory serve` with no model: `.url`, `.api_key`, `.home` and `.client`. Use a user of your own."""
    with serving(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def invoke(served, monkeypatch, tmp_path):
    """Runs a command in this process, where it finds `served`. Keywords are environment variables."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=None, **settings):
        settings = {"FAST_MEMORY_HOME": served.home, "FAST_MEMORY_EMBEDDING_MODEL": "none"} | settings
        with patch.dict(os.environ, {name: str(value) for name, value in settings.items()}):
            return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return call
