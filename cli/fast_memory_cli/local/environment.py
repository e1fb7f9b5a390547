"""The environment that the handlers see on this machine: what template.yaml gives them in AWS."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fast_memory.settings import Settings

Changes = Mapping[str, str | None]  # None unsets a variable


@contextmanager
def changed(changes: Changes) -> Iterator[None]:
    earlier = {name: os.environ.get(name) for name in changes}
    _apply(changes)
    try:
        yield
    finally:
        _apply(earlier)


def without(*prefixes: str) -> dict[str, str | None]:
    return {name: None for name in os.environ if name.startswith(prefixes)}


def local_defaults(settings: Settings) -> Changes:
    # The last two are for the local embedding model's libraries, which otherwise report their use to their makers.
    changes = {"FAST_MEMORY_QUEUE_URL": None, "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    if not settings.embedding_model and not settings.uses_openai_itself:
        changes["FAST_MEMORY_EMBEDDING_MODEL"] = "local"
    if settings.embedding_model == "local-multilingual":
        # Read when numpy is imported. Its threads wait for each other, which is many times slower on a busy machine.
        changes["OPENBLAS_NUM_THREADS"] = "1"
    return changes


def for_stand_in(settings: Settings, stand_in: Mapping[str, str]) -> Changes:
    """Points the cache at the stand-in, and hides the user's AWS account unless a setting asks for it."""
    direct = _loopback_without_proxy()
    if settings.uses_aws_account:
        return direct | {name: value for name, value in stand_in.items() if "TABLE" in name or "ENDPOINT" in name}
    return {**without("AWS_"), **direct, **stand_in}


def _loopback_without_proxy() -> dict[str, str]:
    exceptions = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exceptions == "*":
        return {}
    return {"no_proxy": f"{exceptions},127.0.0.1" if exceptions else "127.0.0.1"}


def _apply(changes: Changes) -> None:
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
