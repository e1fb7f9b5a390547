"""Results as Markdown on standard output, and as JSON in a file."""

import json
import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

import click

Row = Mapping[str, str | float | None]

json_option = click.option(
    "--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Also write the results to this file."
)


def publish(tables: Mapping[str, Sequence[Row]], json_file: Path | None, **versions: str) -> None:
    setting = {"Machine": f"{platform.platform()}, {os.cpu_count()} cores", "Python": platform.python_version()}
    setting |= versions
    for title, rows in tables.items():
        if rows:
            click.echo(f"### {title}\n\n{_markdown(rows)}\n")
    click.echo("; ".join(f"{name}: {value}" for name, value in setting.items()))
    if json_file:
        json_file.write_text(json.dumps({"setting": setting, "tables": tables}, indent=2) + "\n")


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def median_ms(action: Callable[[], object], *, most_runs: int = 30, seconds: float = 0.5) -> float:
    """After one run to warm up: at least three runs, and more while there is time."""
    action()
    times: list[float] = []
    while len(times) < 3 or (len(times) < most_runs and sum(times) < seconds):
        times.append(timed(action))
    return 1_000 * median(times)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _markdown(rows: Sequence[Row]) -> str:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings), *([_cell(row.get(heading)) for heading in headings] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"
