"""Deep recall: a model reads what a first search found, and writes the searches that the answer needs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from fast_memory import deadline, observability
from fast_memory.adapters.chat_model import Prompt, ReplySchema, Said
from fast_memory.adapters.cipher import keyed_hash
from fast_memory.errors import CacheUnavailable, ModelUnavailable, RateLimited, UnusableReply
from fast_memory.knowledge import entries
from fast_memory.limits import clip
from fast_memory.llm.calls import ask_model, check_not_forgotten
from fast_memory.llm.instructions import instructions, paragraphs
from fast_memory.llm.json_replies import parse_json
from fast_memory.recall.recollect import Recollection, recollect
from fast_memory.records.requests import RecallOptions
from fast_memory.records.rows import LAST_POSITION, User
from fast_memory.records.scope import Scope
from fast_memory.replies import Usage
from fast_memory.service import Service
from fast_memory.store.users import create_user
from fast_memory.text.blocks import as_line, block
from fast_memory.text.excerpts import shorten

MOST_SEARCHES = 8
_FIRST_LOOK = {"budget_tokens": 1_500, "limit": None, "min_score": None, "explain": False}
_SEARCH_BYTES = 200
_QUESTION_BYTES = 2_000
_SHARE_OF_THE_TIME = 1 / 3  # the searches follow, and perhaps an answer
_SCHEMA = {
    "type": "object",
    "properties": {"searches": {"type": "array", "items": {"type": "string"}}},
    "required": ["searches"],
    "additionalProperties": False,
}


def recollect_with_effort(
    service: Service,
    scope: Scope,
    options: RecallOptions,
    text: str,
    *,
    before: int = LAST_POSITION,
    earlier: Sequence[entries.Said] = (),
) -> Recollection:
    """Without a model's searches it gives the fast result. Raises Interrupted if a forget lands during the call."""

    def search_for(searches: list[str]) -> Recollection:
        return recollect(service, scope, options, text, before=before, searches=searches, earlier=earlier)

    if options.effort == "fast" or not text.strip():
        return search_for([])

    def look_first() -> Recollection:
        return recollect(service, scope, options.model_copy(update=_FIRST_LOOK), text, before=before)

    first_look = look_first()
    if first_look.user is None and "shared" in first_look.marks and service.model:
        service.database.run(create_user(scope.user_id))  # a new member: their row counts the model call
        first_look = look_first()
    user = first_look.user
    if user is None:
        return search_for([])
    try:
        searches, usage = _searches(service, user, _prompt(first_look, text))
    except (ModelUnavailable, RateLimited) as error:
        observability.note_error(error)
        fast = search_for([])
        return replace(fast, degraded=[*fast.degraded, "model"])
    recalled = search_for(searches)
    check_not_forgotten(service, user)
    return replace(recalled, usage=usage)


def _prompt(first_look: Recollection, question: str) -> Prompt:
    rules = instructions(__file__, "deep").replace("{most}", str(MOST_SEARCHES))
    recent = "\n".join(as_line(f"{message.role}: {message.content}") for message in first_look.conversation.window)
    asked = as_line(f"Asked on {first_look.today}: {shorten(question, _QUESTION_BYTES)}")
    shown = paragraphs(first_look.context, recent and block("messages", recent), asked)
    return Prompt([Said("system", rules), Said("user", shown)], ReplySchema("searches", _SCHEMA, strict=True))


def _searches(service: Service, user: User, prompt: Prompt) -> tuple[list[str], Usage | None]:
    """They are cached, or a model that words them anew each time would keep the answer from being found again."""
    if service.model is None:
        raise ModelUnavailable("no model is configured")
    key, cache = keyed_hash(user, "searches", prompt, service.model.identity), service.cache
    try:
        if cache and (known := cache.get(user, key)):
            return known["searches"], None
    except CacheUnavailable as error:
        observability.note_error(error)
        cache = None
    with deadline.within(deadline.remaining() * _SHARE_OF_THE_TIME):
        completion = ask_model(service, user, prompt, caching=True)
    searches = _read(completion.text)
    check_not_forgotten(service, user)
    with suppress(CacheUnavailable):
        if cache:
            cache.put(user, key, {"searches": searches})
    return searches, completion.usage


def _read(reply: str) -> list[str]:
    try:
        written = parse_json(reply).get("searches")
    except ValueError:
        written = None
    if not isinstance(written, list):
        raise UnusableReply("the model's reply is not a list of searches")
    searches = (clip(search.strip(), _SEARCH_BYTES) for search in written if isinstance(search, str))
    return list(dict.fromkeys(filter(None, searches)))[:MOST_SEARCHES]
