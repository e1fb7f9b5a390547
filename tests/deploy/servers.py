"""Loopback stand-ins for what surrounds a deployed function: Lambda, other AWS services, an issuer."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import boto3
import jwt
import psutil
import urllib3
from cryptography.hazmat.primitives.asymmetric import rsa
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.test import Client

from fast_memory_cli.local.ports import reserved_port
from tests.cli.running import wait_until
from tests.deploy import adapter_stand_in


class Server:
    """Serves `respond(method, path, headers, body) -> (status, headers, JSON)` while it is entered."""

    def __enter__(self):
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if reply := respond(self.command, self.path, self.headers, body):
                    status, headers, document = reply
                    payload = json.dumps(document).encode()
                    self.send_response(status)
                    for name, value in (headers | {"Content-Length": len(payload)}).items():
                        self.send_header(name, value)
                    with suppress(ConnectionError):  # the caller may have given up
                        self.end_headers()
                        self.wfile.write(payload)

            do_GET = do_POST = do_PUT = serve

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.address}"
        threading.Thread(target=self._http.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class Aws(Server):
    """moto, with a record of each call as IAM would see it: (action, resource)."""

    def __init__(self):
        self.calls = []
        self.is_up = True
        self.bedrock = None  # answers in moto's place
        self._moto = DomainDispatcherApplication(create_backend_app)

    def client(self, service):
        return boto3.client(service, endpoint_url=self.url)

    def secret(self, text):
        return self.client("secretsmanager").create_secret(Name=uuid4().hex, SecretString=text)["ARN"]

    def table(self, properties):
        fields = {name: value for name, value in properties.items() if name != "TimeToLiveSpecification"}
        return self.client("dynamodb").create_table(TableName=uuid4().hex, **fields)["TableDescription"]["TableName"]

    def replace_secret(self, arn, text):
        self.client("secretsmanager").put_secret_value(SecretId=arn, SecretString=text)

    def respond(self, method, path, headers, body):
        service, fields = headers["Authorization"].split("/")[3], json.loads(body)
        if service == "bedrock":
            return self.bedrock.respond(method, path, headers, body)
        resource = [fields.get(name) for name in ("SecretId", "QueueUrl", "TableName")] + [
            *fields.get("RequestItems", [])
        ]
        action = headers["X-Amz-Target"].split(".")[1].removesuffix("Batch")  # IAM has one name for both
        self.calls.append((f"{service}:{action}", next(filter(None, resource), None)))
        if not self.is_up:
            return 501, {}, {"__type": "Down"}  # a server's error that boto3 does not wait to retry
        reply = Client(self._moto).post(path, headers=dict(headers), data=body)
        return reply.status_code, {"Content-Type": reply.content_type}, json.loads(reply.data or "{}")


class CloudFormation(Server):
    def __init__(self):
        self.replies = []

    def event(self, request_type):
        event = {
            "RequestType": request_type,
            "ResponseURL": f"{self.url}/arn%3Aaws%3Astack%7CMigrations?X-Amz-Signature=a%2Fb",
            "StackId": "arn:aws:cloudformation:us-east-1:123456789012:stack/test-stack/1",
            "RequestId": str(uuid4()),
            "ResourceType": "Custom::Migrations",
            "LogicalResourceId": "Migrations",
            "ResourceProperties": {"WaitSeconds": "0", "Layer": "core:1"},  # CloudFormation sends numbers as text
        }
        return event if request_type == "Create" else event | {"PhysicalResourceId": "given-earlier"}

    def respond(self, method, path, headers, body):
        as_signed = method == "PUT" and not headers["Content-Type"] and self.url + path == self.event("")["ResponseURL"]
        if not as_signed or len(body) > 4096:
            return 403, {}, {}
        self.replies.append(json.loads(body))
        return 200, {}, {}


def _unused_address():
    return "127.0.0.1", reserved_port()


def _wait_for_port(process, address):
    def is_ready():
        assert process.poll() is None, "the process ended while it started"
        with socket.socket() as probe:
            return probe.connect_ex(address) == 0

    wait_until(is_ready, seconds=60)


@contextmanager
def _emulating(emulator, runtime, code, environment, timeout):
    """Runs a runtime under Lambda's runtime interface emulator. Gives what invokes it and returns bytes."""
    addresses = _unused_address(), _unused_address()
    front, runtime_api = (f"{host}:{port}" for host, port in addresses)
    # Both are always given: its own defaults listen on every interface.
    options = ["--runtime-interface-emulator-address", front, "--runtime-api-address", runtime_api]
    environment = environment | {"AWS_LAMBDA_FUNCTION_TIMEOUT": str(timeout)}

    def invoke(event):
        url = f"http://{front}/2015-03-31/functions/function/invocations"
        reply = urllib3.request("POST", url, json=event, timeout=90, retries=False)
        assert reply.status == 200, reply.data
        return reply.data

    with subprocess.Popen([emulator, *options, *runtime], cwd=code, env=environment) as process:
        try:
            _wait_for_port(process, addresses[0])
            yield invoke
        finally:
            for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                each.kill()


@contextmanager
def under_emulator(emulator, python, code, environment, timeout):
    """Runs a function with Lambda's runtime client. Gives what invokes it."""
    runtime = [python, "-B", "-m", "awslambdaric", "app.handler"]
    with _emulating(emulator, runtime, code, environment, timeout) as send:

        def invoke(event):
            result = json.loads(send(event))
            assert "errorType" not in result, result
            return result

        yield invoke


@contextmanager
def streaming_under_emulator(emulator, python, handler, environment, timeout):
    """Runs a start script behind the adapter's stand-in. Gives what invokes it and returns a head and a body."""
    port = reserved_port()
    environment = environment | {
        "PATH": str(python.parent),
        "AWS_LWA_PORT": str(port),
        "LAMBDA_TASK_ROOT": str(handler.parent),
    }
    runtime = [python, "-I", adapter_stand_in.__file__, handler.name]  # the emulator puts the last one in _HANDLER
    with _emulating(emulator, runtime, handler.parent, environment, timeout) as send:

        def invoke(event):
            head, body = send(event).split(adapter_stand_in.END_OF_HEAD)
            return json.loads(head), body.decode()

        yield invoke


@contextmanager
def behind_web_adapter(handler, python, environment):
    """Starts a handler as Lambda Web Adapter would. Gives its URL, and the headers that the adapter adds."""
    address = _unused_address()
    environment = environment | {"PATH": str(Path(python).parent), "AWS_LWA_PORT": str(address[1])}
    with subprocess.Popen([handler], cwd=handler.parent, env=environment) as process:
        try:
            _wait_for_port(process, address)
            context = {"request_id": "from-lambda", "deadline": round((time.time() + 900) * 1000)}
            yield "http://{}:{}".format(*address), {"x-amzn-lambda-context": json.dumps(context)}
        finally:
            process.terminate()
    assert process.returncode == 0


class Issuer(Server):
    """An OpenID Connect issuer. As Auth0's does, its name ends in a slash."""

    AUDIENCE = "fast-memory"
    KEYS = tuple(rsa.generate_private_key(65537, 2048) for _ in range(2))

    def __init__(self):
        self._path = f"/{uuid4().hex}"  # a port may be used again, and the service remembers an issuer by its URL
        self.published = [0]
        self.is_up = True
        self.requests = 0

    @property
    def name(self):
        return f"{self.url}{self._path}/"

    def claims(self, **changes):
        claims = {"iss": self.name, "sub": "ana", "aud": self.AUDIENCE, "exp": int(time.time()) + 86_400} | changes
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, key=0, kid=None, **changes):
        return jwt.encode(
            self.claims(**changes), jwt.Key.load(self.KEYS[key], "RS256"), "RS256", {"kid": kid or str(key)}
        )

    def respond(self, method, path, headers, body):
        self.requests += 1
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(self.KEYS[n].public_key(), as_dict=True) | {"kid": str(n)}
            for n in self.published
        ]
        documents = {
            f"{self._path}/.well-known/openid-configuration": {"issuer": self.name, "jwks_uri": f"{self.name}keys"},
            f"{self._path}/keys": {"keys": keys},
        }
        return (200, {}, documents[path]) if self.is_up else (503, {}, {})
