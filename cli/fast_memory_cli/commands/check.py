"""`check`."""

from pathlib import Path

import click

from fast_memory_cli.terminal import counted, json_option, one_line, print_json


@click.command("check", short_help="Check a folder with your profile and catalog.")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@json_option
def check_command(folder: Path | None, as_json: bool) -> None:
    """Read profile.yaml and the catalog in FOLDER as the service would, and name the first mistake.

    The default is the folder that `serve` would use. FOLDER may also be one catalog file, such as a shop's export.
    --json shows every entry as it was understood.
    """
    from fast_memory.knowledge.folder import load_folder_or_file
    from fast_memory.settings import Settings

    folder = folder or Settings.from_environment().knowledge_dir
    knowledge = load_folder_or_file(folder)
    catalog, profile = knowledge.catalog, knowledge.profile
    if as_json:
        print_json({"entries": [catalog.get(key) for key in catalog]})
    else:
        entries = counted(len(catalog), "catalog entry", "catalog entries")
        keys, briefings = counted(len(profile.keys), "key"), counted(len(profile.briefings), "briefing")
        click.echo(one_line(f"{folder}: {entries}, {keys} and {briefings}."))
