"""What all stored rows have in common."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Unknown columns are ignored, so that this code still runs on the next release's schema.
    # By default pydantic keeps the short strings of any JSON that it reads, where no forget would reach them.
    model_config = ConfigDict(frozen=True, defer_build=True, cache_strings="keys")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
