"""A large user's passages, copied many to a row, so that a recall reads a few rows and not thousands.

Whatever changes a passage before the user's `packed_through` must pack its block again, in the same transaction.
Whatever moves the revision moves `packed_revision` with it. Release 0.1.0 does neither, so where the two differ a
recall does without the packs, and the next write or the schedule makes them anew.
"""

from collections.abc import Iterable
from datetime import datetime

from fast_memory.adapters.statements import SqlFile, Statement

_sql = SqlFile(__file__)
PACK_SIZE = 64  # positions; with their signs they about fill a page
FEWEST_PACKED = 256  # fewer are as quickly read one by one


def packable(next_position: int) -> int:
    """Where the last full block ends. The block that is still growing is left unpacked."""
    return next_position - next_position % PACK_SIZE if next_position >= FEWEST_PACKED else 0


def repack(user_id: str, positions: Iterable[int], lease: datetime | None = None) -> list[Statement]:
    """Packs the blocks of these positions. With a `lease`, it does so only if that is the user's: see embedding.py."""
    starts = sorted({position - position % PACK_SIZE for position in positions})
    blocks = {"user_id": user_id, "starts": starts, "size": PACK_SIZE, "lease": lease}
    return [_sql("unpack", **blocks), _sql("pack", **blocks)] if starts else []
