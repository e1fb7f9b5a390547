"""A stand-in for the cache table: moto's DynamoDB on a loopback port. It holds its items in memory."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from moto.core.request import Request as MotoRequest
from moto.dynamodb.responses import DynamoHandler

from fast_memory.api.http_server import Reply, Request, listen, serving, url_of
from fast_memory_cli.local.environment import changed, without

_REGION = "us-east-1"
_NO_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_DEFAULT_REGION": _REGION,
    "AWS_REGION": _REGION,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
}
_MOST_BODY_BYTES = 16 * 2**20  # DynamoDB's own limit


@contextmanager
def local_dynamodb() -> Iterator[dict[str, str]]:
    """Yields the environment variables that point boto3, and the service, at an empty cache table."""
    table = f"fast-memory-cache-{uuid4().hex[:8]}"  # moto's tables are shared by the whole process
    with changed(without("AWS_") | _NO_ACCOUNT):  # at its first call moto reads the AWS profile
        _call(
            "CreateTable",
            TableName=table,
            BillingMode="PAY_PER_REQUEST",
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "sk")],
        )
    # One thread, because moto checks a condition and writes in two steps, and the lease needs them to be one.
    with listen("127.0.0.1", 0) as listener, serving(listener, _respond, threads=1, most_body_bytes=_MOST_BODY_BYTES):
        yield {
            "FAST_MEMORY_CACHE_TABLE": table,
            "AWS_ENDPOINT_URL_DYNAMODB": url_of(listener),
            "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
            **_NO_ACCOUNT,
        }


def _call(action: str, **parameters: object) -> None:
    headers = {"x-amz-target": f"DynamoDB_20120810.{action}", "content-type": "application/x-amz-json-1.0"}
    reply = _respond(Request("POST", "/", "", headers, json.dumps(parameters).encode()))
    assert reply.status == 200, reply.body


def _respond(request: Request) -> Reply:
    """Calls moto's DynamoDB directly: its own server needs Flask, and loads the routes of every AWS service."""
    # moto keeps a set of tables for each region, and reads the region from the host's name. No connection is made.
    headers = request.headers | {"host": f"dynamodb.{_REGION}.amazonaws.com"}
    translated = MotoRequest.from_values(method=request.method, headers=headers, data=request.body)
    status, reply_headers, body = DynamoHandler.dispatch(translated)
    kept = {name: value for name, value in reply_headers.items() if name.lower().startswith(("x-amz", "content-type"))}
    return Reply(status, kept, body.encode() if isinstance(body, str) else body)
