from threading import Barrier

from fast_memory import observability
from tests.support.harness import at_once


def test_requests_that_overlap_are_each_answered_from_their_own_event(api, monkeypatch):
    for number in range(4):
        api.remember(f"Has locker {number}", user_id=f"user-{number}")
    everyone = Barrier(4)
    # A route makes a note just before it reads its event, so all four events have been set by then.
    monkeypatch.setattr(observability, "note", lambda **fields: "route" in fields and everyone.wait(20))

    found = at_once(4, lambda number: api.contents(user_id=f"user-{number}"))
    assert found == [[f"Has locker {number}"] for number in range(4)]
