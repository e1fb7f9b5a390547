"""The `fast-memory` command."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from fast_memory.errors import FastMemoryError
from fast_memory_cli.terminal import one_line

# Each command is `<name>_command` in this module of `commands`, in the order that `--help` lists them.
_MODULES = {
    "serve": "serve",
    "demo": "demo",
    "chat": "chat",
    "check": "check",
    "publish": "publish",
    "remember": "memories",
    "recall": "memories",
    "list": "memories",
    "forget": "forget",
    "import": "transfer",
    "export": "transfer",
    "expire": "maintenance",
    "migrate": "maintenance",
    "replay": "maintenance",
    "eval": "evaluate",
    "mcp": "mcp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"fast_memory_cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `| head`: click ends quietly
        except (FastMemoryError, OSError) as error:
            raise click.ClickException(one_line(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="fast-memory", prog_name="fast-memory")
def main() -> None:
    """Long-term memory for LLM chatbots.

    Start with `fast-memory demo`. Settings come from the environment, and from a .env file in the current folder.
    """
    if Path(".env").is_file():
        from fast_memory_cli.env_file import load_env_file

        load_env_file(Path(".env"))
