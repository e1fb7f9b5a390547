"""The catalog in Postgres: publishing it, reading the version in use, and its vectors."""
