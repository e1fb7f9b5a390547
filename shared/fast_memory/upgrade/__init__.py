"""Brings what an earlier release stored up to date, where that takes more than SQL."""
