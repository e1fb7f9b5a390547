"""A capable model's replies to real prompts, kept in files and played back.

Each extraction depends on those before it, so they are recorded one at a time, in a `Recording`. Name a folder.
The first prompt that has no reply is written there as NAME.prompt. Save the model's reply to it as NAME.reply and run
again, until no prompt is left.

Prompts that do not depend on each other are recorded in one `Round`. Each is written to its folder as NAME.prompt. Save
the replies there in any number of .json files, each an object from names to replies.
"""

import json
import re
from pathlib import Path

import click

from benchmarks.harness.model_stub import Json, wants_extraction
from fast_memory.records.ids import digest


def as_text(request: Json) -> str:
    texts = [f"=== {message['role']}\n{message['content']}" for message in request["messages"]]
    schema = json.dumps(request["response_format"]["json_schema"]["schema"])
    return "\n".join([*texts, f"=== the reply must follow this JSON schema\n{schema}\n"])


class Round:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._replies: Json = {}
        self.missing = 0
        folder.mkdir(parents=True, exist_ok=True)
        for file in sorted(folder.glob("*.json")):
            self._replies |= json.loads(file.read_text("utf-8"))
        for earlier in folder.glob("*.prompt"):
            earlier.unlink()

    def reply(self, about: object, prompt: str) -> Json | None:
        """A reply is kept for as long as `about` stays the same. If there is none, the prompt is written."""
        name = digest(about)[:10]
        if name not in self._replies:
            self.missing += 1
            (self._folder / f"{name}.prompt").write_text(prompt, "utf-8")
        return self._replies.get(name)

    def report_missing(self) -> None:
        if self.missing:
            click.echo(f"{self.missing} prompts in {self._folder} wait for a reply", err=True)


class Recording:
    def __init__(self, file: Path, folder: Path | None = None) -> None:
        self._file, self._folder = file, folder
        self._replies = json.loads(file.read_text("utf-8")) if file.exists() else {}
        self.missing = False

    def reply(self, request: Json) -> str:
        if not wants_extraction(request):
            return "They talked about their life."
        # By the messages alone, so that a recording outlasts a change in which known facts are shown.
        name = digest(re.findall("(?s)<messages>.*", request["messages"][-1]["content"]))[:12]
        if name not in self._replies and not self.missing:
            self._ask(name, request)
        return json.dumps(self._replies.get(name, {"facts": []}), ensure_ascii=False)

    def _ask(self, name: str, request: Json) -> None:
        self.missing = True
        if self._folder is None:
            click.echo(f"{self._file.name} lacks a reply; see --record", err=True)
            return
        prompt, reply = (self._folder / f"{self._file.stem}.{suffix}" for suffix in ("prompt", "reply"))
        if reply.exists():
            self._replies[name], self.missing = json.loads(reply.read_text("utf-8")), False
            self._save()
            reply.unlink()
            prompt.unlink()
        else:
            self._folder.mkdir(parents=True, exist_ok=True)
            prompt.write_text(as_text(request), "utf-8")

    def _save(self) -> None:
        self._file.parent.mkdir(exist_ok=True)
        lines = (f'"{name}": {json.dumps(reply, ensure_ascii=False)}' for name, reply in self._replies.items())
        self._file.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
