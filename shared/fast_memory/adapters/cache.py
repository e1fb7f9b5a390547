"""The answer cache in DynamoDB. Nothing in it is needed, and nothing can be read without the user's current secret."""

import hashlib
import time
from functools import partial
from typing import Any

from fast_memory import deadline
from fast_memory.adapters.cipher import seal, secret_name, unseal
from fast_memory.adapters.dynamodb import dynamodb
from fast_memory.errors import CacheUnavailable
from fast_memory.records.rows import User

_MOST_ENTRY_BYTES = 390_000  # an item holds 400 KB
_BATCH = 25
_dynamodb = partial(dynamodb, "the cache", CacheUnavailable)


class Cache:
    def __init__(self, table: str, ttl_seconds: int) -> None:
        self._table = table
        self._ttl_seconds = ttl_seconds

    def get(self, user: User, key: str) -> Any:
        """The entry, or None if there is none, or only a lease."""
        with _dynamodb() as client:
            item = client.get_item(TableName=self._table, Key=_key(user.user_id, key), ConsistentRead=True).get("Item")
        # DynamoDB goes on returning an expired item for days.
        if not item or "entry" not in item or int(item["expires"]["N"]) <= time.time():
            return None
        if (entry := unseal(user, key, item["entry"]["B"])) is None:
            self._delete(user.user_id, key)  # or no lease could be taken until it expired
        return entry

    def put(self, user: User, key: str, entry: Any) -> bool:
        """Replaces the lease, if there is one. False if the entry is too large to keep."""
        sealed = seal(user, key, entry)
        if len(sealed) > _MOST_ENTRY_BYTES:
            return False
        item = _item(user, key) | {"entry": {"B": sealed}, "expires": _after(self._ttl_seconds)}
        with _dynamodb() as client:
            client.put_item(TableName=self._table, Item=item)
        return True

    def lease(self, user: User, key: str, holder: str, seconds: float) -> bool:
        """Takes the right to generate this entry, unless it exists or someone else holds that right."""
        with _dynamodb() as client:
            try:
                client.put_item(
                    TableName=self._table,
                    Item=_item(user, key) | {"holder": {"S": holder}, "expires": _after(seconds)},
                    # The holder is compared because boto3 may repeat a request that got through.
                    ConditionExpression="attribute_not_exists(pk) OR expires <= :now OR holder = :holder",
                    ExpressionAttributeValues={":now": _after(0), ":holder": {"S": holder}},
                )
            except client.exceptions.ConditionalCheckFailedException:
                return False
        return True

    def release(self, user: User, key: str, holder: str) -> None:
        self._delete(
            user.user_id,
            key,
            ConditionExpression="holder = :holder",
            ExpressionAttributeValues={":holder": {"S": holder}},
        )

    def purge(self, user_id: str, sparing: User | None = None) -> None:
        """Deletes the user's entries until the deadline, but for those under the secret that `sparing` has."""
        spared = {"S": secret_name(sparing)} if sparing else {}
        with _dynamodb() as client:
            pages = client.get_paginator("query").paginate(
                TableName=self._table,
                KeyConditionExpression="pk = :pk",
                ExpressionAttributeValues={":pk": _key(user_id, "")["pk"]},
                ProjectionExpression="pk, sk, secret_name",
                ConsistentRead=True,
            )
            for page in pages:
                stale = [item for item in page["Items"] if item.pop("secret_name", None) != spared]
                waiting = [{"DeleteRequest": {"Key": key}} for key in stale]
                while waiting:
                    if deadline.remaining() <= 0:
                        raise CacheUnavailable("the cache could not be emptied in time")
                    reply = client.batch_write_item(RequestItems={self._table: waiting[:_BATCH]})
                    unprocessed = reply.get("UnprocessedItems", {}).get(self._table, [])
                    waiting = waiting[_BATCH:] + unprocessed
                    time.sleep(0.1 if unprocessed else 0)

    def _delete(self, user_id: str, key: str, **condition: Any) -> None:
        with _dynamodb() as client:
            try:
                client.delete_item(TableName=self._table, Key=_key(user_id, key), **condition)
            except client.exceptions.ConditionalCheckFailedException:
                return


def _key(user_id: str, key: str) -> dict[str, Any]:
    return {"pk": {"S": hashlib.sha256(user_id.encode()).hexdigest()}, "sk": {"S": key}}


def _item(user: User, key: str) -> dict[str, Any]:
    return _key(user.user_id, key) | {"secret_name": {"S": secret_name(user)}}


def _after(seconds: float) -> dict[str, str]:
    return {"N": str(int(time.time() + seconds))}
