"""Answers a question or a briefing. The model is called only when something that it would be shown has changed.

The first look-up is by the user's revision, and costs one small query and one cache read. The second, in
`generation`, is by the snapshot itself, and catches the writes that moved the revision but not the chosen slice.
"""

from typing import get_args

from fast_memory.adapters.cipher import keyed_hash
from fast_memory.answer.cache import AnswerCache
from fast_memory.answer.conversation import answer_in_conversation
from fast_memory.answer.generation import Task, accounted, generate
from fast_memory.errors import Interrupted, Invalid, NotFound
from fast_memory.guards.secrets import mask_secrets
from fast_memory.knowledge.profile import Briefing, Profile
from fast_memory.llm.calls import again_if_interrupted
from fast_memory.recall.briefing import recollect_briefing
from fast_memory.recall.deep import recollect_with_effort
from fast_memory.recall.framing import Mark, memory_rules
from fast_memory.recall.owners import Owners
from fast_memory.recall.recollect import today
from fast_memory.records.caller import Caller
from fast_memory.records.requests import AnswerRequest
from fast_memory.records.rows import User
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.replies import Answered
from fast_memory.service import Service
from fast_memory.store.users import create_user


def answer(service: Service, caller: Caller, request: AnswerRequest, idempotency_key: str | None) -> Answered:
    if request.session_id:
        return answer_in_conversation(service, caller, request, idempotency_key)
    user_id, cache = caller.user_id, AnswerCache(service.cache)
    scope = Scope.of_request(user_id, request)
    briefing = _briefing(service.profile, request.briefing) if request.question is None else None
    if briefing:
        task = Task(briefing.task, request.extra_context, briefing.daily, briefing.result_schema)
    else:
        task = Task(mask_secrets(request.question or ""), request.extra_context)

    def revision_key(user: User, day: str) -> str:
        asked = request.model_dump(exclude={"user_id", "at", "explain"})
        state = (user.revision, user.next_expiry, user.timezone, day if task.dated else None, _catalog_of(user))
        shared = [(space.user_id, space.revision, space.next_expiry) for space in user.spaces]
        return keyed_hash(user, "revision", state, shared, asked, _configuration(service))

    user = service.database.get(Owners(scope, utc_now()).user)
    if user is None:  # the cache and the limit on model calls need the row; it holds nothing about them
        service.database.run(create_user(user_id))
    elif hit := cache.get(user, revision_key(user, today(user, request, utc_now()))):
        return accounted(hit | {"cached": True}, cache)

    def attempt() -> Answered:
        if briefing:
            recalled = recollect_briefing(service, scope, request, briefing)
        else:
            recalled = recollect_with_effort(service, scope, request, task.question)
        if recalled.user is None:
            raise Interrupted
        reply = generate(service, recalled.user, recalled, task, cache)
        if not (reply["degraded"] or reply["truncated"] or recalled.lacks_vectors):
            cache.put(recalled.user, revision_key(recalled.user, recalled.today), reply)
        return accounted(reply, cache, recalled.usage)

    return again_if_interrupted(attempt)


def _briefing(profile: Profile, name: str | None) -> Briefing:
    if name is None and not profile.briefings:
        raise Invalid("question: Field required, since the profile has no briefing")
    if name is not None and name not in profile.briefings:
        raise NotFound(f"briefing: the profile has only these: {', '.join(profile.briefings) or 'none'}")
    return profile.briefings[name or next(iter(profile.briefings))]


def _catalog_of(user: User) -> object:
    return user.catalog and (user.catalog.version, user.catalog.embedded)


def _configuration(service: Service) -> object:
    model = service.model.identity if service.model else None
    return memory_rules([], None, get_args(Mark)), service.knowledge.digest, model, service.embedding_model
