"""fast-memory-client, as it is built from client/."""

import importlib.util
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import Distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.client.test_docs import blocks

ROOT = Path(__file__).parents[2]
WRAPPED = """
    anyio langchain_core.messages langchain_core.prompt_values langchain_core.runnables langgraph.store.base
    strands.hooks strands.middleware
""".split()  # noqa: SIM905


def build(project, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=project, check=True)
    (built,) = folder.iterdir()
    return built


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(ROOT / "client", "wheel", tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def run_installed(wheel, tmp_path):
    """Runs code in a Python that has the wheel, the libraries that it declares, and nothing else."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    (installed,) = Distribution.discover(path=[str(tmp_path)])
    for requirement in installed.requires:
        spec = importlib.util.find_spec(Requirement(requirement).name.replace("-", "_"))
        library = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        (tmp_path / library.name).symlink_to(library)

    def run(code):
        done = subprocess.run([sys.executable, "-S", "-E", "-c", code], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_runs_the_readmes_example_with_only_what_it_declares(run_installed, live):
    _, example = blocks("../README.md", "python")
    assert "Lives in Oslo" in run_installed(example + "print(context)")


def test_every_module_is_there_and_needs_nothing_more_than_what_it_wraps(run_installed):
    modules = sorted(file.stem for file in (ROOT / "shared/fast_memory/client").glob("[!_]*.py"))
    code = f"""
import importlib, sys
from unittest.mock import MagicMock
from fast_memory import *

for library in {WRAPPED}:
    sys.modules[library] = MagicMock(BaseStore=object)
print([name for name in {modules} if importlib.import_module("fast_memory.client." + name)])
"""
    assert run_installed(code).strip() == str(modules)


def test_the_sdist_builds_the_same_typed_wheel(wheel, tmp_path):
    with tarfile.open(build(ROOT / "client", "sdist", tmp_path / "sdist")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 brought it
        archive.extractall(tmp_path / "unpacked")
    (project,) = (tmp_path / "unpacked").iterdir()
    assert contents(build(project, "wheel", tmp_path / "wheel")) == contents(wheel)
    assert "fast_memory/py.typed" in contents(wheel)


def test_the_two_distributions_stay_in_step():
    whole, client = (tomllib.loads((folder / "pyproject.toml").read_text()) for folder in (ROOT, ROOT / "client"))
    assert client["project"]["version"] == whole["project"]["version"]
    assert (ROOT / "client/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
