import json
import os
from importlib.metadata import version

from fast_memory.api.openapi import document
from fast_memory.bundled import bundled
from fast_memory_cli.local import gateway

FILE = bundled("functions") / "inspector" / "openapi.json"


def test_the_openapi_file_is_current(api):
    operations = [route for name in ("answer", "remember", "forget") for route in gateway.function(name).app.operations]
    current = document(operations, version("fast-memory"))
    if os.environ.get("WRITE_OPENAPI"):
        FILE.write_text(json.dumps(current, indent=1) + "\n")
    served = api.request("GET", "/openapi.json", bearer=None).body
    assert served == current, "run: WRITE_OPENAPI=1 uv run pytest tests/api/test_openapi.py"
