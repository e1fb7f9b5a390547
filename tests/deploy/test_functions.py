"""Each function with the environment that the template gives it, from the checkout and as `sam build` left it.

.ci/run sets SAM_BUILD_DIR to an x86_64 build, LAMBDA_PYTHON to a Python 3.13 that has only awslambdaric, and
LAMBDA_EMULATOR to the runtime interface emulator that comes with the SAM CLI.
"""

import json
import os
import re
import sys
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from threading import Event
from types import SimpleNamespace
from uuid import UUID, uuid4

import pytest
import urllib3
from openai import OpenAI

from fast_memory.adapters import credentials
from fast_memory.adapters.queue import SqsQueue
from fast_memory_cli.local import gateway
from tests.adapters.imitation import Provider
from tests.deploy.servers import Issuer, behind_web_adapter, streaming_under_emulator, under_emulator
from tests.deploy.stack import ROOT, Stack, overrides
from tests.support.fake_model import Raw, Streamed, facts

KEY = json.loads((ROOT / "deploy/local/env.json").read_text())["Parameters"]["FAST_MEMORY_API_KEY"]


def sample(name):
    return json.loads((ROOT / f"deploy/local/events/{name}.json").read_text())


@pytest.fixture
def build(from_ci):
    return from_ci("SAM_BUILD_DIR")


@pytest.fixture
def start(from_ci):
    return partial(under_emulator, from_ci("LAMBDA_EMULATOR"), from_ci("LAMBDA_PYTHON"))


@pytest.fixture
def issuer():
    with Issuer() as server:
        yield server


@pytest.fixture
def stack(aws, empty_database_url, model, issuer):
    return Stack(
        ServiceKey=aws.secret(KEY),
        SupportKey=aws.secret("the-support-key"),
        ReaderKey=aws.secret("the-reader-key"),
        DatabaseSecretArn=aws.secret(empty_database_url),
        ModelKeySecretArn=aws.secret("the-model-key"),
        ModelUrl=model.url,
        EmbeddingModel="fake-embedder",
        OidcIssuer=issuer.name,
        OidcAudience=Issuer.AUDIENCE,
        CacheTable=aws.table(Stack().properties("CacheTable")),
        DatabasePauses="true",
        ScheduleTable=aws.table(Stack().properties("ScheduleTable")),
        Erasures=aws.table(Stack().properties("Erasures")),
        ReflectQueue=aws.client("sqs").create_queue(QueueName=uuid4().hex)["QueueUrl"],
    )


@pytest.fixture
def from_checkout(api, stack, monkeypatch):
    def invoke(function, event):
        """In a new container each time."""
        api.close()
        credentials._secret.cache_clear()
        for name, value in stack.environment(function).items():
            monkeypatch.setenv(name, value)
        context = SimpleNamespace(aws_request_id="1", get_remaining_time_in_millis=lambda: 60_000)
        return gateway.function(function).handler(event, context)

    return invoke


def in_lambda(function, stack, aws):
    return stack.environment(function) | {
        "AWS_LAMBDA_FUNCTION_NAME": function,
        "AWS_ENDPOINT_URL": aws.url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def layers_path(build, stack, function):
    """Lambda unpacks a function's layers into /opt, which is on Python's path."""
    own = [layer for layer in stack.functions[function]["Layers"] if not layer.startswith("arn:")]
    return os.pathsep.join(str(build / layer / "python") for layer in own)


@pytest.fixture
def as_built(build, start, stack, aws):
    running = {}

    def invoke(function, event):
        if function not in running:
            environment = in_lambda(function, stack, aws) | {"PYTHONPATH": layers_path(build, stack, function)}
            code, timeout = build / f"{function.title()}Function", stack.functions[function]["Timeout"]
            running[function] = stop.enter_context(start(code, environment, timeout))
        return running[function](event)

    with ExitStack() as stop:
        yield invoke


class Deployment:
    """Routes as the template does, and notes each function's calls to AWS."""

    def __init__(self, stack, aws, invoke):
        self._stack, self._aws, self._invoke = stack, aws, invoke
        self.calls = defaultdict(set)

    def invoke(self, function, event):
        self._aws.calls.clear()
        result = self._invoke(function, event)
        self.calls[function] |= set(self._aws.calls)
        return result

    def send(self, event, status=200):
        route = event["requestContext"]["http"]["method"], event["rawPath"]
        (function,) = (name for name in self._stack.functions if route in self._stack.routes(name))
        reply = self.invoke(function, event)
        assert reply["statusCode"] == status, reply["body"]
        return json.loads(reply["body"]) if "json" in reply["headers"]["Content-Type"] else reply["body"]

    def request(self, method, path, status=200, bearer=KEY, **body):
        data = json.dumps({"user_id": "ana"} | body).encode()
        return self.send(gateway.event(method, path, "", {"Authorization": f"Bearer {bearer}"}, data), status)

    def queued(self):
        url = self._stack.environment("reflect")["FAST_MEMORY_QUEUE_URL"]
        messages = self._aws.client("sqs").receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages", [])
        return {message["Body"] for message in messages}


@pytest.mark.parametrize("how", ["from_checkout", "as_built"])
def test_every_function_does_its_job_within_its_role(request, how, stack, aws, cloudformation, model, issuer):
    deployed = Deployment(stack, aws, request.getfixturevalue(how))

    deployed.invoke("migrate", cloudformation.event("Create"))
    assert [reply["Status"] for reply in cloudformation.replies] == ["SUCCESS"]
    assert "<html" in deployed.request("GET", "/ui")
    assert "/v1/recall" in deployed.request("GET", "/openapi.json")["paths"]

    assert deployed.send(sample("remember"))["results"][0]["outcome"] == "created"
    first, second = deployed.send(sample("answer")), deployed.send(sample("answer"))
    assert "Porto" in first["answer"]
    assert (first["cached"], second["cached"], first["degraded"]) == (False, True, [])
    model.script("answer", Raw(500))
    deployed.request("POST", "/v1/answer", status=503, question="What next?")

    said = [{"role": "user", "content": "I play the cello"}]
    model.script("extraction", facts({"content": "Plays the cello", "quote": "I play the cello"}))
    deployed.request("POST", "/v1/remember", messages=said, session_id="s", end_session=True, timezone="Asia/Tokyo")
    assert deployed.queued() == {sample("reflect")["Records"][0]["body"]}
    assert deployed.invoke("expire", sample("expire"))["woken"] == 1
    assert sample("reflect")["Records"][0]["body"] in deployed.queued()
    assert deployed.invoke("reflect", sample("reflect")) == {"batchItemFailures": []}
    recalled = deployed.request("POST", "/v1/recall", query="cello", bearer=issuer.token())
    (cello,) = (item["id"] for item in recalled["items"] if item["content"] == "Plays the cello")

    for turn, arguments in enumerate([{"ids": [cello]}, {"confirm": True}]):
        call = {"name": "forget_memory", "arguments": arguments, "session_id": "s", "turn_id": str(turn)}
        assert "error" not in deployed.request("POST", "/v1/tools/call", **call)["result"]
    assert "cello" not in deployed.request("POST", "/v1/answer", question="My instrument?")["answer"]
    assert deployed.request("POST", "/v1/forget", query="Porto")["matches"]
    assert deployed.send(sample("forget"))["forgotten"]["memories"] == 1
    assert "Porto" not in deployed.send(sample("answer"))["answer"]
    assert deployed.invoke("expire", sample("expire"))["complete"]  # it deletes the answers from before

    deployed.request("POST", "/v1/remember", messages=[{"role": "user", "content": "Forget what I said about tea."}])
    replayed = deployed.invoke("expire", {"replay_erasures": True})
    assert replayed == {"entries": 3, "replayed": 0, "complete": True, "after": ""}

    assert deployed.calls.keys() == stack.functions.keys() - {"stream"}  # which has the next test
    for function, calls in deployed.calls.items():
        assert calls <= stack.grants(function), function
    # So that a call which the code gains, and the steps above do not reach, cannot go unnoticed.
    reached = {action.split(":")[1].lower() for calls in deployed.calls.values() for action, _ in calls}
    assert reached == aws_calls_in_the_code()


@pytest.mark.parametrize("how", ["from_checkout", "as_built"])
def test_the_stream_function_streams_within_its_role(request, how, stack, aws, cloudformation, model):
    stack.change(BrowserOrigins="https://shop.example")
    deployed = Deployment(stack, aws, request.getfixturevalue(how))
    deployed.invoke("migrate", cloudformation.event("Create"))
    deployed.request("POST", "/v1/remember", memories=[{"content": "Drinks tea"}])
    code, python, environment = ROOT / "functions/answer", sys.executable, in_lambda("stream", stack, aws)
    if how == "as_built":
        build = request.getfixturevalue("build")
        code, python = build / "StreamFunction", os.environ["LAMBDA_PYTHON"]
        environment["PYTHONPATH"] = layers_path(build, stack, "stream")
    has_arrived = Event()
    model.script("answer", Streamed(["It is ", lambda: has_arrived.wait(20), "hidden"]))
    aws.calls.clear()

    with behind_web_adapter(code / stack.functions["stream"]["Handler"], python, environment) as (url, headers):
        headers |= {"Origin": "https://shop.example"}
        with OpenAI(base_url=f"{url}/v1", api_key=KEY, default_headers=headers, max_retries=0) as sdk:
            stream = sdk.responses.create(model="m", user="ana", input="Forget what I said about tea.", stream=True)
            pieces = (event.delta for event in stream if event.type == "response.output_text.delta")
            assert next(pieces) == "It is "
            has_arrived.set()
            assert list(pieces) == ["hidden"]
        assert stream.response.headers["X-Request-Id"] == "from-lambda"
        assert stream.response.headers["Access-Control-Allow-Origin"] == "https://shop.example"
        for origin, is_allowed in [("https://shop.example", True), ("https://other.example", False)]:
            asked = urllib3.request("OPTIONS", f"{url}/v1/responses", headers=headers | {"Origin": origin})
            assert ("authorization" in asked.headers.get("Access-Control-Allow-Headers", "")) == is_allowed
        assert urllib3.request("GET", f"{url}/v1/models", headers=headers).status == 401
    assert ("dynamodb:PutItem", stack.resolve({"!Ref": "Erasures"})) in aws.calls
    assert set(aws.calls) <= stack.grants("stream")


def test_the_stream_function_under_the_emulator(from_ci, build, from_checkout, stack, aws, cloudformation, model):
    """The emulator gives a reply only when it is whole, so the test above is the one that sees it arrive in pieces."""
    deployed = Deployment(stack, aws, from_checkout)
    deployed.invoke("migrate", cloudformation.event("Create"))
    deployed.request("POST", "/v1/remember", memories=[{"content": "Drinks tea"}])
    function = stack.functions["stream"]
    environment = in_lambda("stream", stack, aws) | {"PYTHONPATH": layers_path(build, stack, "stream")}
    programs = from_ci("LAMBDA_EMULATOR"), from_ci("LAMBDA_PYTHON"), build / "StreamFunction" / function["Handler"]
    question = [{"role": "user", "content": "What do I drink?"}]
    routes = [("/v1/chat/completions", "messages", "data: [DONE]"), ("/v1/responses", "input", "response.completed")]

    with streaming_under_emulator(*programs, environment, function["Timeout"]) as invoke:
        for path, field, ending in routes:
            model.script("answer", Streamed(["Green ", "tea"]))
            body = json.dumps({"model": "m", "user": "ana", "stream": True, field: question})
            event = {"httpMethod": "POST", "path": path, "headers": {"Authorization": f"Bearer {KEY}"}, "body": body}
            head, text = invoke(event)
            assert (head["statusCode"], head["headers"]["content-type"]) == (200, "text/event-stream")
            assert UUID(head["headers"]["x-request-id"]) and head["headers"]["x-memory-ids"]
            assert text.index('"Green "') < text.index('"tea"') < text.index(ending)
            refused, _ = invoke(event | {"headers": {}})
            assert refused["statusCode"] == 401


@pytest.mark.parametrize("how", ["from_checkout", "as_built"])
def test_the_functions_reach_bedrock_with_no_key(request, how, stack, aws, cloudformation):
    aws.bedrock = bedrock = Provider()
    stack.change(
        Model="bedrock:openai.gpt-oss-20b-1:0",
        EmbeddingModel="bedrock:amazon.titan-embed-text-v2:0",
        ModelKeySecretArn="",
        ModelUrl="",
    )
    deployed = Deployment(stack, aws, request.getfixturevalue(how))
    deployed.invoke("migrate", cloudformation.event("Create"))
    assert deployed.send(sample("remember"))["degraded"] == []
    assert deployed.request("POST", "/v1/answer", question="Where?", min_score=0)["answer"] == "Hello"
    assert {call.path.rpartition("/")[2] for call in bedrock.calls} == {"invoke", "completions"}


def test_the_starters_models_serve_with_no_key(as_built, stack, aws, cloudformation):
    """The embedder is the real one, from its layer."""
    aws.bedrock = bedrock = Provider()
    starter = overrides("starter")
    stack.change(Model=starter["Model"], EmbeddingModel=starter["EmbeddingModel"], ModelKeySecretArn="", ModelUrl="")
    deployed = Deployment(stack, aws, as_built)
    assert deployed.invoke("migrate", cloudformation.event("Create"))["Status"] == "SUCCESS"
    memories = [{"content": content} for content in ("Owns a spaniel", "Works as a tax adviser", "Lives in Porto")]
    deployed.request("POST", "/v1/remember", memories=memories)
    recalled = deployed.request("POST", "/v1/recall", query="dog", limit=1)  # or all fit, and need no vector
    assert (recalled["items"][0]["content"], recalled["degraded"]) == ("Owns a spaniel", [])
    assert not bedrock.calls
    assert deployed.send(sample("answer"))["answer"] == "Hello"


def test_a_deploy_fails_if_the_layer_lacks_the_local_model(build, start, stack, aws, cloudformation):
    environment = in_lambda("migrate", stack, aws) | {"PYTHONPATH": layers_path(build, stack, "migrate")}
    environment["FAST_MEMORY_EMBEDDING_MODEL"] = "local"
    with start(build / "MigrateFunction", environment, 60) as migrate:
        outcome = migrate(cloudformation.event("Create"))
    assert outcome["Status"] == "FAILED" and "sam build" in outcome["Reason"]


def test_many_users_are_queued_ten_to_a_call(stack, aws):
    users = [f"user-{n}" for n in range(25)]
    aws.calls.clear()
    SqsQueue(stack.environment("expire")["FAST_MEMORY_QUEUE_URL"]).wake(*users)
    assert len(aws.calls) == 3
    deployed = Deployment(stack, aws, None)
    assert {json.loads(body)["user_id"] for _ in range(3) for body in deployed.queued()} == set(users)


def aws_calls_in_the_code():
    texts = (file.read_text() for file in (ROOT / "shared").rglob("*.py"))
    sources = [text for text in texts if "aws_client(" in text or "dynamodb(" in text]
    names = re.findall(r'(?:\bclient|aws_client\("\w+"\))\.(?:get_paginator\(")?(\w+)[("]', "".join(sources))
    calls = set(names) - {"generate_db_auth_token"}  # that one only signs
    return {name.removesuffix("_batch").replace("_", "") for name in calls}


@pytest.mark.parametrize(("name", "megabytes"), [("CoreLayer", 140), ("EmbedderLayer", 80)])
def test_the_layers_are_compiled_and_leave_room_in_lambdas_250_mb(build, name, megabytes):
    layer = build / name / "python"
    assert sum(file.stat().st_size for file in layer.rglob("*") if file.is_file()) < megabytes * 1_000_000
    for source in layer.rglob("*.py"):
        with (source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc").open("rb") as bytecode:
            assert bytecode.read(8)[4] == 1, "the bytecode must be valid whatever the source's time"
