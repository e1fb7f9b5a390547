import pytest

from fast_memory.errors import ConfigurationError
from fast_memory.knowledge.folder import load_knowledge


@pytest.fixture
def load(tmp_path):
    """load(catalog_csv="...") writes catalog.csv, and so on, and loads the folder."""

    def write_and_load(**files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name.replace("_", ".")).write_bytes(data)
        return load_knowledge(tmp_path)

    return write_and_load


@pytest.fixture
def refusal(load):
    def message(**files):
        with pytest.raises(ConfigurationError) as caught:
            load(**files)
        return str(caught.value)

    return message
