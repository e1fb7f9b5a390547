"""Times every feature through each interface, for a small user and a large one. Figures are medians in ms."""

import csv
import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from time import sleep

import click
import urllib3

from benchmarks.harness import text
from benchmarks.harness.features import chat, features
from benchmarks.harness.handlers import Handlers, handlers
from benchmarks.harness.report import Row, json_option, median_ms, publish, timed, verdict
from benchmarks.harness.stack import (
    CLI,
    ROOT,
    child,
    compile_bytecode,
    database_option,
    execute,
    read_line,
    served,
    stack,
)
from benchmarks.harness.wiretap import MODEL
from benchmarks.sides.ours import cold_request
from fast_memory.bundled import bundled
from fast_memory.client import Client
from fast_memory_cli.evaluation.runner import wait_until_settled
from fast_memory_cli.local import gateway
from fast_memory_cli.local.environment import changed
from fast_memory_cli.terminal import note

SMALL = 100
Actions = Mapping[str, Callable[[], object]]


class Timings:
    def __init__(self) -> None:
        self.tables: dict[str, dict[str, dict[str, str | float]]] = defaultdict(lambda: defaultdict(dict))

    def put(self, table: str, work: str, column: str, figure: str | float) -> None:
        self.tables[table][work][column] = figure

    def measure(self, table: str, column: str, actions: Actions, settle: Callable[[], None] = lambda: None) -> None:
        note(f"{table}: {column}")
        for work, action in actions.items():
            self.put(table, work, column, median_ms(action, most_runs=15, seconds=0.25))
            settle()

    def rows(self) -> dict[str, list[Row]]:
        return {title: [{"Work": work, **row} for work, row in rows.items()] for title, rows in self.tables.items()}


def expiry_ms(api: Handlers, size: int) -> float:
    """Expiry has no route, and runs once for each set of rows."""
    api.load(f"expiring-{size}", [{"content": fact, "ttl_seconds": 1} for fact in text.take(text.facts(), size)])
    sleep(1)
    reports = []
    seconds = timed(lambda: reports.append(gateway.function("expire").handler({}, None)))
    if reports[0]["memories"] != size:
        raise click.ClickException(f"expire was to delete {size} memories: {reports[0]}")
    return 1_000 * seconds


def time_plain_http(timings: Timings, url: str, user: str, column: str) -> None:
    """Without our client. The chat endpoint should add less than two recalls to the model's own time."""
    questions, streamed = text.questions(f"http-{user}"), {"stream": True}
    with urllib3.PoolManager(headers={"Authorization": f"Bearer {os.environ['FAST_MEMORY_API_KEY']}"}) as pool:

        def send(target: str, body: object = None) -> bytes:
            if (reply := pool.request("POST" if body else "GET", target, json=body)).status != 200:
                raise click.ClickException(f"{target} gave {reply.status}")
            return reply.data

        files = [f"/ui/{path.name}" for path in (bundled("functions") / "inspector/static").glob("*.*s")]
        actions: Actions = {
            "Recall": lambda: send(f"{url}/v1/recall", {"user_id": user, "query": next(questions)}),
            "Chat endpoint": lambda: send(f"{url}/v1/chat/completions", chat(user, next(questions))),
            "Chat endpoint, streamed": lambda: send(
                f"{url}/v1/chat/completions", chat(user, next(questions)) | streamed
            ),
            "Responses endpoint, streamed": lambda: send(
                f"{url}/v1/responses", {"user": user, "input": next(questions)} | streamed
            ),
            "The model alone": lambda: send(f"{os.environ[MODEL]}/chat/completions", chat(user, next(questions))),
            "The inspector's page, scripts and styles": lambda: [send(url + path) for path in ("/ui", *files)],
            "The OpenAPI file": lambda: send(f"{url}/openapi.json"),
        }
        figures = {work: median_ms(action) for work, action in actions.items()}
    added = (figures["Chat endpoint"] - figures["The model alone"]) / figures["Recall"]
    for work, figure in figures.items():
        timings.put("Plain HTTP", work, column, figure)
    timings.put("Plain HTTP", "Chat's overhead, in recalls (under 2)", column, f"{added:.2f}, {verdict(added < 2)}")


def commands(folder: Path, user: str) -> Actions:
    """Whole processes, which find the running server by themselves."""
    facts, numbers = text.facts("cli"), count()

    def run(*arguments: str) -> None:
        if (result := subprocess.run([*CLI, *arguments], cwd=folder, capture_output=True, text=True)).returncode:
            raise click.ClickException(result.stderr)

    return {
        "--help": partial(run, "--help"),
        "recall": partial(run, "recall", "--user", user, "Where do I go climbing?"),
        "remember": lambda: run("remember", "--user", user, next(facts)),
        "list": partial(run, "list", "--user", user),
        "forget --key": partial(run, "forget", "--user", user, "--key", "home.city"),
        "export": partial(run, "export", "--user", user, "--output", "export.json"),
        "import": lambda: run("import", "export.json", "--user", f"{user}-{next(numbers)}"),
    }


def time_mcp(timings: Timings, folder: Path, user: str, column: str) -> None:
    questions, facts, ids = text.questions("mcp"), text.facts("mcp"), count()
    with child([*CLI, "mcp", "--user", user], cwd=folder) as server:

        def ask(method: str, **parameters: object) -> None:
            request = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": parameters}
            reply = json.loads(read_line(server, after_sending=request))
            if "error" in reply or reply["result"].get("isError"):
                raise click.ClickException(f"MCP's {method} failed: {reply}")

        host = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "benchmark", "version": "1"},
        }
        timings.put("MCP", "Start", column, 1_000 * timed(lambda: ask("initialize", **host)))
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
        actions: Actions = {
            "List the tools": partial(ask, "tools/list"),
            "Recall": lambda: ask("tools/call", name="recall_memory", arguments={"query": next(questions)}),
            "Save": lambda: ask("tools/call", name="save_memory", arguments={"content": next(facts)}),
        }
        timings.measure("MCP", column, actions)


def time_catalog(timings: Timings, folder: Path, user: str, rows: int) -> None:
    knowledge = folder / f"knowledge-{rows}"
    knowledge.mkdir()
    with (knowledge / "catalog.csv").open("w", newline="") as file:
        entries = enumerate(text.take(text.facts("catalog"), rows))
        lines = ((f"item-{n}", f"Item {n}", fact, f"model {n}|article {n}", n) for n, fact in entries)
        csv.writer(file).writerows([("key", "title", "text", "aliases", "price"), *lines])
    questions = (f"{question} Would model 7 do?" for question in text.questions(str(rows)))
    with changed({"FAST_MEMORY_KNOWLEDGE_DIR": str(knowledge)}), handlers() as api:
        actions: Actions = {
            "A process that makes one recall": lambda: cold_request("/v1/recall", user_id=user, query=next(questions)),
            "Answer, generated": lambda: api.answer(user, next(questions))["knowledge_keys"][0],
        }
        timings.measure("catalog.csv", f"{rows:,} rows", actions)


def settle_server(client: Client, settled: set[str]) -> None:
    """Waits for the embedding of what was just stored in bulk, which would otherwise run beside the next timing."""
    new = {user["user_id"] for user in client.users()} - settled
    wait_until_settled(client, list(new))
    settled |= new


@click.command(help=__doc__)
@click.option("--large", type=click.IntRange(200, 50_000), default=5_000, show_default=True, help="Memories held.")
@database_option
@json_option
def main(large: int, database_url: str | None, json_file: Path | None) -> None:
    users = {f"user-{size}": size for size in (SMALL, large)}
    timings = Timings()
    compile_bytecode()
    with stack(database_url) as folder, changed({"FAST_MEMORY_KNOWLEDGE_DIR": str(ROOT / "knowledge/examples/shop")}):
        with handlers() as api:
            for user, size in users.items():
                api.load(user, text.take(text.facts(), size), text.messages(size))
            execute("VACUUM ANALYZE")
            for user, size in users.items():
                column = f"Handler, {size:,}"
                timings.measure("Features", column, features(api, user, size, f"handler-{size}"), api.drain)
                timings.put("Features", "Expire as many memories", column, expiry_ms(api, size))
        for rows in (30, 5_000):
            time_catalog(timings, folder, f"user-{SMALL}", rows)
        with served(folder) as client:
            settle = partial(settle_server, client, set(users))
            for user, size in users.items():
                timings.measure("Features", f"Client, {size:,}", features(client, user, size, f"client-{size}"), settle)
                time_plain_http(timings, client.url, user, f"{size:,}")
                time_mcp(timings, folder, user, f"{size:,}")
                timings.measure("Commands", f"{size:,}", commands(folder, user), settle)
    publish(timings.rows(), json_file)


if __name__ == "__main__":
    main()
