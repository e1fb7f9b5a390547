"""Stands in for Lambda Web Adapter under Lambda's emulator, which runs this file as the function's runtime.

It starts the handler, waits for its port, and passes each invocation of a REST API to it as an HTTP request. The reply
goes back in Lambda's format for streams. It runs on Lambda's Python, so it imports only the standard library.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection

END_OF_HEAD = b"\0" * 8
INVOCATIONS = "/2018-06-01/runtime/invocation"


def start_handler(port):
    handler = subprocess.Popen([f"{os.environ['LAMBDA_TASK_ROOT']}/{os.environ['_HANDLER']}"])
    while handler.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise SystemExit("the handler ended while it started")


def reply_to(event, context, port):
    headers = event["headers"] | {"x-amzn-lambda-context": json.dumps(context)}
    with closing(HTTPConnection("127.0.0.1", port)) as server:
        server.request(event["httpMethod"], event["path"], event["body"].encode(), headers)
        reply = server.getresponse()
        yield json.dumps({"statusCode": reply.status, "headers": dict(reply.headers)}).encode() + END_OF_HEAD
        yield from iter(reply.read1, b"")


def main():
    port = int(os.environ["AWS_LWA_PORT"])
    start_handler(port)
    runtime_api = HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    while True:
        runtime_api.request("GET", f"{INVOCATIONS}/next")
        invocation = runtime_api.getresponse()
        request_id = invocation.headers["Lambda-Runtime-Aws-Request-Id"]
        context = {"request_id": request_id, "deadline": int(invocation.headers["Lambda-Runtime-Deadline-Ms"])}
        pieces = reply_to(json.load(invocation), context, port)
        as_stream = {"Lambda-Runtime-Function-Response-Mode": "streaming"}
        runtime_api.request("POST", f"{INVOCATIONS}/{request_id}/response", pieces, as_stream)
        runtime_api.getresponse().read()


if __name__ == "__main__":
    main()
