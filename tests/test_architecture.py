"""Imports go one way, and each outside library is known to its own adapter alone."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "shared/fast_memory/"
# Each imports only from those before it.
ORDER = """
    errors replies client limits bundled settings deadline observability text guards records knowledge adapters service
    mentions store llm catalog facts conversations upgrade recall manage forget reflect remember answer openai_api api
""".split()  # noqa: SIM905


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [
    (file.relative_to(ROOT).as_posix(), name)
    for folder in ("shared", "functions", "cli")
    for file in (ROOT / folder).rglob("*.py")
    for name in imports_of(file)
]


def test_a_package_imports_only_from_those_before_it():
    places = {name: place for place, name in enumerate(ORDER)}
    assert {path.stem for path in (ROOT / PACKAGE).iterdir() if not path.stem.startswith(("_", "py"))} == set(ORDER)
    backwards = [
        (file, name)
        for file, name in IMPORTS
        if file.startswith(PACKAGE) and name.startswith("fast_memory.") and file != f"{PACKAGE}__init__.py"
        if places[name.split(".")[1]] > places[Path(file).parts[2].removesuffix(".py")]
    ]
    assert backwards == []


@pytest.mark.parametrize(
    ("module", "allowed"),
    [
        ("pg8000", ["adapters/postgres"]),
        ("openai", ["adapters/openai_model.py", "client/"]),
        ("boto3", ["adapters/aws.py"]),
        ("fast_memory_cli", ["cli/"]),
    ],
)
def test_who_may_import(module, allowed):
    importers = {file.removeprefix(PACKAGE) for file, name in IMPORTS if f"{name}.".startswith(f"{module}.")}
    assert importers and [file for file in importers if not file.startswith(tuple(allowed))] == []


def test_only_these_adapters_speak_to_dynamodb():
    speaks = re.compile(r'"dynamodb"|\.dynamodb import')
    speakers = [file.name for file in (ROOT / PACKAGE).rglob("*.py") if speaks.search(file.read_text("utf-8"))]
    assert sorted(speakers) == ["cache.py", "dynamodb.py", "erasure_log.py", "schedule_table.py"]
