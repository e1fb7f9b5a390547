"""`fast-memory export` and `fast-memory import`."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from fast_memory_cli.connect import check_one_owner, connect, space_option, url_option, user_option
from fast_memory_cli.terminal import counted, json_option, note, one_line, print_json

if TYPE_CHECKING:
    from fast_memory_cli.importers.survey import Estimate

_SOME_REFUSED = 3


@click.command("export")
@user_option
@space_option
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--json", "as_json", is_flag=True, help="With --output, print the count as JSON.")
@url_option
def export_command(
    user_id: str | None, space_id: str | None, output: Path | None, as_json: bool, url: str | None
) -> None:
    """Write all that is held on a user, as JSON.

    `fast-memory import` reads it back whole, history and dates included.
    """
    check_one_owner(user_id, space_id)
    with connect(url) as client:
        records = client.export(user_id, space_id=space_id)
        if (first := next(records, None)) is None:
            whose = f"the space {space_id}" if user_id is None else f"the user {user_id}"
            raise click.ClickException(one_line(f"nothing is held on {whose}"))
        with _destination(output) as file, _progress("Exporting", None, hidden=file.isatty()) as advance:
            count = _write(chain([first], records), file, advance)
    if output and as_json:
        print_json({"records": count, "file": str(output)})
    elif output:
        note(f"Wrote {counted(count, 'record')} to {output}.")


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--user", "user_id", metavar="ID", help="Who gets it. Of a file with several users, only this one's.")
@space_option
@click.option(
    "--extract/--no-extract",
    default=None,
    help="Have the model draw facts from ChatGPT's or Claude's messages, which costs money. "
    "The default is to ask at a terminal, and otherwise not to.",
)
@click.option("-y", "--yes", is_flag=True, help="With --extract, accept the estimate without being asked.")
@click.option("--dry-run", is_flag=True, help="Read, count and estimate; store nothing.")
@json_option
@url_option
def import_command(
    files: tuple[Path, ...],
    user_id: str | None,
    space_id: str | None,
    extract: bool | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    url: str | None,
) -> None:
    """Read an export of fast-memory, Mem0, ChatGPT or Claude.

    FILE is JSON, a zip or an unpacked folder. Dates are kept, and a second run adds nothing, so an import that was
    interrupted can be run again. Exits with 3 if some records were refused and the rest stored.
    """
    from fast_memory_cli.importers import formats
    from fast_memory_cli.importers.files import documents
    from fast_memory_cli.importers.report import Report
    from fast_memory_cli.importers.survey import survey
    from fast_memory_cli.importers.upload import upload

    if space_id is not None:
        check_one_owner(user_id, space_id)
    report = Report(announce=lambda refused: note(f"Refused {refused.label}: {refused.reason}"))
    with documents(files) as found:
        size = sum(document.size for document in found)
        with _progress("Checking", size) as advance:
            surveyed = survey(formats.read(found, advance))
        destinations = surveyed.destinations(user_id if space_id is None else space_id)
        estimate = surveyed.extraction
        extract = bool(estimate.messages) and not dry_run and _agreed_to_extract(estimate, extract, yes)

        with _progress("Counting" if dry_run else "Importing", size) as advance:
            accepted = report.accepted(formats.read(found, advance), destinations, extract=extract)
            if dry_run:
                counts = {"records": sum(1 for _ in accepted)}
            else:
                with connect(url) as client:
                    counts = asdict(upload(client, accepted, report.refuse, to_spaces=space_id is not None))

    result = {
        **counts,
        "users": len(set(destinations.values())),
        "refused_count": report.refused_count,
        "refused": [{"record": refused.label, "reason": refused.reason} for refused in report.refused],
        "left_out": dict(report.left_out),
        "extraction": {"requested": extract, **asdict(estimate)},
        "dry_run": dry_run,
    }
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(_summary(result, estimate, "user" if space_id is None else "space")))
    if report.refused_count:
        sys.exit(_SOME_REFUSED)


def _agreed_to_extract(estimate: "Estimate", wanted: bool | None, yes: bool) -> bool:
    if wanted is False:
        return False
    note(_cost(estimate))
    if yes:
        return bool(wanted)
    if sys.stdin.isatty():
        return click.confirm("Extract facts? The messages are searchable either way.", abort=bool(wanted), err=True)
    if wanted:
        raise click.ClickException("nothing was imported: add --yes to accept this estimate")
    return False


def _cost(estimate: "Estimate") -> str:
    return (
        f"Extraction over {counted(estimate.messages, 'message')} takes about "
        f"{counted(estimate.model_calls, 'model call')} and {counted(estimate.input_tokens, 'input token')}."
    )


def _summary(result: dict[str, Any], estimate: "Estimate", owner: str) -> Iterator[str]:
    users = counted(result["users"], owner)
    if result["dry_run"]:
        yield f"Read {counted(result['records'], 'record')} of {users}. Nothing was stored."
        if estimate.messages:
            yield _cost(estimate)
    else:
        memories, messages = counted(result["memories"], "memory", "memories"), counted(result["messages"], "message")
        yield f"Imported {memories} and {messages} for {users}."
        if result["skipped"]:
            yield f"Skipped, as seen before or expired: {result['skipped']:,}."
        if result["extraction"]["requested"]:
            yield "Facts are extracted in the background, while the service runs with a model."
        elif estimate.messages:
            yield "No facts were extracted: that takes --extract."
    for reason, count in result["left_out"].items():
        yield f"Left out {reason}: {count:,}."
    if result["refused_count"]:
        yield f"Refused: {result['refused_count']:,}."


def _write(records: Iterable[dict[str, Any]], file: IO[bytes], advance: Callable[[int], None]) -> int:
    """One JSON document, so that a file cut short is noticed, with a record on each line, for grep and diff."""
    escaped = file.isatty()
    count = 0
    file.write(b'{"records": [')
    for count, record in enumerate(records, 1):
        file.write((b",\n" if count > 1 else b"\n") + json.dumps(record, ensure_ascii=escaped).encode())
        advance(1)
    file.write(b"\n]}\n")
    file.flush()
    return count


@contextmanager
def _destination(path: Path | None) -> Iterator[IO[bytes]]:
    """A file is readable only by its owner, and replaces an earlier one only once it is whole."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            yield file
    else:
        path = path.resolve()
        if not path.parent.is_dir():
            raise click.ClickException(one_line(f"there is no folder {path.parent}"))
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                yield file
            draft.replace(path)


@contextmanager
def _progress(title: str, total: int | None, *, hidden: bool = False) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal."""
    if hidden or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = Progress.get_default_columns() if total else (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(title, total=total)
        yield lambda amount: progress.advance(task, amount)
