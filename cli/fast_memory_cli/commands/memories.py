"""`remember`, `recall` and `list`."""

from itertools import islice
from typing import TYPE_CHECKING, Any, cast

import click

from fast_memory_cli.connect import (
    check_one_owner,
    connect,
    own_space,
    space_option,
    spaces_option,
    url_option,
    user_option,
)
from fast_memory_cli.terminal import counted, json_option, lines, memory_line, note, one_line, print_json, result_line

if TYPE_CHECKING:
    from fast_memory.client.options import NewMemory


def _number_or_words(_context: click.Context, _parameter: click.Parameter, text: str | None) -> str | float | None:
    """A number only if it would be written the same way again, so that 007 and 1.10 stay as they are."""
    for kind in (int, float):
        try:
            if text and text[-1].isdigit() and str(kind(text)) == text:
                return kind(text)
        except ValueError:
            continue
    return text


@click.command("remember", short_help="Store a fact about a user.")
@click.argument("content")
@user_option
@space_option
@click.option("--key", help="Its slot, such as home.city. A new value replaces the old one.")
@click.option("--value", callback=_number_or_words, help="The few words, or the number, that carry the fact.")
@click.option("--unit", help="The unit of a number.")
@click.option("--kind", type=click.Choice(["fact", "preference", "event", "instruction"]), help="[default: fact]")
@click.option("--category", help="A label of your choice.")
@click.option("--subject", help="Whom it is about, if not the user.")
@click.option("--importance", type=click.FloatRange(0, 1), help="How much it counts in recall.")
@click.option("--pinned", is_flag=True, default=None, help="Always put it first in the context.")
@click.option("--sensitive", is_flag=True, default=None, help="Recall it only when it is relevant.")
@click.option("--observed-at", metavar="TIME", help="When it was said, in ISO 8601.  [default: now]")
@click.option("--expires-at", metavar="TIME", help="When it ends, in ISO 8601.")
@click.option("--ttl", "ttl_seconds", type=click.IntRange(1), metavar="SECONDS", help="How long it lasts.")
@click.option("--agent", "agent_id", metavar="ID", help="Only this agent may recall it.")
@json_option
@url_option
def remember_command(user_id: str | None, space_id: str | None, as_json: bool, url: str | None, **fields: Any) -> None:
    """Store CONTENT, one sentence, as a fact about a user. Exits with 1 if it is rejected.

    \b
    fast-memory remember --user ana --key home.city --value Lisbon "Lives in Lisbon"
    """
    check_one_owner(user_id, space_id)
    memory = cast("NewMemory", {name: value for name, value in fields.items() if value is not None})
    with connect(url) as client:
        reply = client.remember(user_id, memory, space_id=space_id)
    [result] = reply["results"]
    if as_json:
        print_json(reply)
    else:
        click.echo(result_line(result))
    if result["outcome"] == "rejected":
        raise SystemExit(1)


@click.command("recall", short_help="Show what is known that bears on a question.")
@click.argument("query")
@user_option
@spaces_option
@click.option("--budget", "budget_tokens", type=click.IntRange(1), metavar="TOKENS", help="[default: 500]")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most this many items.")
@click.option("--category", "categories", multiple=True, help="Only this category. May be repeated.")
@click.option("--agent", "agent_id", metavar="ID", help="Also recall this agent's own memories.")
@click.option(
    "--effort",
    type=click.Choice(["fast", "deep"]),
    help="With deep, one model call turns the question into several searches.  [default: fast]",
)
@click.option("--explain", is_flag=True, help="Show what each score is made of, and why a match was left out.")
@json_option
@url_option
def recall_command(
    query: str,
    user_id: str | None,
    spaces: tuple[str, ...],
    categories: tuple[str, ...],
    as_json: bool,
    url: str | None,
    **options: Any,
) -> None:
    """Print the context that a model would be given for QUERY. By default no chat model is called.

    \b
    fast-memory recall --user ana "Where should I eat tonight?"
    """
    space_id = own_space(user_id, spaces)
    with connect(url) as client:
        reply = client.recall(
            user_id, query, space_id=space_id, spaces=spaces or None, categories=categories or None, **options
        )
    if as_json:
        print_json(reply)
        return
    if reply["context"]:
        click.echo(lines(reply["context"]))
    for item in reply["items"]:
        if signals := item.get("explain"):
            parts = " + ".join(f"{name} {share:.2f}" for name, share in signals.items())
            click.echo(f"{item['label']}: {item['score']:.2f} = {parts}")
    for missing in reply.get("left_out", []):
        click.echo(one_line(f"Left out ({missing['reason']}): {missing['content']}"))
    note(f"{counted(len(reply['items']), 'item')}, {counted(reply['tokens'], 'token')}")
    if reply["pinned_overflow"]:
        note(f"The budget left out {counted(reply['pinned_overflow'], 'pinned memory', 'pinned memories')}.")
    if "embeddings" in reply["degraded"]:
        note("Embeddings were not available, so only keywords were matched.")
    if "model" in reply["degraded"]:
        note("No model wrote searches, so this is the fast result.")


@click.command("list", short_help="List a user's memories.")
@user_option
@space_option
@click.option(
    "--status",
    type=click.Choice(["active", "superseded", "retired", "flagged", "all"]),
    default="active",
    show_default=True,
)
@click.option("--key", help="Only this key.")
@click.option("--key-prefix", metavar="PREFIX", help="Only keys that start so.")
@click.option("--category", help="Only this category.")
@click.option("--subject", help="Only memories about this subject.")
@click.option("--agent", "agent_id", metavar="ID", help="Only this agent's memories.")
@click.option("--since", metavar="TIME", help="Only from this time on, in ISO 8601.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most this many.  [default: all]")
@json_option
@url_option
def list_command(user_id: str | None, limit: int | None, as_json: bool, url: str | None, **filters: Any) -> None:
    """List a user's memories, one a line: id, date, key and content.

    \b
    fast-memory list --user ana --key-prefix allergy.
    """
    check_one_owner(user_id, filters["space_id"])
    with connect(url) as client:
        memories = list(islice(client.memories(user_id, **filters), limit))
    if as_json:
        print_json({"memories": memories})
    elif memories:
        click.echo("\n".join(map(memory_line, memories)))
    else:
        note("No memories.")
