"""Blanks, in members' stored replies, what has been forgotten in a space.

Those sentences are withheld from the moment of the forget. A space may have any number of members, so the request only
leaves a note, and the schedule does the rest.
"""

from contextlib import suppress
from datetime import UTC, datetime

from fast_memory import deadline
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.errors import NoSuchUser
from fast_memory.mentions.view import blanked
from fast_memory.records.base import Record
from fast_memory.records.ids import new_id
from fast_memory.records.rows import Message
from fast_memory.records.scope import Scope
from fast_memory.records.spaces import space_hash, space_id_of
from fast_memory.records.times import Moment, utc_now
from fast_memory.service import Service
from fast_memory.store.responses import KeptResponse, loan_names, read_borrowing, save_response
from fast_memory.store.write import Write, changing

_sql = SqlFile(__file__)
_across_users = SqlFile(__file__, "across_users")
_BATCH = 200
_NEVER = datetime(9999, 1, 1, tzinfo=UTC)
_SECONDS_FOR_A_BATCH = 3


class _Note(Record):
    user_id: str  # the space's hash
    id: str
    positions: list[int] | None  # None for all that it held
    at: Moment

    def covers(self, position: int | None) -> bool:
        return self.positions is None or position in self.positions

    @property
    def lent_until(self) -> datetime:
        """Only after an erase can a later loan be from another item: a new space of that name uses the positions again.

        A reply that is stored while a forget is under way is later than the forget's own time.
        """
        return self.at if self.positions is None else _NEVER

    @property
    def loan_names(self) -> list[str]:
        return loan_names(self.user_id, self.positions)


def call_in_loans(write: Write, positions: list[int] | None) -> None:
    """For the write that forgets the items at these positions, or with None all. For a user it does nothing."""
    if not (space_id := space_id_of(write.user_id)):
        return
    note = {"user_id": space_hash(space_id), "id": new_id()}
    if positions is None:
        write.add(_sql("drop_notes", user_id=note["user_id"]))  # the new one covers them
        write.after_commit(lambda _: write.service.database.run(_sql("redate", **note, at=utc_now())))
    write.add(_sql("note", **note, positions=positions, at=write.now))


def blank_what_was_lent(service: Service) -> bool:
    """False if time ran out first."""
    while notes := service.database.get(_across_users("forgotten_in_spaces", limit=_BATCH).all(_Note)):
        for note in notes:
            if not _carry_out(service, note):
                return False
            service.database.run(_sql("done", user_id=note.user_id, id=note.id))
    return True


def _carry_out(service: Service, note: _Note) -> bool:
    lent = {"space": note.user_id, "positions": note.positions, "loans": note.loan_names}
    after = ""
    while deadline.remaining() >= _SECONDS_FOR_A_BATCH:
        members = service.database.get(
            _across_users("borrowers", **lent, after=after, limit=_BATCH).reading(Rows.values)
        )
        if not members:
            return True
        for member in members:
            while deadline.remaining() >= _SECONDS_FOR_A_BATCH and _blank(service, member, note) == _BATCH:
                continue
            after = member
    return False


def _blank(service: Service, user_id: str, note: _Note) -> int:
    """Returns how many replies or responses it changed."""
    lent = {"space": note.user_id, "positions": note.positions, "at": note.lent_until}
    replies = _sql("replies", **Scope.everything(user_id).parameters, **lent, limit=_BATCH).all(Message)
    responses = read_borrowing(user_id, note.loan_names, note.lent_until, _BATCH)
    with suppress(NoSuchUser), changing(service, user_id, replies, responses) as write:
        for reply in replies.result:
            loans = (tie for tie in reply.ties if tie.space == note.user_id and note.covers(tie.lent_position))
            write.messages.rewrite(blanked(reply, [tie.span for tie in loans if tie.kind == "elsewhere"]))
        for response in responses.result:
            write.add(save_response(user_id, _without_the_lent(response, note)))
        write.commit()
    return max(len(replies.result), len(responses.result))


def _without_the_lent(response: KeptResponse, note: _Note) -> KeptResponse:
    steps, texts = list(response.steps), list(response.texts or ())
    for index, step in enumerate(response.steps):
        if any(tie.space == note.user_id and note.covers(tie.lent_position) for tie in step.loans or ()):
            steps[index] = step.but(loans=None)
            if texts:
                texts[index] = None
    return response.but(steps=steps, texts=texts or None)
