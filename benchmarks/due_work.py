"""What one run of the schedule reads, as the users who are stored and the work that is due each grow."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import click
import yaml

from benchmarks.harness.counters import postgres_count
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, publish, timed
from benchmarks.harness.stack import ROOT, database_option, execute, stack
from benchmarks.scaling import copy_user
from fast_memory.forget.expire import expire
from fast_memory.service import service

# Every rule is on, and none applies to what is stored.
_RETENTION = {"history_days": 365, "messages_days": 365, "messages_until_distilled": True, "max_extracted_memories": 2}
_TABLES = ("users", "memories", "messages", "conversations")  # those that the schedule searches


def use_retention(folder: Path) -> None:
    profile = Path(shutil.copytree(ROOT / "knowledge", folder / "knowledge")) / "profile.yaml"
    profile.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text("utf-8")) | {"retention": _RETENTION}))
    os.environ["FAST_MEMORY_KNOWLEDGE_DIR"] = str(profile.parent)


def store_original(api: Handlers) -> None:
    """A fact, its earlier value and a conversation, with nothing left to do."""
    for city in ("Oslo", "Lima"):
        api.remember("original", {"content": f"Lives in {city}", "key": "home.city"})
    api.load("original", messages=[{"role": "user", "content": "Hello"}])
    expire(service())


def make_due(count: int) -> None:
    """Each of that many users gets an idle conversation and an expired fact."""
    chosen = f"user_id IN (SELECT 'copy-' || number FROM generate_series(1, {count}) number)"
    execute(
        f"UPDATE conversations SET extract_at = now() - random() * interval '1 minute' WHERE {chosen}",
        f"UPDATE memories SET status = 'active', slot = id, expires_at = now() WHERE {chosen} AND position = "
        "(SELECT max(position) FROM memories AS own WHERE own.user_id = memories.user_id)",
    )


def pages_read() -> int:
    """So far, of tables and indexes."""
    pages = "heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read"
    return postgres_count(f"SELECT sum({pages}) FROM pg_statio_user_tables")


def one_run(api: Handlers, stored: int, due: int) -> Row:
    make_due(due)
    execute("VACUUM ANALYZE", "SELECT pg_stat_force_next_flush()")  # or its pages might be counted as the run's
    api.woken.clear()
    reports, before = [], pages_read()
    seconds = timed(lambda: reports.append(expire(service())))
    pages = pages_read() - before
    if (reports[0]["woken"], reports[0]["memories"], reports[0]["complete"]) != (due, due, True):
        raise click.ClickException(f"{due} users had work due, and the run reported {reports[0]}")
    execute("UPDATE conversations SET extract_at = NULL WHERE extract_at IS NOT NULL")
    return {"Users stored": stored, "Users with work due": due, "Pages read": pages, "ms": 1_000 * seconds}


def runs(users: int, due: int) -> Iterator[Row]:
    with handlers() as api:
        execute(*(f"ALTER TABLE {table} SET (autovacuum_enabled = false)" for table in _TABLES))  # it reads pages too
        store_original(api)
        copy_user("original", 1, users // 100, _TABLES)
        yield one_run(api, users // 100, 0)
        copy_user("original", users // 100 + 1, users, _TABLES)
        for count in (0, due // 100, due):
            yield one_run(api, users, count)


@click.command(help=__doc__)
@click.option("--users", type=click.IntRange(10_000), default=1_000_000, show_default=True)
@click.option("--due", type=click.IntRange(100, 10_000), default=5_000, show_default=True, help="In the busiest run.")
@database_option
@json_option
def main(users: int, due: int, database_url: str | None, json_file: Path | None) -> None:
    with stack(database_url) as folder:
        use_retention(folder)
        publish({"One run of the schedule": list(runs(users, due))}, json_file)


if __name__ == "__main__":
    main()
