"""Answers from memory: the cache, generation and the memory tools."""
