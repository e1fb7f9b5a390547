"""The tokens that a run's chat models report, and their cost at the user's prices."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, Literal, TypedDict, cast

from fast_memory.adapters.chat_model import ChatModel, Completion, Prompt
from fast_memory.service import service

Work = Literal["background", "answers", "judge"]
Price = tuple[float, float]  # of a million tokens in, and out


class Spent(TypedDict):
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


class Spending:
    def __init__(self) -> None:
        self._tokens: dict[Work, Counter[str]] = defaultdict(Counter)
        self._adding = threading.Lock()

    def add(self, work: Work, usage: Mapping[str, Any]) -> None:
        with self._adding:
            self._tokens[work].update({name: usage.get(name) or 0 for name in ("prompt_tokens", "completion_tokens")})

    def of(self, work: Work, price: Price | None) -> Spent:
        sent, received = self._tokens[work]["prompt_tokens"], self._tokens[work]["completion_tokens"]
        cost = (sent * price[0] + received * price[1]) / 1e6 if price else None
        return {"prompt_tokens": sent, "completion_tokens": received, "cost": cost}


def meter_background_work(spending: Spending) -> None:
    """Of the service in this process. No reply of the API says what extraction and summaries have spent."""
    if model := service().model:
        service().model = cast(ChatModel, _MeteredModel(model, spending))


class _MeteredModel:
    def __init__(self, model: ChatModel, spending: Spending) -> None:
        self._model, self._spending = model, spending

    def complete(self, prompt: Prompt, *, background: bool = False) -> Completion:
        completion = self._model.complete(prompt, background=background)
        if background:
            self._spending.add("background", completion.usage)
        return completion

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
