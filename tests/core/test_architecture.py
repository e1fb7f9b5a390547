"""Imports go one way, and each outside library is known to its own adapter alone."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = "shared/fast_memory/"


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


@pytest.mark.parametrize(
    ("module", "allowed"),
    [
        ("pg8000", ["adapters/postgres"]),
        ("openai", ["adapters/model.py", "client/"]),
        ("boto3", ["adapters/aws.py"]),
        ("fast_memory.adapters", ["adapters/", "operations/", "api/", "service.py", "cli/", "functions/migrate/"]),
        ("fast_memory.sql", ["operations/", "adapters/postgres"]),
        ("fast_memory.operations", ["operations/", "functions/", "cli/"]),
        ("fast_memory.service", ["operations/", "api/", "functions/", "cli/"]),
        ("fast_memory.api", ["api/", "functions/", "cli/"]),
        ("fast_memory_cli", ["cli/"]),
    ],
)
def test_who_may_import(module, allowed):
    importers = {file.removeprefix(PACKAGE) for file, name in IMPORTS if f"{name}.".startswith(f"{module}.")}
    assert importers and [file for file in importers if not file.startswith(tuple(allowed))] == []


def test_only_the_cache_adapter_speaks_to_dynamodb():
    speakers = [file.name for file in (ROOT / PACKAGE).rglob("*.py") if '"dynamodb"' in file.read_text("utf-8")]
    assert speakers == ["cache.py"]
