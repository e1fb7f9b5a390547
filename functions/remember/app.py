"""Everything that stores, lists or edits what is known about a user, and the publishing of the catalog."""

from typing import Any

from fast_memory import replies
from fast_memory.api.app import Api
from fast_memory.api.call import Call
from fast_memory.catalog.browse import CatalogQuery, list_entries
from fast_memory.catalog.publish import PublishRequest, publish, withdraw
from fast_memory.facts.edit import edit
from fast_memory.manage import browse
from fast_memory.manage.conversations import list_conversations, list_messages
from fast_memory.manage.export import export
from fast_memory.manage.import_records import ImportRequest
from fast_memory.manage.importing import import_records
from fast_memory.manage.search import search_memories, search_messages
from fast_memory.manage.timeline import timeline
from fast_memory.records import requests
from fast_memory.reflect.worker import retry_failed
from fast_memory.remember.remember import remember
from fast_memory.service import service

app = Api()


@app.operation("POST", "/v1/remember", headers=("Idempotency-Key",))
def post_remember(call: Call, body: requests.RememberRequest) -> replies.Remembered:
    """Store memories, or messages to draw them from."""
    return remember(call.service, call.caller(body), body, call.header("Idempotency-Key"))


@app.operation("GET", "/v1/memories")
def get_memories(call: Call, query: requests.MemoryQuery) -> replies.MemoryPage:
    """A user's memories, newest first."""
    return browse.list_memories(call.service, call.caller(query).user_id, query)


@app.operation("GET", "/v1/memories/<id>")
def get_memory(call: Call, id: str, query: requests.ForUser) -> replies.Memory:
    """One memory, or one past version."""
    return browse.get_memory(call.service, call.caller(query).user_id, id)


@app.operation("PATCH", "/v1/memories/<id>")
def patch_memory(call: Call, id: str, query: requests.ForUser, body: requests.MemoryEdit) -> replies.Memory:
    """Change, retire or approve a memory."""
    return edit(call.service, call.caller(query), id, body)


@app.operation("GET", "/v1/memories/<id>/history")
def get_history(call: Call, id: str, query: requests.UserQuery) -> replies.History:
    """Every version of a memory, newest first."""
    return browse.history(call.service, call.caller(query).user_id, id, query)


@app.operation("GET", "/v1/memories/<id>/sentences")
def get_sentences(call: Call, id: str, query: requests.UserQuery) -> replies.SentencePage:
    """The sentences that are tied to a memory, oldest first."""
    return browse.tied_sentences(call.service, call.caller(query).user_id, id, query)


@app.operation("POST", "/v1/memories/search")
def post_memory_search(call: Call, body: requests.MemorySearch) -> replies.MemoryPage:
    """The memories that hold every word, or have this `#label`. Newest first."""
    return search_memories(call.service, call.caller(body).user_id, body)


@app.operation("GET", "/v1/timeline")
def get_timeline(call: Call, query: requests.UserQuery) -> replies.Timeline:
    """A user's events, and their facts that changed or ended. Newest first."""
    return timeline(call.service, call.caller(query).user_id, query)


@app.operation("GET", "/v1/conversations")
def get_conversations(call: Call, query: requests.UserQuery) -> replies.ConversationPage:
    """A user's conversations, the one last spoken in first."""
    return list_conversations(call.service, call.caller(query).user_id, query)


@app.operation("GET", "/v1/messages")
def get_messages(call: Call, query: requests.MessageQuery) -> replies.MessagePage:
    """A user's messages, oldest first. One conversation can also be read backwards, or from a message."""
    return list_messages(call.service, call.caller(query).user_id, query)


@app.operation("POST", "/v1/messages/search")
def post_message_search(call: Call, body: requests.Search) -> replies.MessagePage:
    """The messages that hold every word. Newest first."""
    return search_messages(call.service, call.caller(body).user_id, body)


@app.operation("GET", "/v1/user")
def get_user(call: Call, query: requests.ForUser) -> replies.User | replies.Space:
    """The user's time zone, and since when they are known. A 404 if nothing was ever stored for them."""
    return browse.get_user(call.service, call.caller(query).user_id)


@app.operation("GET", "/v1/stats")
def get_stats(call: Call, query: requests.ForUser) -> replies.Stats:
    """How much is stored, and how much background work is pending or has failed."""
    return browse.stats(call.service, call.caller(query).user_id)


@app.operation("POST", "/v1/retry")
def post_retry(call: Call, body: requests.RetryRequest) -> replies.Stats:
    """Put failed background work back in line."""
    user_id = call.caller(body).user_id
    retry_failed(call.service, user_id)
    return browse.stats(call.service, user_id)


@app.operation("GET", "/v1/export")
def get_export(call: Call, query: requests.ExportQuery) -> replies.ExportPage:
    """All that is held on a user."""
    return export(call.service, call.caller(query).user_id, query)


@app.operation("POST", "/v1/import")
def post_import(call: Call, body: ImportRequest) -> replies.Imported:
    """Take back exported records. A second run adds nothing."""
    return import_records(call.service, call.caller(body), body.records)


@app.operation("GET", "/v1/admin/users")
def get_users(call: Call, query: requests.AdminQuery) -> replies.UserPage:
    """The users whose id starts with `prefix`."""
    return browse.list_users(call.service, query)


@app.operation("GET", "/v1/admin/spaces")
def get_spaces(call: Call, query: requests.AdminQuery) -> replies.SpacePage:
    """The spaces whose id starts with `prefix`."""
    return browse.list_spaces(call.service, query)


@app.operation("GET", "/v1/admin/flagged")
def get_flagged(call: Call, query: requests.AdminQuery) -> replies.FlaggedPage:
    """The memories that wait for review, of users and spaces whose id starts with `prefix`."""
    return browse.list_flagged(call.service, query)


@app.operation("GET", "/v1/access")
def get_access(call: Call) -> replies.Access:
    """The role of the key or token that is sent, and what it may do."""
    return call.credential.public()


@app.operation("GET", "/v1/knowledge")
def get_catalog(call: Call, query: CatalogQuery) -> replies.CatalogPage:
    """Which catalog is in use, and its entries, or those that `query` finds."""
    return list_entries(call.service, query)


@app.operation("PUT", "/v1/knowledge")
def put_catalog(call: Call, body: PublishRequest) -> replies.Published:
    """Replace the catalog, all at once or not at all."""
    return publish(call.service, body)


@app.operation("DELETE", "/v1/knowledge")
def delete_catalog(call: Call) -> replies.CatalogInUse:
    """Withdraw the published catalog, and go back to the folder's."""
    return withdraw(call.service)


@app.page("/v1/health")
def get_health() -> dict[str, str]:
    browse.check_database(service())
    return {"status": "ok"}


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return app.resolve(event, context)
