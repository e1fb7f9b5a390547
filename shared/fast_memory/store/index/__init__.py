"""The search index: passages, posting lists and vectors."""
