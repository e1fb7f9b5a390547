"""Forgetting: by id, key, conversation or user."""

from typing import Any

from fast_memory import replies
from fast_memory.api.app import Api
from fast_memory.api.call import Call
from fast_memory.forget.forget import forget
from fast_memory.records.requests import ForgetRequest

app = Api()


@app.operation("POST", "/v1/forget")
def post_forget(call: Call, body: ForgetRequest) -> replies.Forgotten:
    """Forget, and count what went. A dry run lists it and changes nothing."""
    return forget(call.service, call.caller(body), body)


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return app.resolve(event, context)
