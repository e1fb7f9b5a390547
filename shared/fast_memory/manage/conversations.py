"""Lists a user's conversations, and the messages in them."""

from fast_memory import replies
from fast_memory.adapters.statements import SqlFile
from fast_memory.errors import NotFound
from fast_memory.limits import PAGE_BYTES
from fast_memory.mentions.view import public_message
from fast_memory.records.requests import MessageQuery, UserQuery
from fast_memory.records.rows import LAST_POSITION, Message
from fast_memory.records.scope import Scope
from fast_memory.service import Service
from fast_memory.store.messages import message_page, read_latest, read_messages
from fast_memory.store.paging import paged, read_cursor, read_dated_cursor

_sql = SqlFile(__file__)
_OPENING_CHARACTERS = 200


def list_conversations(service: Service, user_id: str, query: UserQuery) -> replies.ConversationPage:
    """The one that was last spoken in comes first."""
    at, session_id = read_dated_cursor(query.cursor)
    bounds = {"before_time": at, "before_id": session_id, "limit": query.limit + 1}
    statement = _sql("conversations", user_id=user_id, opening=_OPENING_CHARACTERS, **bounds)
    rows, cursor = service.database.get(paged(statement, query.limit, "last_message_at", "session_id"))
    return {"conversations": rows.values(), "next_cursor": cursor}


def list_messages(service: Service, user_id: str, query: MessageQuery) -> replies.MessagePage:
    scope, size = Scope.everything(user_id), {"limit": query.limit + 1, "most_bytes": PAGE_BYTES}
    start = _position_of_start(service, scope, query)
    if query.order == "newest" and query.session_id:
        (before,) = read_cursor(query.cursor, (LAST_POSITION if start is None else start + 1,))
        page = paged(read_latest(scope, query.session_id, before=before, **size), query.limit, "position")
    else:
        (after,) = read_cursor(query.cursor, (-1 if start is None else start - 1,))
        page = paged(message_page(scope, query.session_id, after=after, **size), query.limit, "position")
    rows, cursor = service.database.get(page)
    return {"messages": [public_message(message) for message in rows.all(Message)], "next_cursor": cursor}


def _position_of_start(service: Service, scope: Scope, query: MessageQuery) -> int | None:
    if query.cursor or not (query.session_id and query.start):
        return None
    for message in service.database.get(read_messages(scope, [(query.session_id, query.start)])):
        return message.position
    raise NotFound("start: the conversation has no such message")
