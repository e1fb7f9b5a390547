"""A relay on loopback that stands for the network between the service and one of its parts."""

import json
import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

_BODY = json.dumps({"__type": "com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"})
_THROTTLED = f"HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: {len(_BODY)}\r\n\r\n{_BODY}".encode()


class Relay(ThreadingTCPServer):
    """`state` is "up", "down" (hangs up), "silent" (never answers) or "throttling" (as DynamoDB does).

    With `lose_reply_to`, the next request that holds those bytes gets through, and its reply does not.
    With `tls`, a server's context, it offers TLS as Postgres does.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, url, *, tls=None):
        super().__init__(("127.0.0.1", 0), _Connection)
        parts = urlsplit(url)
        login, at, _ = parts.netloc.rpartition("@")
        self.url = parts._replace(netloc=f"{login}{at}127.0.0.1:{self.server_address[1]}").geturl()
        self.target, self.tls = (parts.hostname, parts.port or 5432), tls
        self.state, self.lose_reply_to, self.bytes_passed_on = "up", None, 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            if self.server.tls:
                self.request.recv(8)
                self.request.sendall(b"S")
                self.request = self.server.tls.wrap_socket(self.request, server_side=True)
            with self.request as client, socket.create_connection(self.server.target) as server:
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._relay(client, server)

    def _relay(self, client, server):
        relay, losing = self.server, False
        while data := (speaker := select.select([server, client], [], [])[0][0]).recv(2**20):
            if relay.state == "down" or (losing and speaker is server):
                return
            if relay.state == "throttling":
                client.sendall(_THROTTLED)
                while client.recv(2**20):
                    pass
                return
            if relay.state == "up":
                if speaker is client and relay.lose_reply_to and relay.lose_reply_to in data:
                    relay.lose_reply_to, losing = None, True
                relay.bytes_passed_on += len(data)
                (client if speaker is server else server).sendall(data)
