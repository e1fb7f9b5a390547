"""The client for the parts that are kept in DynamoDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fast_memory.adapters.aws import aws_client
from fast_memory.errors import Unavailable


@contextmanager
def dynamodb(part: str, unavailable: type[Unavailable]) -> Iterator[Any]:
    """Within the block, an error of boto3's becomes the part's own."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield aws_client("dynamodb")
    except (BotoCoreError, ClientError) as error:
        raise unavailable(f"{part} failed with {type(error).__name__}") from None
