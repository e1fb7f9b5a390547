"""The two contestants of `versus_mem0`, behind the same methods."""
