"""The action that each route is, for `records/roles.py` to allow or refuse. A route that is not here serves nobody.

What depends on the body or on what is stored, such as a system memory, is checked where that is known.
"""

from fast_memory.errors import Forbidden
from fast_memory.records.roles import require
from fast_memory.replies import AccessRole, Action

ACTION_OF_ROUTE: dict[str, Action] = {
    "GET /v1/access": "read",
    "GET /v1/memories": "read",
    "GET /v1/memories/<id>": "read",
    "GET /v1/memories/<id>/history": "read",
    "GET /v1/memories/<id>/sentences": "read",
    "POST /v1/memories/search": "read",
    "GET /v1/timeline": "read",
    "GET /v1/conversations": "read",
    "GET /v1/messages": "read",
    "POST /v1/messages/search": "read",
    "GET /v1/user": "read",
    "GET /v1/stats": "read",
    "GET /v1/knowledge/<key>": "read",
    "GET /v1/models": "read",
    "GET /v1/tools": "read",
    "POST /v1/recall": "recall",
    "GET /v1/admin/users": "list_users",
    "GET /v1/admin/spaces": "list_users",
    "GET /v1/admin/flagged": "list_users",
    "GET /v1/knowledge": "list_users",  # an end user gets the entries that they ask about, and not the whole list
    # Each of these can store a turn, and save or forget a memory.
    "POST /v1/answer": "answer",
    "POST /v1/chat/completions": "answer",
    "POST /v1/responses": "answer",
    "POST /v1/tools/call": "answer",
    "POST /v1/remember": "remember",
    "PATCH /v1/memories/<id>": "edit",
    "POST /v1/retry": "retry",
    "POST /v1/forget": "forget",
    "GET /v1/export": "export",
    "POST /v1/import": "import",
    "PUT /v1/knowledge": "publish",
    "DELETE /v1/knowledge": "publish",
}


def check_route(role: AccessRole, route: str) -> Action:
    if route not in ACTION_OF_ROUTE:
        raise Forbidden("no role may call this route: it is missing from api/routes.py")
    require(role, ACTION_OF_ROUTE[route])
    return ACTION_OF_ROUTE[route]
