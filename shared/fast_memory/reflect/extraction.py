"""Turns a conversation's pending messages into facts, a batch at a time. No transaction is open during a model call."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from fast_memory import deadline, observability
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.conversations.forgotten_keys import ForgottenKeys
from fast_memory.conversations.pending import leased, read_pending, record_failure, record_success
from fast_memory.conversations.requests_to_remember import asks_to_remember
from fast_memory.conversations.schedule import MOST_ATTEMPTS, read_progress, reserve
from fast_memory.errors import Interrupted, ModelUnavailable, RateLimited, TooLarge, Unfinished, UnusableReply
from fast_memory.facts.admission import is_harmless
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.slots import NewFacts, Proposed, store_facts
from fast_memory.facts.subjects import Subjects, rename
from fast_memory.limits import clip
from fast_memory.llm.calls import ask_model
from fast_memory.mentions.view import shown_messages
from fast_memory.records.rows import Memory, Message, Progress, User, zone_of
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.batches import BATCH_BYTES, BATCH_MESSAGES, next_batch
from fast_memory.reflect.echoes import Echoes
from fast_memory.reflect.known import Known, read_known
from fast_memory.reflect.names import names_side_by_side
from fast_memory.reflect.prompts import extraction_prompt
from fast_memory.reflect.proposals import Checker
from fast_memory.reflect.reply import read_reply
from fast_memory.reflect.requests_to_forget import RequestsToForget
from fast_memory.reflect.sources import tidy_sources
from fast_memory.service import Service
from fast_memory.store.messages import read_latest
from fast_memory.store.users import read_user
from fast_memory.store.write import Write, resuming
from fast_memory.text.comparing import plain
from fast_memory.text.terms import terms

_sql = SqlFile(__file__)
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
    with suppress(Unfinished):  # the messages are stored, so the caller must not be told to send them again
        while not (total.finished or total.failed) and deadline.remaining() > _SECONDS_FOR_A_BATCH:
            with leased(service, user_id, session_id) as ours:
                step = extract_batch(service, user_id, session_id, for_a_request=True) if ours else Extracted()
            total = Extracted(total.decisions + step.decisions, step.finished, step.failed)
            if not ours:
                time.sleep(0.05)
    service.database.run(reserve(user_id, session_id, None), durable=False)
    if work_is_due or not total.finished:
        service.queue.wake(user_id)
    return total


def extract_batch(service: Service, user_id: str, session_id: str, *, for_a_request: bool = False) -> Extracted:
    user, progress = read_user(user_id), read_progress(user_id, session_id)
    pending = read_pending(user_id, session_id, BATCH_MESSAGES)
    service.database.run(user, progress, pending)
    if user.result is None:
        return Extracted(finished=True)
    reserved_until = progress.result.reserved_until
    if reserved_until and reserved_until > utc_now() and not for_a_request:
        return Extracted()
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
        self._messages = next_batch(pending, progress.attempts, service.settings.max_output_tokens)
        self._known, self._echoes = Known(), Echoes()

    def extract(self) -> Extracted:
        try:
            return self._store(*self._propose())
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

    def _propose(self) -> tuple[Proposed, list[Message]]:
        """The checked proposals, and the messages that the model got to the end of."""
        service, user, now = self._service, self._user, utc_now()
        readable = shown_messages(self._messages, now, outdated="keep")
        said = "\n".join(message.content for message in readable if message.role == "user")
        if not said:
            return [], self._messages
        scope = Scope(user.user_id, self._messages[0].agent_id)
        messages = shown_messages(self._lead_in(scope), now, outdated="keep") + readable
        self._known = known = read_known(service, scope, clip(said, BATCH_BYTES), zone_of(user))
        prompt = extraction_prompt(messages, known, service.profile, zone_of(user))
        reply = read_reply(ask_model(service, user, prompt, background=True))

        seen = plain(prompt.messages[-1].text)
        for names in [*reply.names, *names_side_by_side(known.subjects, reply.facts)]:
            usable = [name for name in names if plain(name) in seen and is_harmless(name, service.profile)]
            if len(usable) > 1:
                known.subjects.join(usable)
        self._echoes = Echoes(self._messages, reply.echoes, known)
        checker = Checker(messages, service.profile, user, now, known, self._messages)
        done = self._messages if reply.is_whole else _read_to_the_end(self._messages, map(checker.check, reply.facts))
        return checker.check_all(reply.facts), done

    def _lead_in(self, scope: Scope) -> list[Message]:
        """A bare "yes, since May" needs the question that it answers, and "remember that" what it points at."""
        first = self._messages[0]
        points_back = asks_to_remember(first) and len(terms(first.content)) <= _BARE_REQUEST_TERMS
        latest = read_latest(
            scope, self._session_id, limit=2 if points_back else 1, most_bytes=BATCH_BYTES, before=first.position
        )
        earlier = reversed(self._service.database.get(latest))
        return [message for message in earlier if message.role == "assistant" or points_back]

    def _store(self, proposed: Proposed, done: list[Message]) -> Extracted:
        requests = RequestsToForget(self._messages, self._echoes, proposed)
        checked = requests.allowed
        subjects, forgotten = self._known.subjects, ForgottenKeys(self._user.user_id, checked)
        facts = NewFacts(self._user.user_id, checked)
        with self._resuming(*facts.reads, *forgotten.reads) as (write, progress):
            allowed = forgotten.allowed(checked)
            if subjects.renamings or allowed != checked:
                write = _renamed(write, subjects)
                decisions = store_facts(write, allowed)
            else:
                decisions = facts.store(write)
            for ended in _ended_relations(write):
                subjects.drop_alias(ended.subject or "", ended.value)
            write = tidy_sources(_renamed(write, subjects), self._messages, self._echoes, allowed, decisions)
            write = requests.honour(write, decisions)
            if done or not self._messages:
                record_success(write, self._session_id, done, self._progress, progress)
            else:
                record_failure(write, self._session_id, self._messages, progress, UnusableReply())
            write.commit()
        return Extracted(decisions, len(done) == self._progress.pending, failed=bool(self._messages) and not done)

    @contextmanager
    def _resuming(self, *reads: Statement) -> Iterator[tuple[Write, Progress]]:
        progress = read_progress(self._user.user_id, self._session_id)
        pending = read_pending(self._user.user_id, self._session_id, len(self._messages))
        with resuming(self._service, self._user, progress, pending, *reads) as write:
            if pending.result != self._messages:
                raise Interrupted  # someone else has extracted or changed these messages
            yield write, progress.result


def _read_to_the_end(batch: list[Message], checked: Iterable[Observation | Decision]) -> list[Message]:
    """After a reply that was cut off: the messages before the last that it quotes, if it went through them in order."""
    place = {message.id: index for index, message in enumerate(batch)}
    quoted = [place.get(item.memory.sources[0].message_id, 0) for item in checked if isinstance(item, Observation)]
    return batch[: quoted[-1]] if quoted and quoted == sorted(quoted) else []


def _renamed(write: Write, subjects: Subjects) -> Write:
    while subjects.renamings:
        write = write.flushed()
        rename(write, subjects.renamings.pop(0))
        write = write.flushed()
    return write


def _ended_relations(write: Write) -> list[Memory]:
    ended = (after for before, after in write.memories.changes if after and after.is_past and not after.refined)
    return [fact for fact in ended if fact.subject and plain(fact.value) in map(plain, fact.aliases)]
