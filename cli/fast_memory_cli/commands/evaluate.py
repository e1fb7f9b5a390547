"""`eval`."""

import signal
import sys
from pathlib import Path

import click

from fast_memory_cli.connect import connect, url_option
from fast_memory_cli.terminal import note, one_line, print_json

_GATE_FAILED = 3


@click.command("eval", short_help="Measure recall on your own cases.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--min-recall", type=click.FloatRange(0, 1), help="Fail if recall in the top 10 is lower.")
@click.option("--max-false", type=click.IntRange(0), default=0, show_default=True, help="False retrievals to allow.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, with each question that failed.")
@url_option
def eval_command(file: Path, min_recall: float | None, max_false: int, as_json: bool, url: str | None) -> None:
    """Store the cases in FILE (JSON Lines, or .gz), ask their questions, and score what is recalled.

    Without --url it runs on a throwaway service. With one, it makes users of its own there and erases them
    afterwards. Exits with 3 if --min-recall or --max-false is missed.

    \b
    {"user_id": "ana", "memories": [{"id": "m1", "content": "Lives in Lisbon"}],
     "questions": [{"question": "Where do I live?", "evidence": ["m1"], "must_not": ["Porto"]}]}
    """
    from rich.console import Console
    from rich.progress import Progress

    from fast_memory_cli.evaluation.cases import read_cases
    from fast_memory_cli.evaluation.report import build_report, shortfalls, table
    from fast_memory_cli.evaluation.runner import run_cases
    from fast_memory_cli.local.signals import stop_on_signals

    cases = read_cases(file)
    progress = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    # A cancelled CI job must still erase its users.
    with stop_on_signals(signal.SIGTERM, signal.SIGHUP), connect(url, throwaway=True) as client, progress:
        report = build_report(run_cases(client, cases, progress))

    if as_json:
        print_json(report)
    else:
        Console().print(table(report))
    if report["degraded"]:
        note(f"Some questions were answered without {' and '.join(report['degraded'])}, so recall may be lower.")
    if reasons := shortfalls(report, min_recall, max_false):
        click.echo("\n".join(map(one_line, reasons)), err=True)
        sys.exit(_GATE_FAILED)
