"""Brings a database up to date with schema/NNN_*.sql."""

from pathlib import Path

from fast_memory.adapters.postgres import Database
from fast_memory.adapters.statements import Rows, SqlFile
from fast_memory.bundled import bundled
from fast_memory.errors import ConfigurationError, DatabaseUnavailable

_sql = SqlFile(__file__)
_MOST_SECONDS = 840


def migrate(database: Database, folder: Path | None = None) -> list[str]:
    """Applies what is missing, all of it or none, and returns those files' names."""
    files = sorted((folder or bundled("schema")).glob("[0-9][0-9][0-9]_*.sql"))
    with database.transaction(seconds=_MOST_SECONDS) as transaction:
        encoding, applied = _sql("encoding").reading(Rows.value), _sql("applied").reading(Rows.values)
        transaction.run(encoding, _sql("lock"), _sql("create_ledger"), applied)
        if encoding.result != "UTF8":
            raise ConfigurationError(f"the database's encoding is {encoding.result}; create one with ENCODING 'UTF8'")
        missing = [file for file in files if file.name not in applied.result]
        for file in missing:
            try:
                transaction.run_script(file.read_text(encoding="utf-8"))
            except DatabaseUnavailable as error:
                raise DatabaseUnavailable(f"migration {file.name} failed: {error}") from None
        transaction.commit(*(_sql("record", name=file.name) for file in missing))
    return [file.name for file in missing]
