"""Looks for a value everywhere that the service could have kept it."""

import gc
import hashlib
import json
import logging
import os
import re
import sys
from types import FunctionType, ModuleType

import Stemmer

from fast_memory.adapters.aws import aws_client
from fast_memory.records.rows import User
from fast_memory.service import service
from fast_memory_cli.local import gateway
from tests.support.fake_model import facts, text_of
from tests.support.harness import Harness


def stem_of(word):
    """Not through the service's own `terms`, which would put the word in the caches that are being searched."""
    return Stemmer.Stemmer("english").stemWord(word.lower())


def holds(thing, value):
    """Whether the value, or its stem, is anywhere in something that JSON can write."""
    text = json.dumps(thing, ensure_ascii=False).lower()
    if value.isdecimal():  # a few digits also turn up by chance, inside an id, a hash, a score or a time
        return re.search(rf"(?<![0-9a-f.]){value}(?![0-9a-f]|-[0-9a-f]{{4}})", text) is not None
    return value.lower() in text or stem_of(value) in text


def tables_with(api, value):
    return {table for table, rows in api.dump().items() if holds(rows, value)}


def cached_items(user_id):
    return aws_client("dynamodb").query(
        TableName=os.environ["FAST_MEMORY_CACHE_TABLE"],
        KeyConditionExpression="pk = :pk",
        ExpressionAttributeValues={":pk": {"S": hashlib.sha256(user_id.encode()).hexdigest()}},
    )["Items"]


def readable_entries(api):
    """What the users' current secrets can decrypt."""
    users = [User.model_validate(row) for row in api.sql("SELECT to_json(u) FROM users u")]
    entries = (service().cache.get(user, item["sk"]["S"]) for user in users for item in cached_items(user.user_id))
    return [entry for entry in entries if entry]


def process_holds(value):
    """Follows references from the service's modules, its handlers and its connections."""
    stem = stem_of(value)
    apps = [gateway.function(name).app for name in ("answer", "remember", "forget")]
    waiting = [vars(module) for name, module in sys.modules.items() if name.split(".")[0] == "fast_memory"]
    waiting += [service(), *apps, *(dict(vars(base)) for base in type(apps[0]).__mro__)]
    seen = {}
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, ModuleType | type | logging.Logger | logging.Handler | Harness):
            continue
        seen[id(thing)] = thing
        if isinstance(thing, str | bytes):
            if (stem if isinstance(thing, str) else stem.encode()) in thing.lower():
                return True
        elif isinstance(thing, FunctionType):
            waiting += thing.__closure__ or ()
        elif isinstance(thing, dict):
            waiting += [item for pair in thing.copy().items() if pair[0] != "__builtins__" for item in pair]
        else:
            waiting += gc.get_referents(thing)
    return False


def extract_my_facts(request):
    """A model that turns each "my X is Y" of the user's into a fact with the key X."""
    lines = [line for line in text_of(request).splitlines() if line.startswith("user: ")]
    found = (match for line in lines for match in re.finditer(r"[Mm]y (\w+) is (\w+)", line))
    return facts(*({"quote": m[0], "content": f"Their {m[1]} is {m[2]}", "key": m[1], "value": m[2]} for m in found))
