"""A first reading that stores nothing: whose records there are, and what extraction over them would cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fast_memory.errors import BadRequest
from fast_memory.limits import count_tokens
from fast_memory.reflect.batches import Room, as_read
from fast_memory.settings import Settings
from fast_memory_cli.importers.records import Read, Record

_OUTPUT_TOKENS = Settings.model_fields["max_output_tokens"].default
_PROMPT_TOKENS = 1_300  # about what each extraction sends besides its messages


@dataclass
class Estimate:
    messages: int = 0
    model_calls: int = 0
    input_tokens: int = 0


@dataclass
class Survey:
    owners: set[str | None] = field(default_factory=set)
    accounts: set[str] = field(default_factory=set)  # the owners that are a chat tool's ids, and not ours
    extraction: Estimate = field(default_factory=Estimate)

    def destinations(self, user_id: str | None) -> dict[str | None, str]:
        """For each owner in the files, the user who gets their records. Two people are never merged into one."""
        lone_account = self.accounts if len(self.accounts) == 1 else set()
        named = sorted(owner for owner in self.owners - lone_account if owner is not None)
        if user_id is None:
            if self.owners and not named:
                raise BadRequest("this export does not say whose it is: add --user ID, or --space ID")
            return {owner: owner for owner in named}
        if len(named) <= 1:
            return dict.fromkeys(self.owners, user_id)
        if user_id not in named:
            some = f"such as {named[0]!a} and {named[1]!a}"
            raise BadRequest(f"this export holds {len(named):,} users, {some}: leave out --user, or name one of them")
        return {user_id: user_id}


def survey(reads: Iterable[Read]) -> Survey:
    found = Survey()
    estimate = found.extraction
    session_id, room = None, Room(_OUTPUT_TOKENS)
    for record in reads:
        if not isinstance(record, Record):
            continue
        found.owners.add(record.user_id)
        if not record.from_chat:
            continue
        if record.user_id:
            found.accounts.add(record.user_id)
        role, content = record.fields["role"], record.fields["content"]
        if not room.take(role, content) or record.fields["session_id"] != session_id:
            session_id, room = record.fields["session_id"], Room(_OUTPUT_TOKENS)
            room.take(role, content)
            estimate.model_calls += 1
            estimate.input_tokens += _PROMPT_TOKENS
        estimate.messages += 1
        estimate.input_tokens += count_tokens(as_read(role, content))
    return found
