"""From a recollection and a question to the model's reply, which is asked for only if its snapshot is new."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, cast

from fast_memory import observability
from fast_memory.adapters.chat_model import Completion, Prompt, ReplySchema, Said, Tool, ToolRound
from fast_memory.adapters.cipher import keyed_hash
from fast_memory.answer.cache import AnswerCache
from fast_memory.catalog.versions import StillInUse
from fast_memory.errors import UnusableReply
from fast_memory.guards.secrets import mask_secrets
from fast_memory.limits import count_tokens
from fast_memory.llm.calls import admit, ask_model, check_not_forgotten
from fast_memory.llm.instructions import paragraphs
from fast_memory.llm.json_replies import parse_json
from fast_memory.recall.candidates import Candidate, MemoryCandidate, shared_in
from fast_memory.recall.framing import listed, memory_rules
from fast_memory.recall.recollect import Recollection
from fast_memory.records.rows import User
from fast_memory.records.times import utc_now
from fast_memory.replies import Answered, ToolUse, Usage
from fast_memory.service import Service
from fast_memory.text.blocks import as_data, block

EXTRACTIVE = "extractive"
NO_USAGE: Usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_MOST_TOOL_ROUNDS = 4


@dataclass(frozen=True)
class Task:
    question: str
    extra_context: object = None
    dated: bool = True
    result_schema: dict[str, Any] | None = None
    rules: str | None = None
    tools: Sequence[Tool] = ()
    run_tool: Callable[[str, Any], ToolUse] | None = None


class Generated(TypedDict):
    answer: str
    generated_at: str
    model: str
    usage: Usage
    truncated: bool
    tool_calls: list[ToolUse]


def generate(service: Service, user: User, recalled: Recollection, task: Task, cache: AnswerCache) -> Answered:
    """Raises Interrupted if a forget has landed, or the catalog has been replaced, since the recollection was read."""
    prompt = _prompt(service, recalled, task)
    snapshot = keyed_hash(user, "snapshot", prompt, service.model.identity if service.model else quote_back(recalled))
    catalog = StillInUse(recalled.version)

    def ask() -> tuple[Generated, bool]:
        if service.model:
            generated = _converse(service, user, prompt, task)
        else:
            admit(service, user, calls=0, caching=True)
            generated = _generated(quote_back(recalled), EXTRACTIVE)
        check_not_forgotten(service, user, catalog.read)
        return generated, not (generated["truncated"] or generated["tool_calls"])

    generated, cached = cache.once(user, snapshot, ask)
    if cached:  # it may have waited for another caller's result
        check_not_forgotten(service, user, catalog.read)
    # After the reply is cached: if the new catalog gives the same prompt, the next attempt finds it there.
    catalog.check()
    reply: Answered = {
        **generated,  # type: ignore[typeddict-item]
        "cached": cached,
        "snapshot_hash": snapshot,
        "memory_ids": [fact.row["id"] for fact in recalled.facts],
        "message_ids": [message.row["id"] for message in recalled.messages],
        "knowledge_keys": [entry["key"] for entry in recalled.entries],
        "close_knowledge_keys": [entry["key"] for entry in recalled.entries if "close" in entry],
        "unknown_knowledge_keys": recalled.unknown_keys,
        "context_tokens": count_tokens(recalled.context),
        "pinned_overflow": recalled.pinned_overflow,
        "degraded": recalled.degraded,
    }
    if task.result_schema and service.model and not generated["truncated"]:
        reply["data"] = parse_json(generated["answer"])
    return reply


def accounted(reply: Answered, cache: AnswerCache, on_searches: Usage | None = None) -> Answered:
    """`usage` is what this request spent: on a hit nothing, unless a model wrote its searches."""
    observability.count("CacheHit" if reply["cached"] else "CacheMiss")
    observability.note(memory_ids=reply["memory_ids"][:100])
    if reply["cached"]:
        observability.count("TokensSaved", reply["usage"]["total_tokens"])
    spent = Counter(cast(dict[str, int], NO_USAGE if reply["cached"] else reply["usage"]))
    spent.update(cast(dict[str, int], on_searches or {}))
    return reply | {"usage": cast(Usage, dict(spent)), "degraded": reply["degraded"] + cache.degraded}


def quote_back(recalled: Recollection) -> str:
    """The answer when no model is configured."""
    matching = [
        item for item in recalled.items if item.relevant or item.supports or item.unextracted or item.comes_first
    ]
    items = matching if any(item.relevant for item in matching) else recalled.items
    lines = [f"- {_quoted(item)}" for item in items]
    from_memory = "\n".join(["From memory:", *lines]) if lines else None
    from_catalog = listed(recalled.entries, "From the catalog:", "Close matches in the catalog:", "- ")
    return paragraphs(from_memory, *from_catalog) or "Nothing that is stored bears on this."


def _quoted(item: Candidate) -> str:
    if not isinstance(item, MemoryCandidate):
        return f"{item.day}, {item.head}{item.text}"
    return f"{shared_in(item.origin.space_id)} {item.text}" if item.origin else item.text


def _prompt(service: Service, recalled: Recollection, task: Task) -> Prompt:
    """With the model's identity, it is everything that the answer depends on. Their hash is the snapshot."""
    rules = memory_rules(recalled.entries, recalled.today if task.dated else None, recalled.marks)
    messages = [Said("system", paragraphs(service.profile.persona, task.rules, rules))]
    messages += [Said(message.role, as_data(message.content)) for message in recalled.conversation.window]
    summary = recalled.conversation.summary and block("summary", recalled.conversation.summary)
    question = paragraphs(summary, recalled.context, _live_data(task.extra_context), as_data(task.question))
    schema = ReplySchema("briefing", task.result_schema) if task.result_schema else None
    return Prompt([*messages, Said("user", question)], schema, task.tools)


def _live_data(extra_context: object) -> str | None:
    if not extra_context:
        return None
    if not isinstance(extra_context, str):
        extra_context = json.dumps(extra_context, ensure_ascii=False, sort_keys=True)
    return block("live_data", mask_secrets(extra_context))


def _converse(service: Service, user: User, prompt: Prompt, task: Task) -> Generated:
    usage, uses = Counter[str](), []
    rounds: list[ToolRound] = []
    for rounds_left in reversed(range(_MOST_TOOL_ROUNDS)):
        so_far = prompt._replace(tool_rounds=tuple(rounds), must_answer=not rounds_left)
        completion = ask_model(service, user, so_far, caching=True)
        usage.update(cast(dict[str, int], completion.usage))
        if not (task.run_tool and completion.tool_calls and rounds_left) or completion.cut_off:
            break
        used = [task.run_tool(call.name, call.arguments) for call in completion.tool_calls]
        rounds.append(ToolRound(completion, [use["result"] for use in used]))
        uses += used
    _check_usable(completion, task)
    generated = _generated(completion.text, service.settings.model)
    generated.update({"usage": cast(Usage, dict(usage)), "truncated": completion.cut_off, "tool_calls": uses})
    return generated


def _check_usable(completion: Completion, task: Task) -> None:
    if not completion.text.strip():
        cause = "the model ran out of output tokens" if completion.cut_off else "the model's reply is empty"
        raise UnusableReply(cause)
    if task.result_schema and not completion.cut_off:
        try:
            missing = set(task.result_schema.get("required", ())) - parse_json(completion.text).keys()
        except ValueError:
            raise UnusableReply("the model's reply is not the JSON that the briefing asks for") from None
        if missing:
            raise UnusableReply("the model's reply lacks a field that the briefing requires")


def _generated(answer: str, model: str) -> Generated:
    return {
        "answer": answer,
        "generated_at": utc_now().isoformat(),
        "model": model,
        "usage": NO_USAGE,
        "truncated": False,
        "tool_calls": [],
    }
