"""Bedrock with IAM alone, against an imitation that is given the signed requests."""

import re

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from fast_memory.adapters import aws
from fast_memory.adapters.chat_model import Prompt, Said
from fast_memory.service import service
from fast_memory.settings import Settings
from fast_memory_cli.local.environment import for_stand_in
from tests.adapters.imitation import SAID, Provider

MODEL = "openai.gpt-oss-20b-1:0"
TITAN = "amazon.titan-embed-text-v2:0"


@pytest.fixture
def bedrock(api, monkeypatch):
    with Provider() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "testing")
        aws._client.cache_clear()
        aws._session.cache_clear()
        yield server
    aws._client.cache_clear()
    aws._session.cache_clear()


def assert_signed(server):
    """Signs what arrived once more, as AWS would."""
    assert server.calls
    signer = SigV4Auth(Credentials("testing", "testing"), "bedrock", "us-east-1")
    for path, headers, body in server.calls:
        names, signature = re.search(r"SignedHeaders=(\S+), Signature=(\w+)", headers["Authorization"]).groups()
        request = AWSRequest("POST", server.url + path, {name: headers[name] for name in names.split(";")}, body)
        request.context["timestamp"] = headers["X-Amz-Date"]
        assert signature == signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


def test_answers_chat_and_extraction_need_no_key(api, bedrock, chat):
    api.configure(FAST_MEMORY_MODEL=f"bedrock:{MODEL}", OPENAI_BASE_URL=None)
    api.say(SAID, extract="now")
    assert (api.contents(), api.answer("Why?")["answer"]) == (["Plays the cello"], "Hello")
    assert [chat(**named).status for named in ({}, {"model": MODEL}, {"model": f"bedrock:{MODEL}"})] == [200] * 3
    assert {call.path for call in bedrock.calls} == {"/openai/v1/chat/completions"}
    assert {request["model"] for request in bedrock.requests} == {MODEL}
    assert_signed(bedrock)


def test_a_key_in_the_environment_draws_nothing_away_from_bedrock(api, bedrock, model, chat):
    api.configure(FAST_MEMORY_MODEL=f"bedrock:{MODEL}", OPENAI_API_KEY="sk-other")
    assert (chat(model="gpt-5.4-mini").status, model.requests["answer"]) == (200, [])
    assert_signed(bedrock)
    api.configure(OPENAI_BASE_URL=None)
    assert service().embedder is None


def test_the_two_models_may_have_different_providers(api, bedrock, model):
    api.configure(FAST_MEMORY_BACKGROUND_MODEL=f"bedrock:{MODEL}")
    api.answer("Why?")
    service().model.complete(Prompt([Said("user", SAID)]), background=True)
    assert (len(model.requests["answer"]), len(bedrock.calls)) == (1, 1)


@pytest.mark.parametrize(
    ("name", "path", "calls"),
    [
        (TITAN, "/model/amazon.titan-embed-text-v2%3A0/invoke", 4),
        ("cohere.embed-multilingual-v3", "/model/cohere.embed-multilingual-v3/invoke", 1),
        ("eu.cohere.embed-v4:0", "/model/eu.cohere.embed-v4%3A0/invoke", 1),
    ],
)
def test_embeddings_need_no_key(api, bedrock, name, path, calls):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL=f"bedrock:{name}", OPENAI_BASE_URL=None)
    api.post("remember", memories=[{"content": f"Plays the {thing}"} for thing in ("cello", "tuba", "harp")])
    assert (api.recall("instrument", limit=1)["degraded"], len(api.dump()["vectors"])) == ([], 3)
    assert [call.path for call in bedrock.calls] == [path] * calls
    assert_signed(bedrock)


def test_texts_that_are_embedded_one_by_one_keep_their_order(api, bedrock):
    api.configure(FAST_MEMORY_EMBEDDING_MODEL=f"bedrock:{TITAN}")
    bedrock.habit = lambda request: (200, {}, {"embedding": [float(request["inputText"])]})
    vectors = service().embedder.embed([str(number) for number in range(20)])
    assert [memoryview(vector).cast("f")[0] for vector in vectors] == list(range(20))


def test_without_credentials_the_cause_is_named_and_recall_goes_on(api, bedrock, monkeypatch, tmp_path):
    api.configure(FAST_MEMORY_MODEL=f"bedrock:{MODEL}", FAST_MEMORY_EMBEDDING_MODEL=f"bedrock:{TITAN}")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    api.remember("Plays the cello")
    assert api.recall("cello", min_score=0)["degraded"] == ["embeddings"]
    assert "AWS credentials" in api.post("answer", question="Why?").error
    assert bedrock.calls == []


@pytest.mark.parametrize("name", ["MODEL", "BACKGROUND_MODEL", "EMBEDDING_MODEL"])
def test_the_local_server_keeps_the_owners_account_for_bedrock(name):
    def hides_account(model):
        settings = Settings.model_validate({"OPENAI_API_KEY": "key", f"FAST_MEMORY_{name}": model})
        return "AWS_ACCESS_KEY_ID" in for_stand_in(settings, {"AWS_ACCESS_KEY_ID": "local"})

    assert (hides_account("bedrock:any"), hides_account("any")) == (False, True)
