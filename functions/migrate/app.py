"""Runs the migrations during a deploy, as a CloudFormation custom resource.

CloudFormation waits for a reply at the event's ResponseURL, so whatever goes wrong must end in one. That is why the
core is imported late: a layer built for the wrong architecture then fails the deploy at once, with its cause.
"""

import json
import time
import traceback
from typing import Any

import urllib3

# Always the same: CloudFormation takes a new id for a new resource.
PHYSICAL_ID = "fast-memory-schema"
SECONDS_TO_REPLY = 20
UPGRADE_SECONDS = 240  # the schedule carries on from there
SECONDS_BETWEEN_TRIES = 5
MOST_REASON_CHARACTERS = 250  # the whole reply may have 4,096 bytes, and an escaped character takes up to 12


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    try:
        applied = [] if event["RequestType"] == "Delete" else _migrate(event, context)
        outcome = {"Status": "SUCCESS", "Reason": f"Applied {', '.join(applied) or 'nothing'}"}
    except Exception as error:
        traceback.print_exc()
        outcome = {"Status": "FAILED", "Reason": f"{type(error).__name__}: {error}"}
    print(json.dumps(outcome))
    _reply(event, outcome)
    return outcome


def _migrate(event: dict[str, Any], context: Any) -> list[str]:
    from fast_memory import deadline
    from fast_memory.service import service
    from fast_memory.store.migrate import migrate
    from fast_memory.upgrade.users import upgrade_after_migrating

    with deadline.within(context.get_remaining_time_in_millis() / 1000 - SECONDS_TO_REPLY):
        _check_embedder()
        _wait_for_database(float(event["ResourceProperties"]["WaitSeconds"]))
        applied = migrate(service().database)
        with deadline.within(UPGRADE_SECONDS):
            upgrade_after_migrating(service())
        return applied


def _check_embedder() -> None:
    """A layer that lacks its model fails the deploy. Otherwise every recall would go by keywords alone."""
    from fast_memory.adapters.local_embeddings import LocalEmbedder
    from fast_memory.service import service

    if isinstance(embedder := service().embedder, LocalEmbedder):
        embedder.load()


def _wait_for_database(seconds: float) -> None:
    """A new proxy, a paused database or a new role's permissions can all take a while."""
    from fast_memory.errors import FastMemoryError
    from fast_memory.service import service

    give_up = time.monotonic() + seconds
    while True:
        try:
            service().database.run()
            return
        except FastMemoryError:
            if time.monotonic() >= give_up:
                raise
            time.sleep(min(SECONDS_BETWEEN_TRIES, seconds))


def _reply(event: dict[str, Any], outcome: dict[str, str]) -> None:
    body = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")} | {
        "PhysicalResourceId": event.get("PhysicalResourceId", PHYSICAL_ID),
        "Status": outcome["Status"],
        "Reason": outcome["Reason"][:MOST_REASON_CHARACTERS],
    }
    retries = urllib3.Retry(3, backoff_factor=0.5, status_forcelist=(500, 502, 503, 504))
    with urllib3.PoolManager(retries=retries, timeout=3) as http:
        # The URL is signed for an empty content type.
        response = http.request("PUT", event["ResponseURL"], body=json.dumps(body), headers={"Content-Type": ""})
    if response.status != 200:
        raise RuntimeError(f"CloudFormation's ResponseURL answered {response.status}")
