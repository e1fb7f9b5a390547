import pytest

from fast_memory.client import ServiceError
from fast_memory_cli.importers.records import Record
from fast_memory_cli.importers.upload import upload

RECORDS = [("ana", Record(f"item {n}", {"type": "memory", "content": f"Note {n}"})) for n in range(120)]


class SlowService:
    """It runs out of time on more than so many records."""

    def __init__(self, api, most):
        self.api, self.most, self.sizes = api, most, []

    def import_records(self, user_id, records, space_id):
        self.sizes.append(len(records))
        if len(records) > self.most:
            raise ServiceError("timed out", 504, "unexpected_reply")
        return self.api.post("import", user_id=user_id, records=records).body


def test_a_batch_that_times_out_goes_again_in_parts(api):
    service, refused = SlowService(api, most=50), []
    stored = upload(service, [*RECORDS, ("ana", Record("the last", {"type": "memory"}))], refused.append)
    assert (stored.memories, service.sizes) == (120, [121, 50, 50, 21])
    assert [refusal.label for refusal in refused] == ["the last"]


def test_an_outage_ends_the_import_at_the_first_part(api):
    service = SlowService(api, most=0)
    with pytest.raises(ServiceError):
        upload(service, RECORDS, print)
    assert service.sizes == [120, 50]
