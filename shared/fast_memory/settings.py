"""The service's settings. A field `x` is the environment variable `FAST_MEMORY_X`, unless it has an alias."""

import os
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from fast_memory.bundled import bundled
from fast_memory.errors import ConfigurationError

OPENAI_URL = "https://api.openai.com/v1"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=lambda name: f"FAST_MEMORY_{name.upper()}")

    # Each credential is given either directly or as the ARN of a secret in Secrets Manager.
    api_key: str | None = Field(default=None, repr=False)
    api_key_secret: str | None = None
    database_url: str | None = Field(default=None, repr=False)
    database_secret: str | None = None
    model_key: str | None = Field(default=None, alias="OPENAI_API_KEY", repr=False)
    model_key_secret: str | None = None

    database_iam_auth: bool = False
    cache_table: str | None = None
    cache_ttl_seconds: int = Field(default=30 * 86_400, gt=0)
    queue_url: str | None = None

    model: str = "gpt-5.4-mini"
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
        return bool(self.model_key or self.model_key_secret or self.model_url)

    @property
    def uses_openai_itself(self) -> bool:
        return self.has_model and urlsplit(self.model_url or OPENAI_URL).hostname == urlsplit(OPENAI_URL).hostname
