"""On whose behalf a request acts, and in which role."""

from dataclasses import dataclass

from fast_memory.errors import Forbidden
from fast_memory.records.roles import ACTIONS, require
from fast_memory.replies import AccessRole, Action


@dataclass(frozen=True)
class Caller:
    user_id: str
    role: AccessRole

    @property
    def is_owner(self) -> bool:
        """Holds the service key, so what it sends is trusted as the owner's own word."""
        return self.role == "service"

    def may(self, action: Action) -> bool:
        return action in ACTIONS[self.role]

    def must(self, action: Action) -> None:
        require(self.role, action)

    def must_be_owner(self, action: str) -> None:
        if not self.is_owner:
            raise Forbidden(f"only the service key may {action}")
