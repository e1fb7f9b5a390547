"""Gives a command a client: for `--url`, for the running `fast-memory serve`, or for a service of its own."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from fast_memory.errors import ConfigurationError

if TYPE_CHECKING:
    from fast_memory.client import Client

url_option = click.option(
    "--url",
    envvar="FAST_MEMORY_URL",
    show_envvar=True,
    metavar="URL",
    help="A service to call, with the key in FAST_MEMORY_API_KEY. The default is the local one.",
)
user_option = click.option("--user", "user_id", metavar="ID", help="Whose memory.")
space_option = click.option("--space", "space_id", metavar="ID", help="A shared space, in place of --user.")
spaces_option = click.option(
    "--space",
    "spaces",
    multiple=True,
    metavar="ID",
    help="A shared space to recall from too. May be repeated. Without --user, the first is in the user's place.",
)


def check_one_owner(user_id: str | None, space_id: str | None) -> None:
    if (user_id is None) == (space_id is None):
        raise click.UsageError("Give one of --user and --space.")


def own_space(user_id: str | None, spaces: tuple[str, ...]) -> str | None:
    """For `spaces_option`: the space that stands in the user's place, if one does."""
    space_id = spaces[0] if spaces and user_id is None else None
    check_one_owner(user_id, space_id)
    return space_id


@contextmanager
def connect(url: str | None, *, throwaway: bool = False) -> Iterator["Client"]:
    """With `throwaway` and no `url`, the service has an empty database and cache, which are deleted afterwards."""
    from fast_memory.client import Client
    from fast_memory_cli.local.home import Address, Home

    with ExitStack() as stack:
        if url and (key := os.environ.get("FAST_MEMORY_API_KEY", "").strip()):
            address = Address(url, key)
        elif url:
            served = Home.from_environment().served_at()
            if not served or served.url != url.rstrip("/").replace("//localhost:", "//127.0.0.1:", 1):
                raise ConfigurationError("set FAST_MEMORY_API_KEY to the key of the service at --url")
            address = served
        elif not throwaway and (served := Home.from_environment().served_at()):
            address = served
        else:
            from fast_memory_cli.local.runtime import private_service

            address = stack.enter_context(private_service(throwaway=throwaway))
        yield stack.enter_context(Client(address.url, address.api_key))
