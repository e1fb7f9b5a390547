"""Finds the memories or messages that hold every word of a query, newest first.

Recall is no help for that: it ranks only what a model may see, and fills its budget with others when few match.
"""

import re
from typing import Any

from fast_memory import replies
from fast_memory.adapters.statements import SqlFile
from fast_memory.mentions.view import public_message
from fast_memory.records.requests import MemorySearch, Search
from fast_memory.records.rows import BLOCK_SIZE, LAST_POSITION, Memory, Message
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.service import Service
from fast_memory.store.paging import paged, read_cursor
from fast_memory.text.terms import terms

_sql = SqlFile(__file__)
_MOST_TERMS = 60  # each has one bit of a bigint
_SHORTEST_PREFIX = 3  # a shorter one starts a word of nearly every message
_LAST_CHARACTER = "\U0010ffff"


def search_memories(service: Service, user_id: str, request: MemorySearch) -> replies.MemoryPage:
    patterns = [_containing(word) for word in request.query.split()]
    wanted = {"status": request.status, "now": utc_now(), "patterns": patterns}
    statement = _sql("memories", **_parameters(user_id, request), **wanted)
    rows, cursor = service.database.get(paged(statement, request.limit, "position"))
    return {"memories": [memory.public() for memory in rows.all(Memory)], "next_cursor": cursor}


def search_messages(service: Service, user_id: str, request: Search) -> replies.MessagePage:
    """Words that the index leaves out, such as "not", are looked for in the text of what the others find."""
    patterns = [_containing(word) for word in request.query.split() if not terms(word)]
    statement = _sql("messages", **_parameters(user_id, request), patterns=patterns)
    rows, cursor = service.database.get(paged(statement, request.limit, "position"))
    return {"messages": [public_message(message) for message in rows.all(Message)], "next_cursor": cursor}


def _parameters(user_id: str, request: Search) -> dict[str, Any]:
    (before,) = read_cursor(request.cursor, (LAST_POSITION,))
    query = request.query.strip()
    label = re.fullmatch(r"#(\S{4,})", query)
    wanted = list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
    return Scope.everything(user_id).parameters | {
        "name": query,
        "id_from": label[1] if label else query,
        "id_to": label[1] + _LAST_CHARACTER if label else query,
        "terms_from": wanted,
        "terms_to": [term + _LAST_CHARACTER if len(term) >= _SHORTEST_PREFIX else term for term in wanted],
        "every_term": 2 ** len(wanted) - 1,
        "block_size": BLOCK_SIZE,
        "before": before,
        "limit": request.limit + 1,
    }


def _containing(word: str) -> str:
    """A pattern for LIKE. An apostrophe may be straight or curly."""
    literal = re.sub(r"([\\%_])", r"\\\1", word)
    return "%" + re.sub("['’]", "_", literal) + "%"
