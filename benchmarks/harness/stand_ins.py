"""The model stub and the cache, in a process of their own. It prints their settings, and serves until stdin closes."""

import json
import sys

from benchmarks.harness.model_stub import model_stub
from fast_memory_cli.local.dynamodb import local_dynamodb

if __name__ == "__main__":
    with model_stub() as url, local_dynamodb() as cache:
        print(json.dumps(cache | {"OPENAI_BASE_URL": url}), flush=True)
        sys.stdin.read()
