import pytest

from tests.cli.running import serving


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A real `fast-memory serve` with no model: `.url`, `.api_key`, `.home` and `.client`. Use a user of your own."""
    with serving(tmp_path_factory.mktemp("home")) as running:
        yield running
