"""The service's settings. A field `x` is the environment variable `FAST_MEMORY_X`, unless it has an alias."""

import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Json, ValidationError, model_validator

from fast_memory.bundled import bundled
from fast_memory.errors import ConfigurationError

OPENAI_URL = "https://api.openai.com/v1"
BEDROCK = "bedrock:"  # before a model's id
_NOT_OPTIONS = {"model", "messages", "tools", "tool_choice", "response_format", "stream", "stream_options"}


def _only_options(options: dict[str, Any]) -> dict[str, Any]:
    if taken := _NOT_OPTIONS & options.keys():
        raise ValueError(f"the service sets {', '.join(sorted(taken))} itself")
    return options


def split_keys(listed: str | None) -> list[str]:
    """During a rotation a setting or a secret holds two keys, separated by a comma."""
    return [key.strip() for key in (listed or "").split(",") if key.strip()]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"FAST_MEMORY_{name.upper()}")

    # Each credential is given either directly or as the ARN of a secret in Secrets Manager.
    api_key: str | None = Field(default=None, repr=False)
    api_key_secret: str | None = None
    support_key: str | None = Field(default=None, repr=False)
    support_key_secret: str | None = None
    reader_key: str | None = Field(default=None, repr=False)
    reader_key_secret: str | None = None
    database_url: str | None = Field(default=None, repr=False)
    database_secret: str | None = None
    model_key: str | None = Field(default=None, alias="OPENAI_API_KEY", repr=False)
    model_key_secret: str | None = None

    database_iam_auth: bool = False
    cache_table: str | None = None
    cache_ttl_seconds: int = Field(default=30 * 86_400, gt=0)
    schedule_table: str | None = None
    queue_url: str | None = None
    erasure_log_table: str | None = None
    erasure_log_dir: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    backup_days: int = Field(default=35, gt=0)
    snapshot_days: int = Field(default=0, ge=0)

    model: str = "gpt-5.4-mini"
    background_model: str | None = None
    model_options: Annotated[Json[dict[str, Any]], AfterValidator(_only_options)] = Field(default_factory=dict)
    model_url: str | None = Field(default=None, alias="OPENAI_BASE_URL")
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_output_tokens: int = Field(default=2_000, gt=0)
    model_calls_per_hour: int = Field(default=3_000, gt=0)

    embedding_model: str | None = None
    embedding_url: str | None = None
    embedding_key: str | None = Field(default=None, repr=False)

    knowledge_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: bundled("knowledge")
    )
    oidc_issuer: str | None = None
    oidc_audience: str | None = None

    @model_validator(mode="after")
    def _oidc_is_whole(self) -> "Settings":
        if bool(self.oidc_issuer) != bool(self.oidc_audience):
            raise ConfigurationError("set both FAST_MEMORY_OIDC_ISSUER and FAST_MEMORY_OIDC_AUDIENCE, or neither")
        return self

    @model_validator(mode="after")
    def _a_key_has_one_role(self) -> "Settings":
        keys = [key for listed in (self.api_key, self.support_key, self.reader_key) for key in set(split_keys(listed))]
        if len(set(keys)) < len(keys):
            raise ConfigurationError(
                "FAST_MEMORY_API_KEY, FAST_MEMORY_SUPPORT_KEY and FAST_MEMORY_READER_KEY must hold different keys"
            )
        return self

    @model_validator(mode="after")
    def _models_have_providers(self) -> "Settings":
        if BEDROCK in self._models:
            raise ConfigurationError(f"a model's id must follow {BEDROCK!r}")
        if not self.background_model:
            return self
        if self.background_model.startswith(BEDROCK):
            if not self.has_model:
                raise ConfigurationError("FAST_MEMORY_BACKGROUND_MODEL: set up FAST_MEMORY_MODEL too")
        elif self.has_model and not self._has_server:
            raise ConfigurationError(
                f"FAST_MEMORY_BACKGROUND_MODEL: start it with {BEDROCK!r}, or set OPENAI_API_KEY or OPENAI_BASE_URL"
            )
        return self

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            # A template cannot leave a variable out, so an empty one counts as unset.
            return cls.model_validate({name: value.strip() for name, value in os.environ.items() if value.strip()})
        except ValidationError as error:
            causes = (f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise ConfigurationError("; ".join(causes)) from None

    @property
    def has_model(self) -> bool:
        return self._has_server or self.model.startswith(BEDROCK)

    @property
    def server_is_openai(self) -> bool:
        return urlsplit(self.model_url or OPENAI_URL).hostname == urlsplit(OPENAI_URL).hostname

    @property
    def uses_openai_itself(self) -> bool:
        """With Bedrock, a key that happens to be in the environment is no reason to send users' text to OpenAI."""
        return self._has_server and self.server_is_openai and not self.model.startswith(BEDROCK)

    @property
    def uses_aws_account(self) -> bool:
        """Apart from the cache table and the queue."""
        key_secrets = (self.api_key_secret, self.support_key_secret, self.reader_key_secret)
        has_secret = any((*key_secrets, self.database_secret, self.model_key_secret))
        return has_secret or self.database_iam_auth or any(name.startswith(BEDROCK) for name in self._models)

    @property
    def _has_server(self) -> bool:
        return bool(self.model_key or self.model_key_secret or self.model_url)

    @property
    def _models(self) -> list[str]:
        return [name for name in (self.model, self.background_model, self.embedding_model) if name]
