"""After a restore: makes every cached answer unreadable, and does again what the database has missed of the log."""

from collections import defaultdict
from contextlib import suppress

from typing_extensions import TypedDict

from fast_memory import deadline, observability
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.errors import ConfigurationError, NoSuchUser, Unavailable, Unfinished
from fast_memory.forget.log import catch_up_log
from fast_memory.forget.lookup import Lookup
from fast_memory.forget.redo import erase_again, forget_again, hide_again, restore_again
from fast_memory.records.erasures import Erasure, Hashes
from fast_memory.service import Service
from fast_memory.store.erasures import applied_mark
from fast_memory.store.tombstones import read_tombstones
from fast_memory.store.users import read_user
from fast_memory.store.write import changing
from fast_memory.upgrade.users import upgrade_user

PAGE = 1_000  # users
_across_users = SqlFile(__file__, "across_users")
_SECONDS_FOR_AN_ENTRY = 20


class Replayed(TypedDict):
    entries: int  # in the log
    replayed: int  # of those, how many the database had missed
    complete: bool
    after: str  # where to go on, if time ran out


def replay_erasures(service: Service, after: str = "") -> Replayed:
    if service.erasure_log is None:
        raise ConfigurationError("set FAST_MEMORY_ERASURE_LOG_TABLE or FAST_MEMORY_ERASURE_LOG_DIR")
    if not catch_up_log(service):
        raise Unavailable("the erasure log cannot be written to, so it may be incomplete; nothing was replayed")
    entries = {entry.id: entry for entry in service.erasure_log.entries()}
    by_user = defaultdict(list)
    for entry in sorted(entries.values(), key=lambda entry: entry.at):
        by_user[entry.user].append(entry)

    report: Replayed = {"entries": len(entries), "replayed": 0, "complete": False, "after": after}
    while page := service.database.get(_across_users("users", after=report["after"], limit=PAGE).reading(Rows.values)):
        service.database.run(_across_users("replace_secrets", user_ids=page))
        for user_id in page:
            theirs = by_user.get(Hashes(user_id).user)
            if deadline.remaining() < _SECONDS_FOR_AN_ENTRY or (theirs and not _redo(service, user_id, theirs, report)):
                return report
            report["after"] = user_id
    observability.note(entries=report["entries"], replayed=report["replayed"])
    return {**report, "complete": True, "after": ""}


def _redo(service: Service, user_id: str, entries: list[Erasure], report: Replayed) -> bool:
    """One user's entries, oldest first. False if time ran out first."""
    if not upgrade_user(service, user_id):
        return False
    applied = service.database.get(read_tombstones(user_id, [applied_mark(entry) for entry in entries]))
    lookup = None
    for place, entry in enumerate(entries):
        if applied_mark(entry) in applied or _is_settled(entry, entries[place + 1 :], Hashes(user_id)):
            continue
        if deadline.remaining() < _SECONDS_FOR_AN_ENTRY:
            return False
        user = service.database.get(read_user(user_id))
        if user is None or user.generation != entry.generation:
            continue
        if entry.kind == "erase":
            erase_again(service, user_id, entry)
            report["replayed"] += 1
        elif entry.kind == "restore":
            report["replayed"] += restore_again(service, user_id, entry)
        else:
            lookup = lookup or Lookup(service, user_id)
            try:
                with suppress(NoSuchUser), changing(service, user_id) as write:
                    write.tombstones[applied_mark(entry)] = None
                    (hide_again if entry.kind == "hide" else forget_again)(write, entry, lookup.find(write, entry))
                    report["replayed"] += 1
            except Unfinished:
                return False
    return True


def _is_settled(entry: Erasure, later: list[Erasure], hashes: Hashes) -> bool:
    """Whether what it hid has since been restored or erased. Then that entry says all."""
    names = {*entry.names, hashes.id(entry.id)}  # a replay's stand-in has the entry's id
    return entry.kind == "hide" and any(names.intersection(other.settles) for other in later)
