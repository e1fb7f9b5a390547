"""`publish`."""

from pathlib import Path

import click

from fast_memory_cli.connect import connect, url_option
from fast_memory_cli.terminal import counted, json_option, print_json


@click.command("publish", short_help="Replace the catalog of a running service.")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--withdraw", is_flag=True, help="Go back to the catalog of the service's own folder.")
@url_option
@json_option
def publish_command(folder: Path | None, withdraw: bool, url: str | None, as_json: bool) -> None:
    """Check the catalog in FOLDER, and put it in use, all at once or not at all. The profile is not published.

    FOLDER may also be one catalog file, such as a Shopify or WooCommerce export.
    """
    from fast_memory.knowledge.folder import load_folder_or_file

    if bool(folder) == withdraw:
        raise click.UsageError("Give one of FOLDER and --withdraw.")
    entries = []
    if folder:
        catalog = load_folder_or_file(folder).catalog
        if not (entries := list(catalog.keyed(catalog).values())):
            raise click.ClickException(f"{folder}: has no catalog entries, so nothing was published")
    with connect(url) as client:
        in_use = client.unpublish() if withdraw else client.publish(entries)
    count = counted(in_use["count"], "entry", "entries")
    if as_json:
        print_json(in_use)
    elif withdraw:
        click.echo(f"The folder's catalog is in use, with {count}.")
    else:
        click.echo(f"Published {count} as version {in_use['version']}.")
