"""Upgrades one user's rows at a time, in steps that any process can carry on.

A migration does as much as its time allows, and the schedule the rest. Until then the user is served without history or
outdated marks, and a forget gives them those first. Their rules, preferences and promises rank like any other message.
"""

from contextlib import suppress

from fast_memory import deadline
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.errors import NoSuchUser, Unfinished
from fast_memory.facts.admission import screen
from fast_memory.records.rows import FORMAT, FORMAT_WITH_TIES, Memory, Message
from fast_memory.service import Service
from fast_memory.store.write import Write, changing
from fast_memory.upgrade.leftovers import delete_leftovers

_sql = SqlFile(__file__)
_across_users = SqlFile(__file__, "across_users")
STEP = 300  # memories, or positions
_SECONDS_FOR_A_STEP = 3


def upgrade_after_migrating(service: Service) -> None:
    with deadline.within(deadline.remaining() / 2):
        delete_leftovers(service)
    upgrade_users(service)


def upgrade_users(service: Service) -> bool:
    """False if time ran out first."""
    while user_ids := service.database.get(_across_users("behind", format=FORMAT).reading(Rows.values)):
        if not all(upgrade_user(service, user_id) for user_id in user_ids):
            return False
    return _mend_packs(service)


def upgrade_user(service: Service, user_id: str, to_format: int = FORMAT) -> bool:
    """False if time ran out first."""
    with suppress(NoSuchUser):
        while deadline.remaining() > _SECONDS_FOR_A_STEP:
            with suppress(Unfinished), changing(service, user_id) as write:
                if write.user.format >= to_format:
                    break
                step = _tie_and_date if write.user.format < FORMAT_WITH_TIES else _describe_again
                step(write)
                write.add(visible=True)
                write.commit()
        else:
            return False
    return True


def _mend_packs(service: Service) -> bool:
    while user_ids := service.database.get(_across_users("with_stale_packs").reading(Rows.values)):
        for user_id in user_ids:
            if deadline.remaining() < _SECONDS_FOR_A_STEP:
                return False
            with suppress(NoSuchUser), changing(service, user_id) as write:
                write.commit()  # any write mends them
    return True


def _tie_and_date(write: Write) -> None:
    """From format 1, which had no ties and did not index or date its history."""
    user_id, through = write.user_id, write.user.upgraded_through
    first = [_sql(name, user_id=user_id) for name in ("clear_marks", "date_history")] if through < 0 else []
    page = _sql("page", user_id=user_id, after=through, limit=STEP).all(Memory)
    write.transaction.run(*first, page)
    for memory in write.memories.track(page.result):
        if memory.is_past:
            write.index.remove([memory.position])
            write.index.change_memory(None, memory)
            screened = screen(memory, write.service.profile)  # history was imported unscreened
            memory = memory.but(flag_reason=screened.flag_reason if isinstance(screened, Memory) else screened.reason)
        write.memories.save(memory)
        write.ties.find_afresh(memory)
    if len(page.result) == STEP:
        write.user = write.user.but(upgraded_through=page.result[-1].position)
    else:
        write.user = write.user.but(format=FORMAT_WITH_TIES, upgraded_through=-1)


def _describe_again(write: Write) -> None:
    """From format 2, whose traits did not mark names, rules, preferences or promises."""
    user_id, after = write.user_id, write.user.upgraded_through
    page = {"user_id": user_id, "after": after, "through": after + STEP}
    memories, messages = _sql("memories_between", **page).all(Memory), _sql("messages_between", **page).all(Message)
    write.transaction.run(memories, messages)
    write.index.rewrite_traits(memories.result, messages.result)
    if after + STEP < write.user.next_position - 1:
        write.user = write.user.but(upgraded_through=after + STEP)
    else:
        write.user = write.user.but(format=FORMAT, upgraded_through=-1)
