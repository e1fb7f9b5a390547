"""`demo`."""

import time
from typing import TYPE_CHECKING

import click

from fast_memory_cli.commands.maintenance import expiry_line
from fast_memory_cli.terminal import lines, one_line, receipt_line

if TYPE_CHECKING:
    from fast_memory.client import Client
    from fast_memory.client.options import NewMemory

_USER = "ana"
_QUESTION = "Which city do I live in, and what is my diet?"


@click.command("demo", short_help="Watch it remember, answer, forget and expire.")
@click.option("--use-model", is_flag=True, help="Answer with your configured model. It is called twice.")
def demo_command(use_model: bool) -> None:
    """Walk through real calls to a service with throwaway data.

    It works offline, and uses neither your data nor, unless asked, your model.
    """
    from fast_memory.client import Client
    from fast_memory.settings import Settings
    from fast_memory_cli.local.environment import changed, without
    from fast_memory_cli.local.runtime import private_service

    if use_model and not Settings.from_environment().has_model:
        raise click.UsageError("--use-model needs OPENAI_API_KEY or OPENAI_BASE_URL, or a Bedrock model.")
    hidden = without("FAST_MEMORY_", "OPENAI_")
    if use_model:
        hidden = {name: None for name in hidden if not name.startswith(("OPENAI_", "FAST_MEMORY_MODEL"))}
    with (
        changed(hidden | {"FAST_MEMORY_EMBEDDING_MODEL": "none"}),
        private_service(throwaway=True, on_schedule=False) as address,
        Client(address.url, address.api_key) as client,
    ):
        _walk_through(client)


def _walk_through(client: "Client") -> None:
    from fast_memory_cli.local import gateway

    _step("1. Remember three facts. The last one ends after a second.")
    _remember(client, {"content": "Lives in the city of Lisbon", "key": "home.city", "value": "Lisbon"})
    _remember(client, {"content": "Follows a vegetarian diet", "key": "diet", "value": "vegetarian"})
    _remember(client, {"content": "Is waiting at gate 12", "ttl_seconds": 1})
    time.sleep(1.05)

    _step(f"2. Answer: {_QUESTION}")
    _answer(client)
    _step("3. Ask again. Nothing has changed.")
    _answer(client, show=False)

    _step("4. Change a fact.")
    _remember(client, {"content": "Lives in the city of Toronto", "key": "home.city", "value": "Toronto"})
    _step("5. Ask again.")
    _answer(client)

    _step("6. Forget home.city, with its history.")
    _show(f"Forgot {receipt_line(client.forget(_USER, keys=['home.city'])['forgotten'])}.")
    _step("7. Expire, as the schedule does.")
    _show(expiry_line(gateway.function("expire").handler({}, None)))
    _show("Still held: " + one_line("; ".join(memory["content"] for memory in client.memories(_USER, status="all"))))


def _remember(client: "Client", memory: "NewMemory") -> None:
    [result] = client.remember(_USER, memory)["results"]
    _show(f"{result['outcome']}: {memory['content']}")


def _answer(client: "Client", show: bool = True) -> None:
    reply = client.answer(_USER, _QUESTION)
    verdict = click.style("cache hit", fg="green") if reply["cached"] else click.style("cache miss", fg="yellow")
    _show(f"{verdict} (model: {one_line(reply['model'])}, snapshot: {reply['snapshot_hash'][:8]})")
    if show:
        for line in lines(reply["answer"]).splitlines():
            _show(f"> {line}")


def _step(title: str) -> None:
    click.secho(title, bold=True)


def _show(text: str) -> None:
    click.echo(f"   {text}")
