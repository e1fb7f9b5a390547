"""A first reading that stores nothing: whose records there are, and what extraction over them would cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fast_memory.errors import BadRequest
from fast_memory.limits import count_tokens
from fast_memory.reflect.batches import ASSISTANT_BYTES, BATCH_BYTES, BATCH_MESSAGES
from fast_memory_cli.importers.records import Read, Record

_BATCH_TOKENS = BATCH_BYTES // 4
_ASSISTANT_TOKENS = ASSISTANT_BYTES // 4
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
                raise BadRequest("this export does not say whose it is: add --user ID")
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
    session_id, batch_messages, batch_tokens = None, 0, 0
    for record in reads:
        if not isinstance(record, Record):
            continue
        found.owners.add(record.user_id)
        if not record.from_chat:
            continue
        if record.user_id:
            found.accounts.add(record.user_id)
        tokens = count_tokens(record.fields["content"])
        if record.fields["role"] == "assistant":
            tokens = min(tokens, _ASSISTANT_TOKENS)
        full = batch_messages == BATCH_MESSAGES or batch_tokens + tokens > _BATCH_TOKENS
        if full or record.fields["session_id"] != session_id:
            session_id, batch_messages, batch_tokens = record.fields["session_id"], 0, 0
            estimate.model_calls += 1
            estimate.input_tokens += _PROMPT_TOKENS
        batch_messages += 1
        batch_tokens += tokens
        estimate.messages += 1
        estimate.input_tokens += tokens
    return found
