"""The messages in which a fact's ties may lie, and the facts that new messages may repeat."""

from collections.abc import Iterable, Set
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, SqlFile
from fast_memory.mentions.finding import NEXT_MESSAGES
from fast_memory.records.rows import BLOCK_SIZE, Memory, Message, MessageName, User
from fast_memory.records.scope import Scope

_sql = SqlFile(__file__)
_LAST_SAID = 12


def read_around(user_id: str, names: Iterable[MessageName]) -> Read[list[Message]]:
    """Each of these messages, with the one before it and the next few."""
    rows = to_json([{"session_id": session_id, "message_id": message_id} for session_id, message_id in names])
    return _sql("around", **Scope.everything(user_id).parameters, rows=rows, following=NEXT_MESSAGES).all(Message)


def index_lookup(user: User, term_groups: Iterable[Set[str]], stems: Iterable[str], start: int = 0) -> dict[str, Any]:
    """The parameters of the fragment `indexed_under_the_terms`. What lies before the position `start` is not needed."""
    groups = to_json(sorted(map(sorted, term_groups)))
    blocks = {"first_block": start // BLOCK_SIZE, "last_block": user.next_position // BLOCK_SIZE}
    return {"groups": groups, "stems": sorted(stems), **blocks}


def read_at(user_id: str, positions: Iterable[int]) -> Read[list[Message]]:
    return _sql("at", **Scope.everything(user_id).parameters, positions=list(positions)).all(Message)


def read_last_said(user_id: str) -> Read[list[Message]]:
    """The user's latest messages, of any conversation."""
    return _sql("last_said", **Scope.everything(user_id).parameters, limit=_LAST_SAID).all(Message)


def read_tied(user_id: str, memory_ids: Iterable[str], fact_keys: Iterable[str] = ()) -> Read[list[Message]]:
    wanted = {"ids": list(memory_ids), "fact_keys": list(fact_keys)}
    return _sql("tied", **Scope.everything(user_id).parameters, **wanted).all(Message)


def read_facts_at_hand(
    user_id: str, session_id: str, agent_id: str | None, cues: Iterable[str], shown: Iterable[str], since: datetime
) -> Read[list[Memory]]:
    """Those that the last messages stated, those shown, and by the cues those that are restricted or end later.

    `agent_id` is that of all the new messages, if they share one. Its own facts are not restricted there.
    """
    wanted = {"recent": NEXT_MESSAGES, "cues": list(cues), "ids": list(shown), "since": since, "agent_id": agent_id}
    return _sql("facts_at_hand", user_id=user_id, session_id=session_id, **wanted).all(Memory)
