"""`chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING
from uuid import uuid4

import click

from fast_memory.errors import BadRequest, Invalid, RateLimited, TooLarge, Unavailable
from fast_memory_cli.connect import connect, url_option
from fast_memory_cli.terminal import lines, memory_line, one_line, result_line

if TYPE_CHECKING:
    from fast_memory.client import Client
    from fast_memory.replies import Memory

_HELP = "/remember FACT stores a fact, /memories lists them, /forget ID erases one, /quit ends."
_WORTH_ANOTHER_TURN = {kind.status for kind in (BadRequest, TooLarge, Invalid, RateLimited, Unavailable)}
_SHOWN_CHARACTERS = 120
_SPEAKER = "assistant> "


@click.command("chat", short_help="Chat in the terminal, and watch the memory work.")
@click.option("--user", "user_id", default="me", show_default=True, metavar="ID", help="Whose memory.")
@click.option("--space", "spaces", multiple=True, metavar="ID", help="A shared space to recall from. May be repeated.")
@click.option("--session", "session_id", metavar="ID", help="A conversation to go on with.  [default: a new one]")
@url_option
def chat_command(user_id: str, spaces: tuple[str, ...], session_id: str | None, url: str | None) -> None:
    """Chat with the assistant. Each turn shows what was recalled for it, and what has been learned.

    Facts are learned every few messages, when you say "remember ...", and when the chat ends. That needs a model
    (OPENAI_API_KEY or OPENAI_BASE_URL); without one, answers quote what is stored. End with Ctrl-D.
    """
    from fast_memory.client import ServiceError

    with connect(url) as client:
        chat = _Chat(client, user_id, spaces, session_id or f"chat-{uuid4().hex[:8]}")
        _aside(f"Chatting as {user_id}, in the conversation {chat.session_id}.")
        _aside(_HELP)
        for said in _typed_lines():
            try:
                chat.take(said)
            except ServiceError as error:
                if error.status not in _WORTH_ANOTHER_TURN:
                    raise
                click.echo(f"Error: {one_line(str(error))}", err=True)
                chat.had_errors = True
        chat.end()
    if chat.had_errors and not sys.stdin.isatty():
        raise SystemExit(1)


class _Chat:
    def __init__(self, client: "Client", user_id: str, spaces: tuple[str, ...], session_id: str) -> None:
        self.client = client
        self.user_id = user_id
        self.spaces = spaces or None
        self.session_id = session_id
        self.had_errors = False
        self.turns = 0
        self.known = self._current()

    def take(self, said: str) -> None:
        match said.split(maxsplit=1):
            case ["/remember", fact]:
                click.echo(result_line(self.client.remember(self.user_id, fact)["results"][0]))
                self.known = self._current()
            case ["/memories"]:
                click.echo("\n".join(map(memory_line, self.client.memories(self.user_id))) or "No memories.")
            case ["/forget", memory_id]:
                if not any(self.client.forget(self.user_id, ids=[memory_id])["forgotten"].values()):
                    _aside("No memory has that id.")
                self._show_changes()
            case [word, *_] if word[0] == "/" and word[1:].isalpha():
                _aside(_HELP)
            case _:
                self._answer(said)

    def end(self) -> None:
        if self.turns:
            self.client.remember(self.user_id, messages=[], session_id=self.session_id, end_session=True, extract="now")
            self._show_changes()

    def _answer(self, question: str) -> None:
        self._show_changes()  # what the background work found while the user typed
        reply = self.client.answer(self.user_id, question, session_id=self.session_id, spaces=self.spaces)
        self.turns += 1
        for memory_id in reply["memory_ids"]:
            if memory_id in self.known:
                _aside(f"  recalled  {_short(self.known[memory_id]['content'])}")
            else:
                _aside(f"  {'shared' if self.spaces else 'recalled':<10}{memory_id}")
        if reply["message_ids"]:
            _aside(f"  recalled  {len(reply['message_ids'])} of your earlier messages")
        for key in reply["knowledge_keys"]:
            _aside(f"  catalog   {key}")
        # Further lines are indented, so that none can pass for one of the remarks above.
        indented = lines(reply["answer"]).replace("\n", "\n" + " " * len(_SPEAKER))
        click.echo(click.style(_SPEAKER, bold=True) + indented)
        self._show_changes()

    def _show_changes(self) -> None:
        before, self.known = self.known, self._current()
        for memory in self.known.values():
            earlier = before.get(memory["id"])
            if earlier and (earlier["content"], earlier["status"]) == (memory["content"], memory["status"]):
                continue
            if memory["status"] == "flagged":
                _aside(f"  flagged   {_short(memory['content'])} ({memory['flag_reason']})", colour="yellow")
            else:
                _aside(f"  learned   {_short(memory['content'])}", colour="green")
        replaced = {memory["supersedes"] for memory in self.known.values()}
        for memory in before.values():
            if memory["id"] not in self.known:
                _aside(f"  {'replaced' if memory['id'] in replaced else 'dropped':<10}{_short(memory['content'])}")

    def _current(self) -> dict[str, "Memory"]:
        listed = chain(self.client.memories(self.user_id), self.client.memories(self.user_id, status="flagged"))
        return {memory["id"]: memory for memory in listed}


def _typed_lines() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing and history)
    while True:
        try:
            said = input("you> " if interactive else "").strip()
        except (EOFError, KeyboardInterrupt):
            if interactive:
                click.echo()
            return
        if said in ("/quit", "/exit"):
            return
        if said:
            if not interactive:
                click.echo(f"you> {one_line(said)}")
            yield said


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def _aside(text: str, colour: str | None = None) -> None:
    click.secho(one_line(text), fg=colour, dim=colour is None)
