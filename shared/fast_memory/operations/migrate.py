"""Brings a database up to date with schema/NNN_*.sql."""

from pathlib import Path

from fast_memory.adapters.postgres import Database
from fast_memory.bundled import bundled
from fast_memory.errors import DatabaseUnavailable
from fast_memory.sql import sql

_MOST_SECONDS = 840


def migrate(database: Database, folder: Path | None = None) -> list[str]:
    """Applies what is missing, all of it or none, and returns those files' names."""
    files = sorted((folder or bundled("schema")).glob("[0-9][0-9][0-9]_*.sql"))
    with database.transaction(seconds=_MOST_SECONDS) as transaction:
        *_, ledger = transaction.run(sql("migrations.lock"), sql("migrations.create_ledger"), sql("migrations.applied"))
        missing = [file for file in files if file.name not in ledger.values()]
        for file in missing:
            try:
                transaction.run_script(file.read_text(encoding="utf-8"))
            except DatabaseUnavailable as error:
                raise DatabaseUnavailable(f"migration {file.name} failed: {error}") from None
        transaction.commit(*(sql("migrations.record", name=file.name) for file in missing))
    return [file.name for file in missing]
