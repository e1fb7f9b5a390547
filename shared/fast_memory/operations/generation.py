"""From a recollection and a question to the model's reply, which is asked for only if its snapshot is new."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, cast

from fast_memory import observability, prompts
from fast_memory.adapters.cache import keyed_hash
from fast_memory.adapters.model import Completion
from fast_memory.domain.context import as_data, block
from fast_memory.domain.entries import describe
from fast_memory.domain.extraction import parse_json
from fast_memory.domain.fields import count_tokens
from fast_memory.domain.records import User, now
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import UnusableReply
from fast_memory.operations import model_calls
from fast_memory.operations.answer_cache import AnswerCache
from fast_memory.operations.recall import Recollection
from fast_memory.replies import Answered, ToolUse, Usage
from fast_memory.service import Service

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
    tools: list[dict[str, Any]] | None = None
    run_tool: Callable[[str, Any], ToolUse] | None = None


class Generated(TypedDict):
    answer: str
    generated_at: str
    model: str
    usage: Usage
    truncated: bool
    tool_calls: list[ToolUse]


def generate(service: Service, user: User, recalled: Recollection, task: Task, cache: AnswerCache) -> Answered:
    """Raises Interrupted if a forget has landed since the recollection was read."""
    request = _request(service, recalled, task)
    snapshot = keyed_hash(user, "snapshot", request, service.settings.model_url)

    def ask() -> tuple[Generated, bool]:
        if service.model:
            generated = _converse(service, user, request, task)
        else:
            model_calls.admit(service, user, calls=0, caching=True)
            generated = _generated(quote_back(recalled), EXTRACTIVE)
        model_calls.check_not_forgotten(service, user)
        return generated, not (generated["truncated"] or generated["tool_calls"])

    generated, cached = cache.once(user, snapshot, ask)
    if cached:  # it may have waited for another caller's result
        model_calls.check_not_forgotten(service, user)
    reply: Answered = {
        **generated,  # type: ignore[typeddict-item]
        "cached": cached,
        "snapshot_hash": snapshot,
        "memory_ids": recalled.ids(of_memories=True),
        "message_ids": recalled.ids(of_memories=False),
        "knowledge_keys": [entry["key"] for entry in recalled.entries],
        "unknown_knowledge_keys": recalled.unknown_keys,
        "context_tokens": count_tokens(recalled.context),
        "pinned_overflow": recalled.pinned_overflow,
        "degraded": recalled.degraded,
    }
    if task.result_schema and service.model and not generated["truncated"]:
        reply["data"] = parse_json(generated["answer"])
    return reply


def accounted(reply: Answered, cache: AnswerCache) -> Answered:
    """`usage` is what this request spent, which on a hit is nothing."""
    observability.count("CacheHit" if reply["cached"] else "CacheMiss")
    observability.note(memory_ids=reply["memory_ids"][:100])
    if reply["cached"]:
        observability.count("TokensSaved", reply["usage"]["total_tokens"])
    return reply | {
        "usage": NO_USAGE if reply["cached"] else reply["usage"],
        "degraded": reply["degraded"] + cache.degraded,
    }


def quote_back(recalled: Recollection) -> str:
    """The answer when no model is configured."""
    matching = [
        item for item in recalled.items if item.relevant or item.supports or item.undistilled or item.comes_first
    ]
    items = matching if any(item.relevant for item in matching) else recalled.items
    lines = [f"- {item.text}" if item.is_memory else f"- {item.day}, {item.head}{item.text}" for item in items]
    entries = [f"- {describe(entry)}" for entry in recalled.entries]
    sections = {"From memory:": lines, "From the catalog:": entries}
    found = ("\n".join([title, *lines]) for title, lines in sections.items() if lines)
    return prompts.paragraphs(*found) or "Nothing that is stored bears on this."


def _request(service: Service, recalled: Recollection, task: Task) -> dict[str, Any]:
    """Everything that the answer depends on. Its hash is the snapshot."""
    rules = prompts.memory_rules(recalled.entries, recalled.today if task.dated else None)
    summary, extra, moment = recalled.conversation.summary, task.extra_context, now()
    live = extra if isinstance(extra, str) else json.dumps(extra, ensure_ascii=False, sort_keys=True)
    known = [recalled.context, block("live_data", mask_secrets(live)) if extra else None, as_data(task.question)]
    chat: prompts.Chat = [{"role": "system", "content": prompts.paragraphs(service.profile.persona, task.rules, rules)}]
    for message in recalled.conversation.window:
        mark = "(outdated) " if message.role == "user" and message.outdated_at and message.outdated_at <= moment else ""
        chat.append({"role": message.role, "content": mark + as_data(message.content)})
    chat.append({"role": "user", "content": prompts.paragraphs(summary and block("summary", summary), *known)})
    if service.model is None:
        return {"messages": chat, "answer": quote_back(recalled)}
    options: dict[str, Any] = {"tools": task.tools} if task.tools else {}
    if task.result_schema:
        options["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "briefing", "schema": task.result_schema},
        }
    return service.model.request(chat, **options)


def _converse(service: Service, user: User, request: dict[str, Any], task: Task) -> Generated:
    usage, uses, chat = Counter[str](), [], list(request["messages"])
    for rounds_left in reversed(range(_MOST_TOOL_ROUNDS)):
        last_word = {} if rounds_left else {"tool_choice": "none"}
        completion = model_calls.complete(service, user, request | {"messages": chat} | last_word, caching=True)
        usage.update(cast(dict[str, int], completion.usage))
        if not (task.run_tool and completion.tool_calls and rounds_left) or completion.cut_off:
            break
        calls = completion.raw["choices"][0]["message"]["tool_calls"]
        chat.append({"role": "assistant", "content": completion.text or None, "tool_calls": calls})
        for call in completion.tool_calls:
            uses.append(task.run_tool(*((call.function.name, call.function.arguments) if call.function else ("", {}))))
            chat.append(
                {"role": "tool", "tool_call_id": call.id, "content": json.dumps(uses[-1]["result"], ensure_ascii=False)}
            )
    _check_usable(completion, task)
    generated = _generated(completion.text, request["model"])
    generated.update({"usage": cast(Usage, dict(usage)), "truncated": completion.cut_off, "tool_calls": uses})
    return generated


def _check_usable(completion: Completion, task: Task) -> None:
    if not completion.text.strip():
        raise UnusableReply(
            "the model ran out of output tokens" if completion.cut_off else "the model's reply is empty"
        )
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
        "generated_at": now().isoformat(),
        "model": model,
        "usage": NO_USAGE,
        "truncated": False,
        "tool_calls": [],
    }
