"""What is kept of a response of `/v1/responses`, so that a later request can go on from it."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from pydantic_core import to_json

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement
from fast_memory.limits import MAX_BODY_BYTES, MAX_ITEMS
from fast_memory.records.base import Record
from fast_memory.records.rows import Message, MessageName
from fast_memory.records.scope import Scope
from fast_memory.records.ties import Tie

KEPT_FOR = timedelta(days=30)
_sql = SqlFile(__file__)


class Step(Record):
    """A message, a tool call, a call's result or a system message. It holds no text."""

    role: str
    message_id: str | None = None
    call_id: str | None = None
    name: str | None = None  # of the tool
    item_id: str | None = None  # in the response's output
    loans: list[Tie] | None = None  # of the items of spaces that its text repeats


class KeptResponse(Record):
    id: str
    previous_id: str | None
    session_id: str
    agent_id: str | None
    question_ids: list[str]
    steps: list[Step]
    texts: list[str | None] | None
    created_at: datetime

    @property
    def loans(self) -> list[Tie]:
        return [tie for step in self.steps for tie in step.loans or ()]

    @property
    def message_names(self) -> list[MessageName]:
        ids = [*self.question_ids, *(step.message_id for step in self.steps if step.message_id)]
        return [(self.session_id, id) for id in ids]


def save_response(user_id: str, response: KeptResponse) -> Statement:
    loans = {name for tie in response.loans for name in (tie.space, _loan_name(tie.space, tie.lent_position))}
    return _sql("save", user_id=user_id, row=to_json(response, exclude_none=True), loans=list(loans) or None)


def loan_names(space: str, positions: list[int] | None) -> list[str]:
    """What to look for in the column `loans`. None stands for all of the space's items."""
    return [space] if positions is None else [_loan_name(space, position) for position in positions]


def read_borrowing(user_id: str, names: list[str], until: datetime, limit: int) -> Read[list[KeptResponse]]:
    return _sql("borrowing", user_id=user_id, loans=names, at=until, limit=limit).all(KeptResponse)


def read_responses(scope: Scope, last_id: str | None, other_ids: list[str], now: datetime) -> Read[list[KeptResponse]]:
    """The chain that ends in `last_id`, as far back as the limits on one request allow, and the others alone."""
    ids = [*other_ids, last_id] if last_id else other_ids
    bounds = {"since": now - KEPT_FOR, "limit": MAX_ITEMS, "most_bytes": MAX_BODY_BYTES}
    return _sql("chain", **scope.parameters, last_id=last_id, ids=ids, **bounds).all(KeptResponse)


def read_said(scope: Scope, names: Iterable[MessageName]) -> Read[list[Message]]:
    """Of these messages, those within the scope."""
    return _sql("said", **scope.parameters, rows=to_json(list(names))).all(Message)


def read_last_wish(user_id: str) -> Read[datetime | None]:
    """When the user last asked to forget something that is hidden, and not yet erased."""
    return _sql("last_wish", user_id=user_id).reading(_time)


def drop_response_texts(user_id: str) -> Statement:
    """Nothing ties their texts to facts, so all of them go with any forget."""
    return _sql("drop_texts", user_id=user_id)


def delete_responses_of_emptied(user_id: str, session_ids: list[str]) -> Statement:
    """Of those among these conversations that have no message left."""
    return _sql("delete_orphans", user_id=user_id, session_ids=session_ids)


def drop_texts_of_turns(user_id: str, message_ids: list[str]) -> Statement:
    return _sql("drop_texts_of_turns", user_id=user_id, message_ids=message_ids)


def delete_responses(user_id: str, before: datetime, limit: int) -> Statement:
    return _sql("delete_old", user_id=user_id, before=before, limit=limit)


def _loan_name(space: str | None, position: int | None) -> str:
    """A stored format."""
    return f"{space}:{position}"


def _time(rows: Rows) -> datetime | None:
    return datetime.fromisoformat(time) if (time := rows.value()) else None
