"""Times are stored in UTC, and read in the user's zone."""

from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer

Moment = Annotated[datetime, PlainSerializer(lambda time: time.astimezone(UTC).isoformat(), when_used="json")]


def utc_now() -> datetime:
    return datetime.now(UTC)


def in_zone(time: datetime, zone: ZoneInfo) -> datetime:
    """A time with no offset is in the user's zone."""
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
