"""Reads Postgres's own counts of its work."""

from fast_memory.adapters.statements import Rows, Statement
from fast_memory.service import service


def postgres_count(query: str) -> int:
    """The query gives one number. The handlers' one connection is first made to report its own work."""
    service().database.run(Statement("SELECT pg_stat_force_next_flush()", {}))
    return int(service().database.get(Statement(f"SELECT to_json(({query}))", {}).reading(Rows.value)))
