"""profile.yaml: everything that fits the service to one domain. docs/your-domain.md is its reference."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, model_validator

from fast_memory.limits import MAX_BUDGET_TOKENS
from fast_memory.records.fields import Name, Share

_CENTURY_DAYS = 36_600


def _key_pattern(pattern: str) -> str:
    if "*" in pattern.removesuffix(".*"):
        raise ValueError("must be an exact key or end in .* (such as allergy.*)")
    return pattern


KeyPattern = Annotated[Name, AfterValidator(_key_pattern)]
Prose = Annotated[str, Field(min_length=1)]
Days = Annotated[int, Field(gt=0, le=_CENTURY_DAYS)]
Tokens = Annotated[int, Field(ge=0, le=MAX_BUDGET_TOKENS)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True, validate_by_name=True
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None or name not in cls.model_fields}
        return {} if given is None else given


class Briefing(Section):
    """A standing task, and the memories that it reads."""

    task: Prose
    keys: list[KeyPattern] = []
    categories: list[Name] = []
    knowledge_keys: list[Name] = []
    daily: bool = False
    result_schema: dict[str, Any] | None = Field(default=None, alias="schema")


class KeyRule(Section):
    """The defaults of the memories under one key, or under all keys with one prefix."""

    description: str = ""
    category: Name | None = None
    importance: Share | None = None
    pinned: bool = False
    sensitive: bool = False
    series: bool = False
    ttl_seconds: Annotated[int, Field(gt=0, le=_CENTURY_DAYS * 86_400)] | None = None
    unit: Name | None = None
    knowledge_keys: Annotated[list[Name], Field(max_length=100)] = []


class Extraction(Section):
    policy: Literal["every_n", "every_turn", "session_end", "explicit"] = "every_n"
    every: Annotated[int, Field(gt=0, le=1_000)] = 10
    idle_minutes: Annotated[int, Field(gt=0, le=_CENTURY_DAYS * 1_440)] = 30
    min_importance: Share = 0.3
    min_confidence: Share = 0.6
    remember: list[Prose] = []
    ignore: list[Prose] = []


class Retention(Section):
    messages_days: Days | None = None
    history_days: Days | None = None
    max_extracted_memories: PositiveInt | None = None
    messages_until_distilled: bool = False


class Budgets(Section):
    window: Tokens = 500
    summary: Tokens = 300
    knowledge: Tokens = 600
    series_readings: Annotated[int, Field(gt=0, le=1_000)] = 3


class Profile(Section):
    persona: Prose = "You are a helpful assistant who remembers what this user has told you."
    briefings: dict[Name, Briefing] = {}
    keys: dict[KeyPattern, KeyRule] = {}
    protected_topics: list[Name] = ["refunds", "discounts", "prices"]
    extraction: Extraction = Extraction()
    sensitive: Literal["store", "review", "drop"] = "store"
    retention: Retention = Retention()
    budgets: Budgets = Budgets()

    @property
    def knowledge_keys(self) -> list[str]:
        """The entries that every catalog must have."""
        parts: list[Briefing | KeyRule] = [*self.briefings.values(), *self.keys.values()]
        return [key for part in parts for key in part.knowledge_keys]

    def rule_for(self, key: str | None) -> KeyRule | None:
        """The rule of this very key, or else that of its longest prefix."""
        if key is None:
            return None
        if key in self.keys:
            return self.keys[key]
        while "." in key:
            key = key.rpartition(".")[0]
            if f"{key}.*" in self.keys:
                return self.keys[f"{key}.*"]
        return None
