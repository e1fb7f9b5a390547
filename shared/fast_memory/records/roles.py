"""What each kind of credential may do. `api/routes.py` says which action each route is."""

from fast_memory.errors import Forbidden
from fast_memory.replies import AccessRole, Action

_READER: tuple[Action, ...] = ("read", "recall", "list_users")
_SUPPORT: tuple[Action, ...] = (*_READER, "edit", "review", "forget", "retry")
# An end user's token, which acts only on that user.
_USER: tuple[Action, ...] = (
    *("read", "recall", "answer", "remember", "edit", "retry"),
    *("forget", "forget_many", "erase", "export", "import"),
)
_SERVICE: tuple[Action, ...] = (*_USER, "list_users", "review", "write_system", "publish")

ACTIONS: dict[AccessRole, tuple[Action, ...]] = {
    "service": _SERVICE,
    "support": _SUPPORT,
    "reader": _READER,
    "user": _USER,
}

_IN_WORDS: dict[Action, str] = {
    "read": "read what is stored",
    "recall": "recall",
    "list_users": "read across users",
    "answer": "call the model or its tools",
    "remember": "store memories or messages",
    "edit": "change a memory",
    "review": "review a flagged memory",
    "retry": "retry background work",
    "forget": "forget",
    "forget_many": "forget a conversation, or more than one id or key at a time",
    "erase": "erase a user",
    "export": "export",
    "import": "import",
    "write_system": "store, change or forget a system memory",
    "publish": "replace the catalog",
}


def require(role: AccessRole, action: Action) -> None:
    if action not in ACTIONS[role]:
        holder = "an end user's token" if role == "user" else f"the {role} key"
        raise Forbidden(f"{holder} may not {_IN_WORDS[action]}")
