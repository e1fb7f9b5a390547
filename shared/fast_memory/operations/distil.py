"""Turns a conversation's pending messages into facts, a batch at a time. No transaction is open during a model call."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fast_memory import deadline, observability, prompts
from fast_memory.domain.conversation import BATCH_BYTES, BATCH_MESSAGES, MOST_ATTEMPTS, asks_to_remember
from fast_memory.domain.extraction import SCHEMA, check_facts, only_restating, proposed_facts
from fast_memory.domain.fields import clip
from fast_memory.domain.mentions import Phrases, blank, telling_phrases
from fast_memory.domain.records import Message, Progress, User, now, zone_of
from fast_memory.domain.requests import RecallOptions
from fast_memory.domain.resolution import Decision
from fast_memory.errors import Interrupted, ModelUnavailable, RateLimited, TooLarge, UnusableReply
from fast_memory.operations import model_calls
from fast_memory.operations.pending import leased, record_failure, record_success
from fast_memory.operations.recall import gather
from fast_memory.operations.slots import Proposed, slot_reads, store_observations
from fast_memory.operations.transcript import latest_of, progress_of
from fast_memory.operations.writer import Writer, changing
from fast_memory.search.terms import terms
from fast_memory.service import Service
from fast_memory.sql import Statement, sql

_KNOWN_FACTS_TOKENS = 500
_BARE_REQUEST_TERMS = 2
_SECONDS_FOR_A_BATCH = 4
_RESPONSE_FORMAT = {"type": "json_schema", "json_schema": {"name": "extraction", "strict": True, "schema": SCHEMA}}


@dataclass
class Distilled:
    decisions: list[Decision] = field(default_factory=list)
    finished: bool = False
    failed: bool = False


def distil_now(service: Service, user_id: str, session_id: str) -> Distilled:
    """Works until nothing is pending, the model fails, or the deadline is near."""
    total = Distilled()
    while not (total.finished or total.failed) and deadline.remaining() > _SECONDS_FOR_A_BATCH:
        with leased(service, user_id, session_id) as ours:
            step = distil_batch(service, user_id, session_id) if ours else Distilled()
        total = Distilled(total.decisions + step.decisions, step.finished, step.failed)
        if not ours:
            time.sleep(0.05)
    return total


def distil_batch(service: Service, user_id: str, session_id: str) -> Distilled:
    state = (progress_of(user_id, session_id), _pending(user_id, session_id))
    row, progress_row, pending = service.database.run(sql("users.get", user_id=user_id), *state)
    user, before = row.first(User), Progress.model_validate_json(progress_row[0])
    if user is None:
        return Distilled(finished=True)
    batch = _batch(pending.all(Message), before.attempts)
    lead_in, proposals, failure = [], [], None
    try:
        try:
            if any(message.role == "user" for message in batch):
                lead_in = _lead_in(service, user_id, batch[0])
                proposals = _ask(service, user, lead_in, batch)
        except (ModelUnavailable, RateLimited) as error:
            observability.note_error(error)
            failure = error
        checked = check_facts(proposals, lead_in + batch, service.profile, zone_of(user), now())
        with changing(service, user_id, *state, *slot_reads(user_id, checked), secret=user.secret) as (writer, read):
            progress = Progress.model_validate_json(read[0][0])
            if read[1][: len(batch)] != pending[: len(batch)]:
                raise Interrupted  # someone else has distilled or changed these messages
            if failure:
                record_failure(writer, session_id, batch, progress, failure)
                return Distilled(failed=True)
            decisions = store_observations(writer, checked, read[2:])
            _tidy_sources(writer, batch, checked, decisions)
            record_success(writer, session_id, batch, before, progress)
    except Interrupted:
        return Distilled()
    except TooLarge:  # the user has as many memories as they may; asking again would only cost more
        with suppress(Interrupted), changing(service, user_id, secret=user.secret) as (writer, _):
            record_failure(writer, session_id, batch, before.but(attempts=MOST_ATTEMPTS), UnusableReply())
        return Distilled(failed=True)
    return Distilled(decisions, finished=len(batch) == before.pending)


def _pending(user_id: str, session_id: str) -> Statement:
    return sql("messages.pending", user_id=user_id, session_id=session_id, limit=BATCH_MESSAGES)


def _batch(pending: list[Message], attempts: int) -> list[Message]:
    """Each failure makes the batch smaller, until the message that causes it stands alone."""
    batch: list[Message] = []
    room = BATCH_BYTES
    for message in pending[: max(1, BATCH_MESSAGES >> 2 * attempts)]:
        room -= len(prompts.said(message).encode())
        if batch and (room < 0 or message.agent_id != batch[0].agent_id):
            break
        batch.append(message)
    return batch


def _lead_in(service: Service, user_id: str, first: Message) -> list[Message]:
    """A bare "yes, since May" needs the question that it answers, and "remember that" what it points at."""
    points_back = asks_to_remember(first) and len(terms(first.content)) <= _BARE_REQUEST_TERMS
    latest = latest_of(user_id, first.session_id, 2 if points_back else 1, BATCH_BYTES, before=first.position)
    return [
        message
        for message in reversed(service.database.run(latest)[0].all(Message))
        if (message.role == "assistant" or points_back)
        and not message.flagged
        and message.agent_id in (None, first.agent_id)
    ]


def _ask(service: Service, user: User, lead_in: list[Message], batch: list[Message]) -> list[Any]:
    assert service.model
    first = batch[0]
    said = clip("\n".join(message.content for message in batch if message.role == "user"), BATCH_BYTES)
    options = RecallOptions(budget_tokens=_KNOWN_FACTS_TOKENS, agent_id=first.agent_id)
    known = [item.row for item in gather(service, user.user_id, options, said, episodes=False).items]
    chat = prompts.extraction(lead_in + batch, known, service.profile, zone_of(user))
    request = service.model.request(chat, response_format=_RESPONSE_FORMAT)
    completion = model_calls.complete(service, user, request)
    if completion.cut_off:
        raise UnusableReply("the extraction was cut off")
    try:
        return proposed_facts(completion.text)
    except ValueError:
        raise UnusableReply("the extraction is not JSON with a list of facts") from None


def _tidy_sources(writer: Writer, batch: list[Message], checked: Proposed, decisions: list[Decision]) -> None:
    if positions := [message.position for message in only_restating(batch, decisions)]:
        writer.then(sql("index.hide_passages", user_id=writer.user_id, positions=positions, now=writer.now))
    # What the user said is sensitive whether or not a fact came of it.
    proposed = (item.proposed if isinstance(item, Decision) else item.memory for item in checked)
    sensitive = [memory for memory in proposed if memory and memory.sensitive]
    if sensitive:
        writer.restrict([source for memory in sensitive for source in memory.sources], sensitive=True)
    if writer.service.profile.sensitive == "drop":
        quotes = [source.quote for memory in sensitive for source in memory.sources]
        phrases = Phrases(quotes + [phrase for memory in sensitive for phrase in telling_phrases(memory)])
        for message in batch:
            if cuts := phrases.cuts(message.content):
                writer.rewrite_message(message.but(content=blank(message.content, cuts)))
