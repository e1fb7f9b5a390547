"""`forget`."""

import sys
from typing import TYPE_CHECKING

import click

from fast_memory_cli.connect import check_one_owner, connect, space_option, url_option, user_option
from fast_memory_cli.terminal import json_option, memory_line, note, one_line, print_json, receipt_line

if TYPE_CHECKING:
    from fast_memory.replies import Forgotten, Message


@click.command("forget", short_help="Erase memories, a conversation or a whole user.")
@user_option
@space_option
@click.option(
    "--id", "ids", multiple=True, metavar="ID", help="A memory with its history, or a message. May be repeated."
)
@click.option("--key", "keys", multiple=True, help="Every value that a key has had. May be repeated.")
@click.option("--subject", help="With --key: whose, if not the user's own.")
@click.option("--session", "session_id", metavar="ID", help="A conversation, and the facts drawn only from it.")
@click.option("--query", help="Only list what matches, to erase by --id afterwards.")
@click.option("--all", "everything", is_flag=True, help="All that is held on the user.")
@click.option("--dry-run", is_flag=True, help="Show what would be erased, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="With --all: do not ask first.")
@json_option
@url_option
def forget_command(
    user_id: str | None,
    space_id: str | None,
    ids: tuple[str, ...],
    keys: tuple[str, ...],
    subject: str | None,
    session_id: str | None,
    query: str | None,
    everything: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    url: str | None,
) -> None:
    """Erase for good what one of --id, --key, --session and --all names. The receipt counts what went.

    \b
    fast-memory forget --user ana --key home.city
    """
    check_one_owner(user_id, space_id)
    if sum([bool(ids), bool(keys), session_id is not None, query is not None, everything]) != 1:
        raise click.UsageError("Give exactly one of --id, --key, --session, --query and --all.")
    if everything and not (yes or dry_run) and sys.stdin.isatty():
        click.confirm(
            f"Erase all that is held on {one_line(user_id or f'the space {space_id}')}?", abort=True, err=True
        )

    with connect(url) as client:
        reply = client.forget(
            user_id,
            space_id=space_id,
            ids=ids or None,
            keys=keys or None,
            subject=subject,
            session_id=session_id,
            query=query,
            all=everything,
            dry_run=dry_run,
        )
    if as_json:
        print_json(reply)
        return
    _print_matches(reply)
    if query is not None:
        note("Nothing was erased. To erase a line, give its id to --id.")
    else:
        click.echo(f"{'Would forget' if dry_run else 'Forgot'} {receipt_line(reply['forgotten'])}.")
    _print_left(reply)
    if ids and not any(reply["forgotten"].values()):
        note("Nothing has that id. Give all of it, as `list` and `forget --query` print it.")


def _print_matches(reply: "Forgotten") -> None:
    for memory in reply.get("matches", []):
        click.echo(memory_line(memory))
    for message in reply.get("messages", []) + reply.get("episodes", []):
        click.echo(_message_line(message))


def _print_left(reply: "Forgotten") -> None:
    memories = reply.get("left_memories", [])  # an older service sends neither list
    if lines := [*map(memory_line, memories), *map(_message_line, reply.get("left", []))]:
        note("These stay, and may tell the same. To erase a line, give its id to --id.")
        for line in lines:
            note(line)


def _message_line(message: "Message") -> str:
    return one_line(f"{message['id']}  {message['created_at'][:10]}  {message['role']}: {message['content']}")
