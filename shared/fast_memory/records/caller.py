"""On whose behalf a request acts."""

from dataclasses import dataclass

from fast_memory.errors import Forbidden


@dataclass(frozen=True)
class Caller:
    user_id: str
    is_owner: bool  # holds the service key, and not an end user's token

    def must_be_owner(self, action: str) -> None:
        if not self.is_owner:
            raise Forbidden(f"only the service key may {action}")
