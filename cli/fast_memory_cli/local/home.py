"""The folder that the local service keeps its data in, and how other commands find the service."""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from platformdirs import user_data_path

from fast_memory.errors import ConfigurationError
from fast_memory_cli.local.locks import is_locked, locked, open_private, try_lock


class Address(NamedTuple):
    url: str
    api_key: str


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.postgres = folder / "postgres"
        self.erasures = folder / "erasures"
        self._address_file = folder / "serve.json"

    @classmethod
    def from_environment(cls) -> Self:
        chosen = os.environ.get("FAST_MEMORY_HOME", "").strip()
        return cls(Path(chosen).expanduser().resolve() if chosen else user_data_path("fast-memory"))

    def create(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.postgres.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise ConfigurationError(
                f"cannot keep data in {self.folder}: {error.strerror}. Set FAST_MEMORY_HOME to a folder you can write."
            ) from None

    def key(self, name: str) -> str:
        """The `api`, `support` or `reader` key, made at first use."""
        with locked(self.folder / f"{name}-key") as file:
            if not (key := file.read().strip()):
                key = f"fm-{secrets.token_urlsafe(32)}"
                file.write(key + "\n")
            return key

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Only one `serve` at a time uses a home."""
        with open_private(self.folder / "serve.lock") as file:
            if not try_lock(file, fcntl.LOCK_EX):
                served = self.served_at()
                state = f"running at {served.url}" if served else "starting"
                raise ConfigurationError(
                    f"fast-memory serve is already {state} with the data in {self.folder}. "
                    "A second one needs its own FAST_MEMORY_HOME."
                )
            yield

    @contextmanager
    def announce(self, address: Address) -> Iterator[None]:
        """The address counts only while it is locked, so a killed server's old port is never sent the key."""
        draft = self._address_file.with_suffix(".new")
        with locked(draft) as file:
            file.truncate(0)
            json.dump(address._asdict(), file)
            file.flush()
            draft.replace(self._address_file)
            try:
                yield
            finally:
                self._address_file.unlink(missing_ok=True)

    def served_at(self) -> Address | None:
        try:
            with self._address_file.open() as file:
                return Address(**json.load(file)) if is_locked(file) else None
        except (FileNotFoundError, NotADirectoryError):
            return None
