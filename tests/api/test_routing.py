"""The events of an API Gateway that is set up otherwise than the template's."""

import pytest

from fast_memory.api.events import event
from fast_memory_cli.local import gateway


@pytest.mark.parametrize(
    ("path", "stage", "route_key", "parameters", "status"),
    [
        ("/prod/ui", "prod", "GET /ui", None, 200),
        ("/prod/ui/main.js", "prod", "$default", None, 200),
        ("/prod/ui/main.js", "prod", "ANY /ui/{file}", {"file": "main.js"}, 200),
        ("/ui", "u", "GET /ui", None, 200),  # a custom domain leaves the stage out
        ("/prod/ui", "$default", "$default", None, 404),
    ],
)
def test_a_named_stage_is_no_part_of_the_path(path, stage, route_key, parameters, status):
    sent = event("GET", path) | {"routeKey": route_key, "pathParameters": parameters}
    sent["requestContext"]["stage"] = stage
    assert gateway.function("inspector").handler(sent, None)["statusCode"] == status
