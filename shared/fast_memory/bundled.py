"""Finds the top-level folders that ship with the code: `schema`, `knowledge` and `functions`."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """A wheel and the layer carry the folder inside this package; a checkout has it at its root."""
    package = Path(__file__).parent
    packaged = package / "_bundled"
    return (packaged if packaged.is_dir() else package.parents[1]) / folder
