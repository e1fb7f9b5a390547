"""A provider's failure is named, and is tried again only when that can help."""

from email.utils import formatdate

import openai
import pytest

from fast_memory import Client, ServiceError, observability
from fast_memory.adapters import openai_model
from tests.adapters.imitation import SAID, refuses
from tests.cli.running import wait_until
from tests.support.harness import KEY, USER, user

NO_QUOTA = refuses("You exceeded your quota", 429, code="insufficient_quota")
WRONG_KEY = refuses("Incorrect API key: sk-abc", 401, code="invalid_api_key")


@pytest.fixture
def ask_through_the_sdk(live):
    with openai.OpenAI(base_url=f"{live.url}/v1", api_key=KEY) as sdk:  # which retries twice by default
        yield lambda: sdk.chat.completions.create(model="m", user=USER, messages=[user("Hi")])


@pytest.fixture
def noted(monkeypatch):
    """What goes into log lines."""
    fields = {}
    monkeypatch.setattr(observability, "note", lambda **more: fields.update(more))
    return fields


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (NO_QUOTA, "out of quota or credit .status 429, code insufficient_quota"),
        (refuses("Insufficient Balance", 402), "out of quota or credit"),
        (refuses("Your credit balance is too low"), "out of quota or credit"),
        (WRONG_KEY, "does not accept the key or the role .status 401, code invalid_api_key"),
        (refuses("Not valid", details=[{"reason": "API_KEY_INVALID"}]), "does not accept the key"),
        ((403, {"x-amzn-ErrorType": "AccessDeniedException:http://x/"}, {}), "code AccessDeniedException"),
    ],
)
def test_what_needs_the_owner_is_named_and_not_retried(provider, ask_through_the_sdk, live, refusal, cause):
    provider.habit = lambda request: refusal
    with pytest.raises(openai.InternalServerError, match=cause):
        ask_through_the_sdk()
    with Client(live.url, KEY) as client, pytest.raises(ServiceError, match=cause):
        client.answer(USER, "Why?")
    assert len(provider.calls) == 2


def test_a_slow_model_is_called_once(provider, ask_through_the_sdk, monkeypatch, silence):
    monkeypatch.setattr(openai_model, "_MOST_SECONDS", 0.3)
    provider.habit = silence
    with pytest.raises(openai.InternalServerError, match="did not answer in time"):
        ask_through_the_sdk()
    assert len(wait_until(lambda: provider.calls)) == 1


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": "40"}, 40),
        (429, {"Retry-After": formatdate(1_907_496_040, usegmt=True)}, 40),
        (429, {"retry-after-ms": "39500"}, 40),
        (503, {"Retry-After": "40"}, 40),
        (429, {"Retry-After": "soon"}, 2),
        (429, {"Retry-After": "inf"}, 2),
        (500, {}, 2),
    ],
)
def test_the_providers_wait_is_passed_on(api, provider, clock, status, headers, wait):
    provider.habit = lambda request: refuses("Slow down", status, headers)
    reply = api.post("answer", question="Why?")
    assert int(reply.headers["Retry-After"]) == pytest.approx(wait, rel=0.2)
    assert (reply.status, "X-Should-Retry" in reply.headers) == (503, False)
    assert ("limiting the rate" in reply.error) == (status == 429)


def test_extraction_waits_as_long_as_it_is_told(api, provider, clock):
    provider.habit = lambda request: len(provider.calls) == 1 and refuses("Slow down", 429, {"Retry-After": "40"})
    api.say(SAID, extract="now")
    for seconds, learned in [(25, []), (20, ["Plays the cello"])]:
        clock.shift(seconds)
        api.tick()
        assert api.contents() == learned


def test_a_refusal_has_the_code_and_the_parameter_and_nothing_that_a_user_wrote(api, provider, noted):
    provider.habit = lambda request: refuses(f"Bad: {SAID}", code="unsupported_value", param="temperature")
    named = "status 400, code unsupported_value, parameter temperature"
    reply = api.post("answer", question=SAID)
    assert named in reply.error and "cello" not in reply.error
    assert reply.headers["X-Should-Retry"] == "false"
    noted.clear()
    api.say(SAID, extract="now")
    assert named in noted["cause"] and "cello" not in str(noted)


@pytest.mark.parametrize("echo", [SAID, "cello"])
def test_a_code_that_echoes_the_user_is_not_passed_on(api, provider, noted, echo):
    provider.habit = lambda request: refuses("No", code=echo, type=echo, param=echo)
    assert "cello" not in api.post("answer", question=SAID).error + str(noted)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [(NO_QUOTA, "quota"), (WRONG_KEY, "key"), (refuses("Slow down", 429, {"Retry-After": "40"}), "rate")],
)
def test_an_embedder_that_cannot_succeed_is_left_alone_for_a_while(api, provider, noted, refusal, cause):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="any")
    provider.habit = lambda request: refusal
    api.remember("Plays the cello")
    for _ in range(2):
        assert (api.recall("cello", min_score=0)["degraded"], len(provider.calls)) == (["embeddings"], 1)
        assert cause in noted["cause"]
