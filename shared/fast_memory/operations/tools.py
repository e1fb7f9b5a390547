"""The memory tools that a model may call. They act with the user's rights, whoever runs the loop.

A save must quote the user, and passes the same checks as an extraction. A delete takes two turns: the model can only
confirm what an earlier turn previewed.
"""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError
from pydantic_core import to_json

from fast_memory.domain.admission import screen_message
from fast_memory.domain.caller import Caller
from fast_memory.domain.context import Candidate, as_line
from fast_memory.domain.extraction import check_fact, parse_json
from fast_memory.domain.fields import Input, Name, Names, Words, describe_problems
from fast_memory.domain.records import ForgetPreview, Memory, Message, Progress, User, now, zone_of
from fast_memory.domain.requests import ForgetRequest, RecallOptions, ToolRequest
from fast_memory.domain.resolution import Decision, Observation
from fast_memory.domain.secrets import mask_secrets
from fast_memory.errors import Conflict, Forbidden, Interrupted, Invalid, NotFound, TooLarge
from fast_memory.operations.edit import revise
from fast_memory.operations.forget import forget
from fast_memory.operations.recall import gather
from fast_memory.operations.slots import store_observations
from fast_memory.operations.transcript import progress_of
from fast_memory.operations.writer import changing, create_user
from fast_memory.replies import ToolUse
from fast_memory.service import Service
from fast_memory.sql import Statement, sql

_LIST_TOKENS = 1_000
_MOST_PREVIEWED = 10


class _Arguments(Input):
    model_config = ConfigDict(extra="ignore")

    id: Name | None = None
    ids: Names | None = None
    query: Words | None = None
    confirm: bool | None = None


@dataclass
class Turn:
    id: str
    options: RecallOptions  # the request's filters bind the tools too
    message: Message | None = None  # what the user said; a saved fact must quote it
    secret: str | None = None
    previewed: ForgetPreview | None = None
    preview: list[Memory] = field(default_factory=list)
    forgot: list[ToolUse] = field(default_factory=list)

    @property
    def agent_id(self) -> str | None:
        return self.options.agent_id

    def with_preview(self, answer: str) -> str:
        """The user must see what a yes would delete, whatever the model chose to tell them."""
        unseen = [f"- {as_line(memory.content)}" for memory in self.preview if memory.content not in answer]
        return "\n".join([answer, "", *unseen]) if unseen else answer

    def save_preview(self, user_id: str, session_id: str) -> Statement:
        preview = to_json(ForgetPreview(turn_id=self.id, ids=[m.id for m in self.preview])) if self.preview else None
        return sql("conversations.save_preview", user_id=user_id, session_id=session_id, preview=preview)


@cache
def tool_schemas() -> list[dict[str, Any]]:
    functions = json.loads((Path(__file__).parents[1] / "prompts" / "tools.json").read_text(encoding="utf-8"))
    return [{"type": "function", "function": function} for function in functions]


def call_tool(service: Service, user_id: str, request: ToolRequest) -> ToolUse:
    """For a caller's own agent loop."""
    _, row, progress = service.database.run(
        create_user(user_id), sql("users.get", user_id=user_id), progress_of(user_id, request.session_id)
    )
    turn = Turn(request.turn_id, RecallOptions(agent_id=request.agent_id))
    turn.secret = User.model_validate_json(row[0]).secret
    turn.previewed = Progress.model_validate_json(progress[0]).forget_preview
    if request.user_message is not None:
        turn.message = screen_message(_unstored(request.user_message, turn), service.profile, now())[0]
    use = run_tool(service, user_id, turn, request.name, request.arguments)
    if request.name == "forget_memory" and "error" not in use["result"]:
        with changing(service, user_id) as (writer, _):
            writer.then(turn.save_preview(user_id, request.session_id))
            writer.commit()
    return use


def run_tool(service: Service, user_id: str, turn: Turn, name: str, arguments: str | dict[str, Any]) -> ToolUse:
    """A call that is refused gives an error for the model to read, and changes nothing."""
    tools = {"save_memory": _save, "update_memory": _update, "list_memories": _list, "forget_memory": _forget}
    try:
        if name not in tools:
            raise NotFound(f"there is no such tool; use one of {', '.join(tools)}")
        given = parse_json(arguments or "{}") if isinstance(arguments, str) else arguments
        return {"name": name, "result": tools[name](service, user_id, turn, given)}
    except Interrupted:
        raise
    except ValidationError as error:
        return {"name": name, "result": {"error": describe_problems(error)}}
    except ValueError:
        return {"name": name, "result": {"error": "the arguments are not a JSON object"}}
    except (Conflict, Forbidden, Invalid, NotFound, TooLarge) as error:
        return {"name": name, "result": {"error": str(error)}}


def _unstored(text: str, turn: Turn) -> Message:
    """What the user said in a caller's own loop. It belongs to no conversation."""
    return Message(session_id="", role="user", content=text, agent_id=turn.agent_id, created_at=now())


def _checked(service: Service, user: User, turn: Turn, given: dict[str, Any]) -> Observation:
    fact = {"quote": given.get("content")} | {k: v for k, v in given.items() if v is not None} | {"ended": False}
    # Without the user's message there is nothing to hold the quote against, and the caller vouches for it.
    said = turn.message or _unstored(str(fact["quote"]), turn)
    checked = check_fact(fact, [said], service.profile, zone_of(user), now())
    if isinstance(checked, Decision):
        raise Invalid(f"not saved: {checked.reason}")
    stored = [source for source in checked.memory.sources if source.session_id]
    return Observation(checked.memory.but(sources=stored), checked.adjusts, temporary=checked.temporary)


def _outcome(decision: Decision) -> dict[str, Any]:
    if decision.memory is None:
        raise Invalid(f"not saved: {decision.reason}")
    return {"outcome": decision.outcome, "id": decision.memory.id, "reason": decision.reason}


def _save(service: Service, user_id: str, turn: Turn, given: dict[str, Any]) -> dict[str, Any]:
    with changing(service, user_id, secret=turn.secret) as (writer, _):
        result = _outcome(store_observations(writer, [_checked(service, writer.user, turn, given)])[0])
        writer.commit()
    return result


def _update(service: Service, user_id: str, turn: Turn, given: dict[str, Any]) -> dict[str, Any]:
    target = _named(service, user_id, turn, _Arguments.model_validate(given).id or "")
    read_versions = sql("memories.versions", user_id=user_id, ids=[target.id])
    with changing(service, user_id, read_versions, secret=turn.secret) as (writer, (rows,)):
        versions = writer.load(rows)
        current = next((memory for memory in versions if memory.id == target.id and memory.status == "active"), None)
        if current is None:
            raise NotFound("id: there is no such memory")
        observation = _checked(service, writer.user, turn, given | {"key": current.key, "subject": current.subject})
        new = observation.memory
        if new.status == "flagged" or observation.temporary or new.agent_id != current.agent_id:
            decision = store_observations(writer, [observation])[0]
        else:
            changes = {name: getattr(new, name) for name in ("content", "value", "source", "quote", "sources")}
            decision = revise(writer, current, versions, changes | {"sensitive": current.sensitive or new.sensitive})
        writer.commit()
    return _outcome(decision)


def _search(service: Service, user_id: str, turn: Turn, query: str) -> list[Candidate]:
    options = turn.options.model_copy(update={"budget_tokens": _LIST_TOKENS, "limit": None, "session_id": None})
    return gather(service, user_id, options, mask_secrets(query), episodes=False).items


def _list(service: Service, user_id: str, turn: Turn, given: dict[str, Any]) -> dict[str, Any]:
    items = _search(service, user_id, turn, _Arguments.model_validate(given).query or "")
    return {
        "memories": [
            {"id": item.label, "key": item.row["key"], "date": item.day, "content": item.text} for item in items
        ]
    }


def _forget(service: Service, user_id: str, turn: Turn, given: dict[str, Any]) -> dict[str, Any]:
    arguments = _Arguments.model_validate(given)
    ids = [_named(service, user_id, turn, label).id for label in arguments.ids or filter(None, [arguments.id])]
    if arguments.confirm:
        previewed = turn.previewed
        if previewed is None or previewed.turn_id == turn.id or not set(ids) <= set(previewed.ids):
            raise Conflict("nothing was deleted: preview it without confirm, show the user, and wait for their reply")
        request = ForgetRequest(ids=ids or previewed.ids)
        result = {"forgotten": forget(service, Caller(user_id, is_owner=False), request)["forgotten"]}
        turn.forgot.append({"name": "forget_memory", "result": result})
        turn.preview = []
        return result
    if arguments.query and not ids:
        items = _search(service, user_id, turn, arguments.query)
        ids = [item.row["id"] for item in items if item.relevant and item.row["source"] != "system"][:_MOST_PREVIEWED]
    elif not ids:
        raise Invalid("give query or ids")
    turn.preview = service.database.run(sql("memories.by_ids", user_id=user_id, ids=ids))[0].all(Memory)
    return {
        "preview": [{"id": memory.id, "content": as_line(memory.content)} for memory in turn.preview],
        "next": "Nothing is deleted yet. Ask the user." if ids else "Nothing matches.",
    }


def _named(service: Service, user_id: str, turn: Turn, label: str) -> Memory:
    (rows,) = service.database.run(sql("memories.by_label", user_id=user_id, label=label.removeprefix("#")))
    found = [m for m in rows.all(Memory) if m.agent_id in (None, turn.agent_id) and not m.has_expired(now())]
    if len(found) != 1 or len(label) < 4:
        raise NotFound("id: there is no such memory; list_memories gives the ids")
    if found[0].source == "system":
        raise Forbidden("a system memory cannot be changed")
    return found[0]
