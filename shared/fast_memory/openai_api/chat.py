"""One request to the model with memory added: recall, pass the request on, store the turn."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from fast_memory import deadline, observability
from fast_memory.adapters.chat_model import Chunk, Completion
from fast_memory.adapters.openai_chunks import Collected, as_chunks
from fast_memory.adapters.openai_replies import as_completion
from fast_memory.answer.generation import EXTRACTIVE, NO_USAGE, quote_back
from fast_memory.catalog.versions import StillInUse
from fast_memory.errors import Interrupted, Invalid, NoSuchUser, Unavailable
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.entries import Said, said_before
from fast_memory.llm.calls import ForgetWatch, again_if_interrupted, check_not_forgotten, relay_to_model, stream_model
from fast_memory.openai_api.dialect import Transcript
from fast_memory.openai_api.prompt import provider_options, with_memory
from fast_memory.openai_api.request import Controls, OpenAIRequest, spoken_in
from fast_memory.recall.candidates import Candidate
from fast_memory.recall.framing import forget_notice
from fast_memory.recall.lending import lent_for
from fast_memory.recall.owners import Owners
from fast_memory.recall.recollect import Recollection, recollect
from fast_memory.records.caller import Caller
from fast_memory.records.ids import new_id
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.reflect.extraction import extract_now
from fast_memory.service import Service
from fast_memory.store.users import create_user, read_user
from fast_memory.store.write import changing, resuming
from fast_memory.text.forgetting import wishes_to_forget

_SECONDS_TO_STORE = 27  # a reply may take minutes, but the caller does not wait as long for its extraction


class Chat:
    """Use it for one call of `complete` or of `stream`."""

    def __init__(
        self, service: Service, caller: Caller, request: OpenAIRequest, controls: Controls, transcript: Transcript
    ) -> None:
        self._service, self._user_id, self._controls, self._transcript = service, caller.user_id, controls, transcript
        self._options = provider_options(request, caller, service.settings)
        self._scope = controls.scope(caller.user_id)
        self._stores = controls.memory == "full"
        self._first_secret = transcript.read_under  # the user's, as first read. A forget replaces it
        self._notice: str | None = None
        self._is_stale = False  # whether the transcript must be read again before it is used
        self.shown: list[Candidate] = []

    def complete(self) -> Completion:
        def attempt() -> Completion:
            user, recalled = self._prepare()
            if self._service.model:
                completion = relay_to_model(self._service, user, self._request(recalled))
            else:
                completion = _extractive(recalled)
            self._finish(user, completion, StillInUse(recalled.version if recalled else None))
            return completion

        self._honour_requests_to_forget()
        return again_if_interrupted(attempt)

    def stream(self, send: Callable[[Chunk | None], bool]) -> None:
        """`send` gets each chunk, and None while there is none. It returns False once nobody listens any more.

        What has been sent cannot be asked for again, so from the first chunk on a forget raises Interrupted.
        """
        self._honour_requests_to_forget()
        with ExitStack() as provider:
            user, watch, chunks = again_if_interrupted(partial(self._open, provider))
            try:
                collected, failure = _pass_on(chunks, watch, send)
                provider.close()
                if not (failure and collected.is_empty):
                    completion = collected.completion
                    observability.count("TokensSpent", completion.usage["total_tokens"])
                    self._finish(user, completion, StillInUse(None))  # it has been sent, whatever the catalog
            except Interrupted:
                self._pass_over_afterwards()
                raise
        if failure:
            raise failure

    def _open(self, provider: ExitStack) -> tuple[User, ForgetWatch, Iterator[Chunk | None]]:
        provider.close()
        user, recalled = self._prepare()
        watch = ForgetWatch(self._service, user)
        if not self._service.model:
            return user, watch, as_chunks(_extractive(recalled).raw)
        chunks = provider.enter_context(stream_model(self._service, user, self._request(recalled)))
        if recalled and recalled.entries:  # nothing has been sent yet, so it can still be asked for again
            catalog = StillInUse(recalled.version)
            check_not_forgotten(self._service, user, catalog.read)
            catalog.check()
        else:
            watch.check()
        return user, watch, chunks

    def _honour_requests_to_forget(self) -> None:
        """A request to forget is dealt with first, so that the model is told the truth."""
        if self._stores and any(wishes_to_forget(said.text) for said in self._transcript.turn.said):
            user = self._get_or_create_user()
            self._first_secret = self._first_secret or user.secret
            self._is_stale = True
            self._notice = self._store(user, None, StillInUse(None)) or forget_notice(found=None)

    def _prepare(self) -> tuple[User, Recollection | None]:
        transcript = self._transcript
        if self._is_stale:
            transcript.read_again()
        self._is_stale = True  # for the next attempt, which only a forget or a new catalog brings about
        if self._scope.spaces and self._first_secret is None:  # the spaces' secrets are read with the user's row
            self._first_secret = self._get_or_create_user().secret
        recalled = None if self._controls.memory == "off" else self._recall()
        user = recalled.user if recalled else self._service.database.get(Owners(self._scope, utc_now()).user)
        if self._scope.spaces:  # what it has from them must be no older than those secrets
            transcript.read_again()
        if user is None and self._first_secret:
            raise Interrupted
        user = user or self._get_or_create_user()
        if transcript.read_under not in (None, user.secret):
            raise Interrupted
        self._first_secret = self._first_secret or user.secret
        self.shown = recalled.items if recalled else []
        return user, recalled

    def _recall(self) -> Recollection:
        spoken = spoken_in(self._transcript.messages)
        question = next((said.text for said in reversed(spoken) if said.role == "user"), "")
        options = RecallOptions(budget_tokens=self._controls.budget_tokens)
        in_prompt = frozenset(said.text for said in spoken)
        earlier = said_before([Said(said.role, said.text) for said in spoken])
        return recollect(
            self._service, self._scope, options, mask_secrets(question), already_said=in_prompt, earlier=earlier
        )

    def _request(self, recalled: Recollection | None) -> dict[str, Any]:
        messages = self._transcript.messages
        return self._options | {"messages": with_memory(messages, recalled, self._notice) if recalled else messages}

    def _finish(self, user: User, reply: Completion, catalog: StillInUse) -> None:
        if not self._stores:
            check_not_forgotten(self._service, user, catalog.read)
            catalog.check()
        elif user.secret == self._first_secret:
            self._store(user, reply, catalog)
        else:  # this turn was on its way when the user asked to forget, and may hold the very thing
            with resuming(self._service, user, catalog.read) as write:
                catalog.check()
                self._transcript.turn.pass_over(write)
                self._transcript.keep(write, reply, with_texts=False)
                write.commit()

    def _pass_over_afterwards(self) -> None:
        if self._stores:
            with suppress(NoSuchUser), changing(self._service, self._user_id) as write:
                if write.user.secret != self._first_secret:  # or the forget was in a space
                    self._transcript.turn.pass_over(write)
                    write.commit()

    def _store(self, user: User, reply: Completion | None, catalog: StillInUse) -> str | None:
        service, turn = self._service, self._transcript.turn
        if reply:
            written = "\n".join([reply.text, *(str(call.arguments) for call in reply.tool_calls)])
            turn.lent = lent_for(service, self._scope, written, self.shown)
        text = reply.text if reply else None
        with turn.storing(service, user, text, self.shown, catalog) as (write, stored, notice):
            if reply:
                self._transcript.keep(write, reply, with_texts=True)
        if stored.extract_now:
            with deadline.within(_SECONDS_TO_STORE):
                extract_now(service, user.user_id, turn.session_id, work_is_due=stored.work_is_due)
            check_not_forgotten(service, user)  # the reply has waited through a second model call
        return notice

    def _get_or_create_user(self) -> User:
        user = read_user(self._user_id)
        self._service.database.run(create_user(self._user_id), user)
        assert user.result
        return user.result


def _pass_on(
    chunks: Iterator[Chunk | None], watch: ForgetWatch, send: Callable[[Chunk | None], bool]
) -> tuple[Collected, Unavailable | None]:
    """Returns what was sent, and why the stream broke, if it did."""
    collected = Collected()
    try:
        for chunk in chunks:
            watch.check()
            if not send(chunk):
                break
            if chunk:
                collected.add(chunk)
    except Unavailable as failure:
        return collected, failure
    return collected, None


def _extractive(recalled: Recollection | None) -> Completion:
    if recalled is None:
        raise Invalid("X-Memory: off needs a model, and none is configured")
    choice = {"index": 0, "message": {"role": "assistant", "content": quote_back(recalled)}, "finish_reason": "stop"}
    head = {"id": f"chatcmpl-{new_id()}", "object": "chat.completion", "created": int(time.time()), "model": EXTRACTIVE}
    return as_completion(head | {"choices": [choice], "usage": NO_USAGE})
