"""Logs, metrics and errors hold ids and counts, and nothing that a user or the owner would keep to themselves."""

import hashlib
import json
from urllib.parse import urlsplit

from tests.promises.residue import extract_my_facts
from tests.support.fake_model import Raw, calls
from tests.support.harness import KEY, user

WHO, TEXT, MODEL_KEY = "ana@example.com", "Zephyria", "the-model-key"


def test_neither_success_nor_failure_gives_anything_away(api, model, logs, database_url, database_link, cache_link):
    api.configure(OPENAI_API_KEY=MODEL_KEY, FAST_MEMORY_EMBEDDING_MODEL="fake")
    model.always["extraction"] = extract_my_facts
    errors = []

    def use_every_route():
        named = {"user_id": WHO, "session_id": TEXT}
        replies = [
            api.post("remember", user_id=WHO, memories=[{"content": TEXT, "key": TEXT}]),
            api.post("remember", **named, messages=[user(f"My town is {TEXT}")], extract="now"),
            api.post("recall", **named, query=TEXT),
            api.post("answer", user_id=WHO, question=TEXT),
            api.post("answer", **named, question=TEXT, headers={"Idempotency-Key": f"{TEXT}{len(errors)}"}),
            api.post("tools/call", **named, name=TEXT, turn_id=TEXT),
            api.post("import", user_id=WHO, records=[{"type": TEXT}]),
            api.request("GET", f"/v1/memories/{TEXT}", user_id=WHO),
            api.request("GET", f"/v1/knowledge/{TEXT}"),
            api.request("GET", f"/{TEXT}"),
            api.request("POST", "/v1/recall", f'{{"query": "{TEXT}'.encode()),
            api.request("POST", "/v1/recall", {"user_id": WHO}, bearer=TEXT),
            api.post("recall", user_id=WHO, query=TEXT, limit=TEXT),
            api.post("forget", user_id=WHO, query=TEXT),
            api.post("forget", user_id=WHO, keys=[TEXT]),
        ]
        errors.extend(reply for reply in replies if reply.status != 200)
        api.request("POST", "/v1/chat/completions", {"user": WHO, "messages": [user(TEXT)]})
        api.request("POST", "/v1/responses", {"user": WHO, "input": TEXT, "stream": True})

    memory_id = api.remember(f"Lives in {TEXT}", WHO)["memory"]["id"]
    model.script("answer", "Hello", calls(TEXT, content=TEXT))
    use_every_route()
    api.tick()
    for status in (200, 400, 401):  # providers quote the prompt and the key in their errors
        quoting = Raw(status, json.dumps({"error": {"message": f"{TEXT} {MODEL_KEY}"}}).encode())
        model.always = dict.fromkeys(("answer", "extraction", "embedding"), quoting)
        cache_link.state = "down"
        use_every_route()
    # A row that this code cannot read: pydantic's message quotes it.
    api.sql("UPDATE memories SET kind = content")
    errors.append(api.request("GET", "/v1/memories", user_id=WHO))
    database_link.state = "down"
    use_every_route()

    assert {reply.status for reply in errors} >= {400, 401, 404, 422, 500, 503}
    written = logs()
    for private in (WHO, TEXT, KEY, MODEL_KEY, "postgresql:", urlsplit(database_url).password or KEY):
        assert private.lower() not in f"{written} {errors}".lower()
    for useful in (memory_id, hashlib.sha256(WHO.encode()).hexdigest()[:16], "CloudWatchMetrics", "ValidationError"):
        assert useful in written
