"""boto3 clients that keep to the deadline. boto3's own defaults wait a minute, twice as long as a request may take."""

import threading
from functools import cache
from typing import Any

from fast_memory import deadline

_MOST_SECONDS = 1  # to connect, and again to read
_SECONDS_FOR_A_RETRY = 2  # boto3 first sleeps for up to one
_creating = threading.Lock()


class NoAccount(Exception):
    """This process has no AWS region or credentials."""


def aws_client(service_name: str) -> Any:
    """The process's one client for a service. Clients are thread-safe, but creating them is not."""
    with _creating:
        return _client(service_name)


def bedrock_address() -> tuple[str, str]:
    """The region and the endpoint, by boto3's own settings."""
    from botocore.exceptions import BotoCoreError

    try:
        about = aws_client("bedrock-runtime").meta
    except BotoCoreError as error:
        raise NoAccount(f"Bedrock needs AWS_DEFAULT_REGION or an AWS profile ({type(error).__name__})") from None
    return about.region_name, about.endpoint_url.rstrip("/")


def sign_for_bedrock(url: str, body: bytes) -> dict[str, str]:
    """The headers that authorise a POST."""
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.exceptions import BotoCoreError, ClientError

    region, _ = bedrock_address()
    request = AWSRequest("POST", url, data=body)
    try:
        with _creating:
            credentials = _session().get_credentials()
        SigV4Auth(credentials and credentials.get_frozen_credentials(), "bedrock", region).add_auth(request)
    except (BotoCoreError, ClientError) as error:
        raise NoAccount(f"Bedrock needs AWS credentials ({type(error).__name__})") from None
    return dict(request.headers.items())


@cache
def _session() -> Any:
    import boto3

    return boto3.Session()


@cache
def _client(service_name: str) -> Any:
    import boto3
    from botocore.config import Config

    impatient = Config(
        connect_timeout=_MOST_SECONDS,
        read_timeout=_MOST_SECONDS,
        retries={"mode": "standard", "total_max_attempts": 2},
        tcp_keepalive=True,
    )
    client = boto3.client(service_name, config=impatient)  # type: ignore[call-overload]  # the stubs want a literal
    client.meta.events.register("before-send", _fit_to_deadline)
    client.meta.events.register_first(f"needs-retry.{client.meta.service_model.service_id.hyphenize()}", _veto_retry)
    return client


def _fit_to_deadline(request: Any, **_: Any) -> None:
    from botocore.exceptions import ConnectTimeoutError

    if deadline.remaining() <= 0:
        raise ConnectTimeoutError(endpoint_url=request.url)
    request.context["read_timeout"] = deadline.timeout(_MOST_SECONDS)


def _veto_retry(**_: Any) -> bool | None:
    """None leaves it to boto3's own rules."""
    return False if deadline.remaining() < _SECONDS_FOR_A_RETRY else None
