"""`--answer`: the service answers a question, and a model compares that with the case's own answer."""

import json
from dataclasses import dataclass
from typing import Any

from fast_memory.client import Client, ServiceError
from fast_memory.client.waiting import model_of
from fast_memory.errors import ConfigurationError
from fast_memory.llm.instructions import instructions
from fast_memory.llm.json_replies import parse_json
from fast_memory_cli.evaluation.cases import Ask
from fast_memory_cli.evaluation.spending import Spending


@dataclass(frozen=True)
class Verdict:
    expected: Any
    reply: str | None
    is_correct: bool | None  # None: there was no answer, or no verdict that could be read
    reason: str


class Judge:
    """It reaches the model through the service's chat route, as a user who has no memories."""

    def __init__(self, client: Client, user_id: str, model: str | None, spending: Spending) -> None:
        self._client, self._user_id, self._spending = client, user_id, spending
        if (own_model := model_of(client)) is None:
            raise ConfigurationError("--extract and --answer need a model: give the service OPENAI_API_KEY or the like")
        self._model = model or own_model
        self._complete([{"role": "user", "content": "Say OK."}])  # a wrong key stops the run before it is half done

    def answer_and_grade(self, user_id: str, ask: Ask) -> Verdict:
        reply = None
        try:
            answered = self._client.answer(user_id, ask.question, at=ask.asked_at)
            self._spending.add("answers", answered["usage"])
            reply = answered["answer"]
            shown = json.dumps({"question": ask.question, "expected": ask.answer, "reply": reply}, ensure_ascii=False)
            rules = instructions(__file__, "judge")
            text = self._complete([{"role": "system", "content": rules}, {"role": "user", "content": shown}])
        except ServiceError as error:  # the other questions have been paid for
            return Verdict(ask.answer, reply, None, str(error))
        return Verdict(ask.answer, reply, *_read_verdict(text))

    def _complete(self, messages: list[dict[str, str]]) -> str:
        body = {"model": self._model, "user": self._user_id, "messages": messages}
        try:
            completion = self._client.request("POST", "/v1/chat/completions", body=body)
        finally:
            self._client.forget(self._user_id, all=True)  # or one verdict would be recalled for the next
        self._spending.add("judge", completion.get("usage") or {})
        return completion["choices"][0]["message"].get("content") or ""


def _read_verdict(text: str) -> tuple[bool | None, str]:
    try:
        verdict = parse_json(text)
    except ValueError:
        verdict = {}
    if not isinstance(verdict.get("correct"), bool):
        return None, "the judge's reply could not be read"
    return verdict["correct"], str(verdict.get("reason", ""))
