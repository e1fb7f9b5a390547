"""Runs the real `fast-memory` command in a subprocess, cut off from the developer's own settings and data."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from fast_memory import Client

COMMAND = [sys.executable, "-m", "fast_memory_cli"]


def environment(home, **settings):
    kept = {n: v for n, v in os.environ.items() if not n.startswith(("FAST_MEMORY_", "OPENAI_", "AWS_", "POWERTOOLS_"))}
    chosen = {"FAST_MEMORY_HOME": str(home), "FAST_MEMORY_EMBEDDING_MODEL": "none", "AWS_EC2_METADATA_DISABLED": "true"}
    return kept | chosen | settings


def run(home, *arguments, stdin="", **settings):
    """One command, with `home` as both its data folder and its current folder."""
    options = {"cwd": home, "env": environment(home, **settings), "input": stdin, "timeout": 120}
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class Served:
    process: subprocess.Popen
    home: Path
    url: str
    api_key: str
    client: Client


@contextmanager
def starting(home, **settings):
    """`fast-memory serve`, just launched. Its output goes to serve.log in `home`."""
    with (home / "serve.log").open("w") as log:
        options = {"cwd": home, "env": environment(home, **settings), "stdout": log, "stderr": log}
        with subprocess.Popen([*COMMAND, "serve", "--port", "0"], **options) as process:
            try:
                yield process
            finally:
                process.terminate()


@contextmanager
def serving(home, **settings):
    with starting(home, **settings) as process:
        log = home / "serve.log"
        wait_until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None, seconds=120)
        ready = re.search(r"ready at (\S+)", log.read_text())
        assert ready, log.read_text()
        api_key = settings.get("FAST_MEMORY_API_KEY") or (home / "api-key").read_text().strip()
        with Client(ready[1], api_key) as client:
            yield Served(process, home, ready[1], api_key, client)
