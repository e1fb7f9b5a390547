"""The user's row. Its lock puts one user's writes in a row."""

import secrets
from datetime import datetime

from fast_memory.adapters.statements import Read, Rows, SqlFile, Statement, together
from fast_memory.records.base import Record
from fast_memory.records.rows import FORMAT, User
from fast_memory.records.times import utc_now

_sql = SqlFile(__file__)
LEFT_FOR_RECALL = 16  # so many passages without a vector wake no worker: the next recall embeds them with its query


class Backlog(Record):
    pending: int  # messages to extract from, and passages to embed if those are more than a recall takes
    failed: int


def create_user(user_id: str, timezone: str | None = None) -> Statement:
    """Also takes the lock, whether or not the user is new."""
    return _sql("lock_or_create", user_id=user_id, secret=new_secret(), timezone=timezone, format=FORMAT, now=utc_now())


def lock_user(user_id: str) -> Read[User | None]:
    return _sql("lock", user_id=user_id).first(User)


def hold_lock(user_id: str) -> Statement:
    return _sql("hold", user_id=user_id)


def read_user(user_id: str) -> Read[User | None]:
    return _sql("get", user_id=user_id).first(User)


def read_user_state(user_id: str, now: datetime) -> Read[User | None]:
    """With `next_expiry`, and without what only a write needs."""
    return _sql("state", user_id=user_id, now=now).first(User)


def with_spaces(states: list[User | None]) -> User | None:
    """The first, holding those of the others that exist."""
    user, *spaces = states
    return user.but(spaces=tuple(filter(None, spaces))) if user and spaces else user


def read_spaces_unforgotten(user: User) -> Read[bool]:
    """It takes no lock, or all members would wait for each write to a space, and two spaces could deadlock."""
    secrets = [_sql("secret", user_id=space.user_id).reading(Rows.value) for space in user.spaces]
    return together(secrets, lambda found: found == [space.secret for space in user.spaces])


def read_is_unchanged(user_id: str, user: User | None) -> Read[bool | None]:
    """Whether nothing that a model could be shown has changed since `user` was read."""
    if user is None:
        return _sql("secret", user_id=user_id).reading(lambda rows: not rows)
    return _sql("is_unchanged", user_id=user_id, revision=user.revision, secret=user.secret).reading(Rows.value)


def read_backlog(user_id: str, embedding_model: str | None) -> Read[Backlog]:
    return _sql("backlog", user_id=user_id, model=embedding_model, left_for_recall=LEFT_FOR_RECALL).one(Backlog)


def save_user(user: User) -> Statement:
    return _sql("save", **vars(user))


def end_embedding_lease(user_id: str) -> Statement:
    """The worker then saves none of the vectors that it is making."""
    return _sql("end_embedding_lease", user_id=user_id)


def new_secret() -> str:
    return secrets.token_hex(32)
