"""Turns a conversation's pending messages into facts, a batch at a time. No transaction is open during a model call."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fast_memory import deadline, observability, replies
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.conversations.pending import leased, read_pending, record_failure, record_success
from fast_memory.conversations.requests_to_remember import asks_to_remember
from fast_memory.conversations.schedule import MOST_ATTEMPTS, read_progress
from fast_memory.errors import Interrupted, ModelUnavailable, RateLimited, TooLarge, UnusableReply
from fast_memory.facts.resolution import Decision
from fast_memory.facts.slots import NewFacts, Proposed
from fast_memory.limits import clip
from fast_memory.llm.calls import ask_model
from fast_memory.mentions.inheritance import restrict_messages
from fast_memory.mentions.telling import telling_phrases
from fast_memory.recall.recollect import recollect
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import Message, Progress, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.batches import BATCH_BYTES, BATCH_MESSAGES, next_batch
from fast_memory.reflect.prompts import extraction_prompt
from fast_memory.reflect.proposals import check_facts, only_restating, proposed_facts
from fast_memory.service import Service
from fast_memory.store.index.embedding import commit_and_embed
from fast_memory.store.messages import read_latest
from fast_memory.store.users import read_user
from fast_memory.store.write import Write, resuming
from fast_memory.text.phrases import Phrases, blank
from fast_memory.text.terms import terms

_sql = SqlFile(__file__)
_KNOWN_FACTS_TOKENS = 500
_BARE_REQUEST_TERMS = 2
_SECONDS_FOR_A_BATCH = 4


@dataclass
class Extracted:
    decisions: list[Decision] = field(default_factory=list)
    finished: bool = False
    failed: bool = False


def extract_now(service: Service, user_id: str, session_id: str, *, work_is_due: bool) -> Extracted:
    """Works until nothing is pending, the model fails, or the deadline is near. The worker gets what is left."""
    total = Extracted()
    while not (total.finished or total.failed) and deadline.remaining() > _SECONDS_FOR_A_BATCH:
        with leased(service, user_id, session_id) as ours:
            step = extract_batch(service, user_id, session_id) if ours else Extracted()
        total = Extracted(total.decisions + step.decisions, step.finished, step.failed)
        if not ours:
            time.sleep(0.05)
    if work_is_due or not total.finished:
        service.queue.wake(user_id)
    return total


def extract_batch(service: Service, user_id: str, session_id: str) -> Extracted:
    user, progress = read_user(user_id), read_progress(user_id, session_id)
    pending = read_pending(user_id, session_id, BATCH_MESSAGES)
    service.database.run(user, progress, pending)
    if user.result is None:
        return Extracted(finished=True)
    batch = _Batch(service, user.result, session_id, progress.result, pending.result)
    try:
        return batch.extract()
    except Interrupted:
        return Extracted()


class _Batch:
    def __init__(
        self, service: Service, user: User, session_id: str, progress: Progress, pending: list[Message]
    ) -> None:
        self._service, self._user, self._session_id, self._progress = service, user, session_id, progress
        self._messages = next_batch(pending, progress.attempts)

    def extract(self) -> Extracted:
        try:
            return self._store(self._propose())
        except (ModelUnavailable, RateLimited) as error:
            observability.note_error(error)
            with self._resuming() as (write, progress):
                record_failure(write, self._session_id, self._messages, progress, error)
                write.commit()
        except TooLarge:  # the user has as many memories as they may; asking again would only cost more
            with self._resuming() as (write, progress):
                last_attempt = progress.but(attempts=MOST_ATTEMPTS)
                record_failure(write, self._session_id, self._messages, last_attempt, UnusableReply())
                write.commit()
        return Extracted(failed=True)

    def _propose(self) -> Proposed:
        if not any(message.role == "user" for message in self._messages):
            return []
        service, zone = self._service, zone_of(self._user)
        scope = Scope(self._user.user_id, self._messages[0].agent_id)
        messages = self._lead_in(scope) + self._messages
        prompt = extraction_prompt(messages, self._known_facts(scope), service.profile, zone)
        completion = ask_model(service, self._user, prompt)
        if completion.cut_off:
            raise UnusableReply("the extraction was cut off")
        try:
            proposals = proposed_facts(completion.text)
        except ValueError:
            raise UnusableReply("the extraction is not JSON with a list of facts") from None
        return check_facts(proposals, messages, service.profile, zone, utc_now())

    def _lead_in(self, scope: Scope) -> list[Message]:
        """A bare "yes, since May" needs the question that it answers, and "remember that" what it points at."""
        first = self._messages[0]
        points_back = asks_to_remember(first) and len(terms(first.content)) <= _BARE_REQUEST_TERMS
        latest = read_latest(
            scope, self._session_id, limit=2 if points_back else 1, most_bytes=BATCH_BYTES, before=first.position
        )
        earlier = reversed(self._service.database.get(latest))
        return [message for message in earlier if message.role == "assistant" or points_back]

    def _known_facts(self, scope: Scope) -> list[replies.Memory]:
        said = clip("\n".join(message.content for message in self._messages if message.role == "user"), BATCH_BYTES)
        related = recollect(self._service, scope.facts_only(), RecallOptions(budget_tokens=_KNOWN_FACTS_TOKENS), said)
        return [fact.row for fact in related.facts]

    def _store(self, checked: Proposed) -> Extracted:
        facts = NewFacts(self._user.user_id, checked)
        with self._resuming(*facts.reads) as (write, progress):
            decisions = facts.store(write)
            _tidy_sources(write, self._messages, checked, decisions)
            record_success(write, self._session_id, self._messages, self._progress, progress)
            commit_and_embed(write)
        return Extracted(decisions, finished=len(self._messages) == self._progress.pending)

    @contextmanager
    def _resuming(self, *reads: Statement) -> Iterator[tuple[Write, Progress]]:
        progress = read_progress(self._user.user_id, self._session_id)
        pending = read_pending(self._user.user_id, self._session_id, len(self._messages))
        with resuming(self._service, self._user, progress, pending, *reads) as write:
            if pending.result != self._messages:
                raise Interrupted  # someone else has extracted or changed these messages
            yield write, progress.result


def _tidy_sources(write: Write, batch: list[Message], checked: Proposed, decisions: list[Decision]) -> None:
    if positions := [message.position for message in only_restating(batch, decisions)]:
        write.add(_sql("hide_passages", user_id=write.user_id, positions=positions, now=write.now))
    # What the user said is sensitive whether or not a fact came of it.
    proposed = (item.proposed if isinstance(item, Decision) else item.memory for item in checked)
    sensitive = [memory for memory in proposed if memory and memory.sensitive]
    if sensitive:
        sources = [source for memory in sensitive for source in memory.sources]
        write.add(restrict_messages(write.user_id, sources, sensitive=True), visible=True)
    if write.service.profile.sensitive == "drop":
        quotes = [source.quote for memory in sensitive for source in memory.sources]
        phrases = Phrases(quotes + [phrase for memory in sensitive for phrase in telling_phrases(memory)])
        for message in batch:
            if cuts := phrases.cuts(message.content):
                write.messages.rewrite(message.but(content=blank(message.content, cuts)))
