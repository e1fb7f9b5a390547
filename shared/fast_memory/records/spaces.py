"""A space is stored as a user. Its id starts with a control character, which no request has ever been able to name."""

from fast_memory.records.ids import digest

SPACE_MARK = "\x1f"  # a stored format. It sorts before every user's id


def stored_id(space_id: str) -> str:
    return SPACE_MARK + space_id


def space_id_of(user_id: str) -> str | None:
    """None for a user."""
    return user_id.removeprefix(SPACE_MARK) if user_id.startswith(SPACE_MARK) else None


def whose(user_id: str) -> dict[str, str]:
    """As a reply names the owner."""
    space_id = space_id_of(user_id)
    return {"space_id": space_id} if space_id else {"user_id": user_id}


def space_hash(space_id: str) -> str:
    """What a space is called in rows that are not its own. A stored format."""
    return digest("space", space_id)
