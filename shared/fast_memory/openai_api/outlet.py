"""Where a reply goes piece by piece. A request has an outlet only if whatever carried it can stream."""

from collections.abc import Mapping
from typing import Protocol


class Outlet(Protocol):
    headers: dict[str, str]  # sent along with those that `begin` is given

    @property
    def is_closed(self) -> bool:
        """The caller has hung up."""

    def begin(self, headers: Mapping[str, str]) -> None:
        """Sends the status 200. Whatever the handler returns after this is passed over."""

    def write(self, piece: bytes) -> None:
        """Never waits for the caller."""
