"""`expire`, `migrate` and `replay`. None has a route, so they work on the database itself."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click

from fast_memory_cli.terminal import counted, json_option, print_json

if TYPE_CHECKING:
    from fast_memory.replies import Expired
    from fast_memory.service import Service


@click.command("expire", short_help="Delete what has expired, now.")
@json_option
def expire_command(as_json: bool) -> None:
    """Delete expired memories, and apply the profile's retention, as the schedule does.

    Works on FAST_MEMORY_DATABASE_URL, or else on the local data. An expired memory is hidden even before this runs.
    """
    from fast_memory.store.migrate import migrate
    from fast_memory_cli.local import gateway

    with _service() as running:
        migrate(running.database)
        running.model = running.embedder = None  # there is no worker here to wake for them
        report = gateway.function("expire").handler({}, None)
    if as_json:
        print_json(report)
    else:
        click.echo(expiry_line(report))


def expiry_line(report: "Expired") -> str:
    return (
        f"Deleted {counted(report['memories'], 'expired memory', 'expired memories')}, "
        f"{counted(report['versions'], 'old version')} and {counted(report['messages'], 'old message')}; "
        f"evicted {report['evicted']:,}." + ("" if report["complete"] else " More is left: run it again.")
    )


@click.command("migrate", short_help="Bring the database's schema up to date.")
@json_option
def migrate_command(as_json: bool) -> None:
    """Apply the migrations that FAST_MEMORY_DATABASE_URL, or else the local database, does not have yet.

    `serve` and a deployment do this by themselves. It is safe to run again, and from two places at once.
    """
    from fast_memory.store.migrate import migrate
    from fast_memory.upgrade.users import upgrade_after_migrating

    with _service() as running:
        applied = migrate(running.database)
        upgrade_after_migrating(running)
    if as_json:
        print_json({"applied": applied})
    else:
        click.echo("\n".join(f"Applied {name}" for name in applied) or "The schema is up to date.")


@click.command("replay", short_help="After a restore, forget again what was forgotten.")
@json_option
def replay_command(as_json: bool) -> None:
    """Replay the erasure log on a restored database, and make the cached answers unreadable.

    Works on FAST_MEMORY_DATABASE_URL, or else on the local data. The log is FAST_MEMORY_ERASURE_LOG_TABLE or
    FAST_MEMORY_ERASURE_LOG_DIR, or else the local one. It is safe to run again.
    """
    from fast_memory.forget.replay import replay_erasures
    from fast_memory.store.migrate import migrate

    with _service() as running:
        migrate(running.database)
        report = replay_erasures(running)
    if as_json:
        print_json(report)
    else:
        entries = counted(report["entries"], "entry", "entries")
        click.echo(f"The log has {entries}. Replayed the {report['replayed']:,} that the database had missed.")


def _service() -> AbstractContextManager["Service"]:
    from fast_memory_cli.local.home import Home
    from fast_memory_cli.local.runtime import configured_service

    return configured_service(Home.from_environment())
