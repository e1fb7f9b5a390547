"""Measurements, each run as `python -m benchmarks.NAME`. See README.md."""
