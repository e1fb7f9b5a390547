"""The fast-memory command."""
