"""A real `fast-memory serve` from the project's own environment, a scripted model, and a way to run a recipe."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli import running
from tests.support.fake_model import FakeModel

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RECIPES = ROOT / "docs/recipes"

# Nothing of the developer's own set-up may reach a test, and no framework may report to its makers.
THEIRS = ("FAST_MEMORY_", "OPENAI_", "ANTHROPIC_", "AWS_", "LANGCHAIN_", "LANGSMITH_", "OTEL_")
for name in [name for name in os.environ if name.startswith(THEIRS)]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)


@pytest.fixture(scope="session")
def model_server():
    server = FakeModel()
    yield server
    server.close()


@pytest.fixture(scope="session")
def served(model_server, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "COMMAND", [ROOT / ".venv/bin/fast-memory"])
        with running.serving(tmp_path_factory.mktemp("home"), OPENAI_BASE_URL=model_server.url) as service:
            patch.setenv("FAST_MEMORY_URL", service.url)
            patch.setenv("FAST_MEMORY_API_KEY", service.api_key)
            for provider, url in (("OPENAI", model_server.url), ("ANTHROPIC", model_server.url.removesuffix("/v1"))):
                patch.setenv(f"{provider}_BASE_URL", url)
                patch.setenv(f"{provider}_API_KEY", "unused")
            yield service


@pytest.fixture
def model(model_server):
    """It is the service's model, and the provider that a framework reaches by default."""
    model_server.reset()
    return model_server


@pytest.fixture
def memory(served, model):
    """A client of a service that knows one thing: Ana is vegetarian."""
    for user in list(served.client.users()):
        served.client.forget(user["user_id"], all=True)
    served.client.remember("ana", "Is vegetarian")
    return served.client


@pytest.fixture
def as_openai(served, monkeypatch):
    """Points the frameworks at the service, in the provider's place."""
    monkeypatch.setenv("OPENAI_BASE_URL", f"{served.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", served.api_key)


@pytest.fixture
def stored(memory):
    return lambda user_id="ana", **options: [message["content"] for message in memory.messages(user_id, **options)]


@pytest.fixture
def shell(served, tmp_path):
    """Runs a command in an application's folder, which has the packages of package.json. Returns what it printed."""
    shutil.copy(HERE / "package.json", tmp_path)
    (tmp_path / "node_modules").symlink_to(HERE / "node_modules")

    def run(command):
        environment = os.environ | {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True, "timeout": 90}
        done = subprocess.run(command, shell=isinstance(command, str), **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def run(memory, shell, tmp_path):
    """Runs a file of docs/recipes as its reader would. TypeScript is checked and compiled first."""

    def run_recipe(name, folder=RECIPES):
        recipe = Path(shutil.copy(folder / name, tmp_path))
        if recipe.suffix == ".py":
            return shell([sys.executable, recipe])
        shell(f"node_modules/.bin/tsc --strict --skipLibCheck --module nodenext --target es2022 {name}")
        return shell(["node", recipe.with_suffix(".js")])

    return run_recipe
