"""Postgres as the capabilities use it: the user's lock, typed reads, the search index and migrations."""
