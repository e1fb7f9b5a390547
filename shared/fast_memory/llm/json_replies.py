"""Reads JSON out of what a model wrote."""

import json
from typing import Any

from fast_memory.records.fields import clean_json


def parse_json(reply: str) -> Any:
    """The first JSON object in a reply, whatever a server has put around it. Raises ValueError if there is none."""
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
        return clean_json(value, 32)
    except RecursionError:
        raise ValueError("nested too deeply") from None
