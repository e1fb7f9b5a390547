"""`eval`."""

import signal
import sys
from functools import partial
from pathlib import Path

import click

from fast_memory_cli.connect import connect, url_option
from fast_memory_cli.terminal import note, one_line, print_json

_GATE_FAILED = 3
_Price = tuple[float, float] | None
_price_option = partial(click.option, type=click.FloatRange(0, 1e9), nargs=2, metavar="IN OUT")


@click.command("eval", short_help="Measure recall and answers on your own cases.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--extract", is_flag=True, help="Have the model extract facts from the messages first.")
@click.option("--answer", is_flag=True, help="Have the model answer, and judge that against each question's answer.")
@click.option("--judge-model", metavar="NAME", help="Another model of the service's provider, to judge with.")
@_price_option("--price", help="What a million tokens cost, in and out.")
@_price_option("--background-price", help="The same for extraction and summaries, if it differs.")
@_price_option("--judge-price", help="The same for --judge-model.")
@click.option("--min-accuracy", type=click.FloatRange(0, 1), help="Fail if a smaller share of answers is correct.")
@click.option("--min-recall", type=click.FloatRange(0, 1), help="Fail if recall in the top 10 is lower.")
@click.option("--max-false", type=click.IntRange(0), default=0, show_default=True, help="False retrievals to allow.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, with each question that failed.")
@url_option
def eval_command(
    file: Path,
    extract: bool,
    answer: bool,
    judge_model: str | None,
    price: _Price,
    background_price: _Price,
    judge_price: _Price,
    min_accuracy: float | None,
    min_recall: float | None,
    max_false: int,
    as_json: bool,
    url: str | None,
) -> None:
    """Store the cases in FILE (JSON Lines, or .gz), ask their questions, and score what is recalled.

    Without --url it runs on a throwaway service. With one, it makes users of its own there and erases them
    afterwards. Exits with 3 if --min-accuracy, --min-recall or --max-false is missed.

    \b
    {"user_id": "ana", "memories": [{"id": "m1", "content": "Lives in Lisbon"}],
     "questions": [{"question": "Where do I live?", "evidence": ["m1"], "must_not": ["Porto"]}]}
    """
    from rich.console import Console
    from rich.progress import Progress

    from fast_memory_cli.evaluation.cases import read_cases
    from fast_memory_cli.evaluation.report import build_report, model_lines, shortfalls, table, warnings
    from fast_memory_cli.evaluation.runner import Options, run_cases
    from fast_memory_cli.evaluation.spending import Spending, Spent, Work, meter_background_work
    from fast_memory_cli.local.signals import stop_on_signals

    if not answer and (min_accuracy is not None or judge_model or judge_price):
        raise click.UsageError("--min-accuracy, --judge-model and --judge-price need --answer")
    cases, spending = read_cases(file, for_answers=answer), Spending()
    progress = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    # A cancelled CI job must still erase its users.
    with stop_on_signals(signal.SIGTERM, signal.SIGHUP), connect(url, throwaway=True) as client, progress:
        if not url:
            meter_background_work(spending)
        run = run_cases(client, cases, progress, Options(extract, answer, judge_model), spending)

    spent: dict[Work, Spent | None] = {}
    if extract:
        spent["background"] = None if url else spending.of("background", background_price or price)
    if answer:
        spent["answers"] = spending.of("answers", price)
        spent["judge"] = spending.of("judge", judge_price or (None if judge_model else price))
    report = build_report(run, spent)
    if as_json:
        print_json(report)
    else:
        Console().print(table(report))
        for line in model_lines(report):
            click.echo(line)
    for warning in warnings(report):
        note(warning)
    if reasons := shortfalls(report, min_recall, max_false, min_accuracy):
        click.echo("\n".join(map(one_line, reasons)), err=True)
        sys.exit(_GATE_FAILED)
