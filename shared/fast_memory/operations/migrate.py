"""Brings a database up to date with schema/NNN_*.sql."""

from pathlib import Path

from fast_memory.adapters.postgres import Database
from fast_memory.bundled import bundled
from fast_memory.errors import ConfigurationError, DatabaseUnavailable
from fast_memory.sql import sql

_MOST_SECONDS = 840


def migrate(database: Database, folder: Path | None = None) -> list[str]:
    """Applies what is missing, all of it or none, and returns those files' names."""
    files = sorted((folder or bundled("schema")).glob("[0-9][0-9][0-9]_*.sql"))
    with database.transaction(seconds=_MOST_SECONDS) as transaction:
        encoding, *_, ledger = transaction.run(
            *(sql(f"migrations.{name}") for name in ("encoding", "lock", "create_ledger", "applied"))
        )
        if encoding.value() != "UTF8":
            raise ConfigurationError(f"the database's encoding is {encoding.value()}; create one with ENCODING 'UTF8'")
        missing = [file for file in files if file.name not in ledger.values()]
        for file in missing:
            try:
                transaction.run_script(file.read_text(encoding="utf-8"))
            except DatabaseUnavailable as error:
                raise DatabaseUnavailable(f"migration {file.name} failed: {error}") from None
        transaction.commit(*(sql("migrations.record", name=file.name) for file in missing))
    return [file.name for file in missing]
