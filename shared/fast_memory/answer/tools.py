"""The memory tools that a model may call. They act with the user's rights, whoever runs the loop.

A save must quote the user, and passes the same checks as an extraction. A delete takes two turns: the model can only
confirm what an earlier turn previewed.
"""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError
from pydantic_core import to_json

from fast_memory.adapters.chat_model import Tool
from fast_memory.adapters.statements import SqlFile, Statement
from fast_memory.conversations.schedule import read_progress
from fast_memory.conversations.screening import screen_message
from fast_memory.errors import Conflict, Forbidden, Interrupted, Invalid, NoSuchUser, NotFound, TooLarge
from fast_memory.facts.edit import revise
from fast_memory.facts.resolution import Decision, Observation
from fast_memory.facts.slots import NewFacts, store_facts
from fast_memory.forget.forget import forget
from fast_memory.guards.secrets import mask_secrets
from fast_memory.llm.json_replies import parse_json
from fast_memory.mentions.searching import ties_near_sources
from fast_memory.mentions.view import shown_messages
from fast_memory.recall.candidates import MemoryCandidate
from fast_memory.recall.recollect import recollect
from fast_memory.records.caller import Caller
from fast_memory.records.fields import Input, Name, Names, Words, describe_problems
from fast_memory.records.requests import ForgetRequest, RecallOptions, ToolRequest
from fast_memory.records.rows import ForgetPreview, Memory, Message, User
from fast_memory.records.scope import Scope
from fast_memory.records.times import utc_now
from fast_memory.reflect.proposals import Checker
from fast_memory.replies import ToolUse
from fast_memory.service import Service
from fast_memory.store.memories import read_memories, read_versions
from fast_memory.store.users import create_user, read_user
from fast_memory.store.write import changing, resuming
from fast_memory.text.blocks import as_line

_sql = SqlFile(__file__)
_LIST_TOKENS = 1_000
_MOST_PREVIEWED = 10
_SHORTEST_LABEL = 4


class _Arguments(Input):
    model_config = ConfigDict(extra="ignore")

    id: Name | None = None
    ids: Names | None = None
    query: Words | None = None
    confirm: bool | None = None


@cache
def memory_tools() -> list[Tool]:
    return [Tool(**tool) for tool in json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))]


def call_tool(service: Service, user_id: str, request: ToolRequest) -> ToolUse:
    """For a caller's own agent loop."""
    user, progress = read_user(user_id), read_progress(user_id, request.session_id)
    service.database.run(create_user(user_id), user, progress)
    assert user.result
    said = None
    if request.user_message is not None:
        said, held = screen_message(_unstored(request.user_message, request.agent_id), service.profile, utc_now())
        said = said.but(ties=[tie.but(withheld=True) for _, tie in ties_near_sources(held, [said])])
    tools = Toolbox(service, Scope(user_id, request.agent_id), RecallOptions(), request.turn_id)
    tools.begin(user.result, said, progress.result.forget_preview)
    use = tools.run(request.name, request.arguments)
    if request.name == "forget_memory" and "error" not in use["result"]:
        with suppress(NoSuchUser), changing(service, user_id) as write:
            write.add(tools.save_preview(request.session_id))
            write.commit()
    return use


class Toolbox:
    """The tools for one turn. The request's scope binds them too, and they leave its spaces alone."""

    def __init__(self, service: Service, scope: Scope, options: RecallOptions, turn_id: str) -> None:
        self._service, self._scope, self._turn_id = service, replace(scope.facts_only(), spaces=()), turn_id
        self._options = options.model_copy(
            update={"budget_tokens": _LIST_TOKENS, "limit": None, "session_id": None, "as_of": None}
        )
        self.listed: list[MemoryCandidate] = []
        self.preview: list[Memory] = []
        self.forgot: list[ToolUse] = []

    def begin(self, user: User, said: Message | None, previewed: ForgetPreview | None) -> None:
        """Before each attempt at a reply. A saved fact must quote `said`."""
        self._user, self._said, self.previewed = user, said, previewed

    def run(self, name: str, arguments: str | dict[str, Any]) -> ToolUse:
        """A call that is refused gives an error for the model to read, and changes nothing."""
        tools = {
            "save_memory": self._save,
            "update_memory": self._update,
            "list_memories": self._list,
            "forget_memory": self._forget,
        }
        try:
            if name not in tools:
                raise NotFound(f"there is no such tool; use one of {', '.join(tools)}")
            given = parse_json(arguments or "{}") if isinstance(arguments, str) else arguments
            return {"name": name, "result": tools[name](given)}
        except Interrupted:
            raise
        except ValidationError as error:
            return {"name": name, "result": {"error": describe_problems(error)}}
        except ValueError:
            return {"name": name, "result": {"error": "the arguments are not a JSON object"}}
        except (Conflict, Forbidden, Invalid, NotFound, TooLarge) as error:
            return {"name": name, "result": {"error": str(error)}}

    def with_preview(self, answer: str) -> str:
        """The user must see what a yes would delete, whatever the model chose to tell them."""
        unseen = [f"- {as_line(memory.content)}" for memory in self.preview if memory.content not in answer]
        return "\n".join([answer, "", *unseen]) if unseen else answer

    def save_preview(self, session_id: str) -> Statement:
        ids = [memory.id for memory in self.preview]
        preview = to_json(ForgetPreview(turn_id=self._turn_id, ids=ids)) if ids else None
        return _sql("save_preview", user_id=self._scope.user_id, session_id=session_id, preview=preview)

    def _save(self, given: dict[str, Any]) -> dict[str, Any]:
        facts = NewFacts(self._scope.user_id, [self._checked(given)])
        with resuming(self._service, self._user, *facts.reads) as write:
            (decision,) = facts.store(write)
            result = _outcome(decision)
            write.commit()
        return result

    def _update(self, given: dict[str, Any]) -> dict[str, Any]:
        target = self._named(_Arguments.model_validate(given).id or "")
        stored = read_versions(self._scope.user_id, [target.id])
        with resuming(self._service, self._user, stored) as write:
            versions = write.memories.track(stored.result)
            current = next((m for m in versions if m.id == target.id and m.status == "active"), None)
            if current is None:
                raise NotFound("id: there is no such memory")
            observation = self._checked(given | {"key": current.key, "subject": current.subject})
            new = observation.memory
            if new.status == "flagged" or observation.temporary or new.agent_id != current.agent_id:
                (decision,) = store_facts(write, [observation])
            else:
                changes = {name: getattr(new, name) for name in ("content", "value", "source", "quote", "sources")}
                decision = revise(write, current, versions, changes | {"sensitive": current.sensitive or new.sensitive})
            write.commit()
        return _outcome(decision)

    def _list(self, given: dict[str, Any]) -> dict[str, Any]:
        facts = self._search(_Arguments.model_validate(given).query or "")
        self.listed += facts
        return {"memories": [{"id": f.label, "key": f.row["key"], "date": f.day, "content": f.text} for f in facts]}

    def _forget(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = _Arguments.model_validate(given)
        ids = [self._named(label).id for label in arguments.ids or filter(None, [arguments.id])]
        if arguments.confirm:
            return self._confirm(ids)
        if arguments.query and not ids:
            found = (fact.row for fact in self._search(arguments.query, matches_only=True) if fact.relevant)
            ids = [row["id"] for row in found if row["source"] != "system"][:_MOST_PREVIEWED]
        elif not ids:
            raise Invalid("give query or ids")
        self.preview = self._service.database.get(read_memories(self._scope, ids))
        return {
            "preview": [{"id": memory.id, "content": as_line(memory.content)} for memory in self.preview],
            "next": "Nothing is deleted yet. Ask the user." if ids else "Nothing matches.",
        }

    def _confirm(self, ids: list[str]) -> dict[str, Any]:
        previewed = self.previewed
        if previewed is None or previewed.turn_id == self._turn_id or not set(ids) <= set(previewed.ids):
            raise Conflict("nothing was deleted: preview it without confirm, show the user, and wait for their reply")
        asked_in = [(self._said.session_id, turn) for turn in (previewed.turn_id, self._turn_id)] if self._said else []
        caller = Caller(self._scope.user_id, "user")
        reply = forget(self._service, caller, ForgetRequest(ids=ids or previewed.ids), asked_in)
        result = {name: value for name, value in reply.items() if name in ("forgotten", "degraded") and value}
        self.forgot.append({"name": "forget_memory", "result": result})
        self.preview = []
        return result

    def _search(self, query: str, *, matches_only: bool = False) -> list[MemoryCandidate]:
        text = mask_secrets(query)
        return recollect(
            self._service,
            self._scope,
            self._options,
            text,
            history=False,
            matches_only=matches_only,
            with_catalog=False,
        ).facts

    def _named(self, label: str) -> Memory:
        by_label = _sql("by_label", **self._scope.parameters, label=label.removeprefix("#"), now=utc_now())
        found = self._service.database.get(by_label.all(Memory))
        if len(found) != 1 or len(label) < _SHORTEST_LABEL:
            raise NotFound("id: there is no such memory; list_memories gives the ids")
        if found[0].source == "system":
            raise Forbidden("a system memory cannot be changed")
        return found[0]

    def _checked(self, given: dict[str, Any]) -> Observation:
        named = {name: value for name, value in given.items() if value is not None}
        fact = {"quote": given.get("content")} | named | {"ended": False, "change": None}
        # Without the user's message there is nothing to hold the quote against, and the caller vouches for it.
        said = self._said or _unstored(str(fact["quote"]), self._scope.agent_id)
        # A fact from a flagged sentence is flagged too.
        for messages in (shown_messages([said], utc_now(), outdated="keep"), [said.but(flagged=True)]):
            checked = Checker(messages, self._service.profile, self._user, utc_now()).check(fact)
            if isinstance(checked, Observation):
                break
        if isinstance(checked, Decision):
            raise Invalid(f"not saved: {checked.reason}")
        stored = [source for source in checked.memory.sources if source.session_id]
        return Observation(checked.memory.but(sources=stored), checked.adjusts, temporary=checked.temporary)


def _unstored(text: str, agent_id: str | None) -> Message:
    """What the user said in a caller's own loop. It belongs to no conversation."""
    return Message(session_id="", role="user", content=text, agent_id=agent_id, created_at=utc_now())


def _outcome(decision: Decision) -> dict[str, Any]:
    if decision.memory is None:
        raise Invalid(f"not saved: {decision.reason}")
    return {"outcome": decision.outcome, "id": decision.memory.id, "reason": decision.reason}
