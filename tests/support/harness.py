"""Calls the real Lambda handlers, with API Gateway's events."""

import json
import shutil
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import urlencode

import yaml

from fast_memory.adapters.statements import Rows, Statement
from fast_memory.bundled import bundled
from fast_memory.records.spaces import space_id_of, stored_id
from fast_memory.service import service
from fast_memory_cli.local import gateway

KEY = "the-service-key"
USER = "ana"


class SpaceId(str):
    """Given as a `user_id`, it is sent as `space_id`. Its text is the id that the space is stored under."""

    def __new__(cls, name):
        return super().__new__(cls, stored_id(name))


def _with_space_id(fields):
    if isinstance(fields, dict) and isinstance(fields.get("user_id"), SpaceId):
        fields = dict(fields)
        fields["space_id"] = space_id_of(fields.pop("user_id"))
    return fields


class Reply(NamedTuple):
    status: int
    body: Any
    headers: dict

    @property
    def error(self):
        return self.body["error"]["message"]


def at_once(count, action):
    """Runs action(0) ... action(count - 1), each in its own thread."""
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(action, range(count)))


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


class Harness:
    """The named calls act for USER unless given `user_id`, expect a 200 and return its body."""

    def __init__(self, monkeypatch, folder):
        self._monkeypatch, self._folder = monkeypatch, folder
        self.woken = deque()

    def configure(self, **environment):
        """Starts the service afresh, as a new Lambda container would. None unsets a variable."""
        for name, value in environment.items():
            self._monkeypatch.setenv(name, "" if value is None else str(value))
        self.close()
        service().queue = self

    def use_profile(self, domain="shop", **sections):
        """Runs on a copy of a sample domain, with these sections of its profile replaced. Returns the folder."""
        folder = self._folder / "knowledge"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(bundled("knowledge") / "examples" / domain, folder)
        profile = folder / "profile.yaml"
        profile.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text("utf-8")) | sections, sort_keys=False))
        self.configure(FAST_MEMORY_KNOWLEDGE_DIR=folder)
        return folder

    def close(self):
        if service.cache_info().currsize:
            service().close()
        service.cache_clear()

    def wake(self, *user_ids):
        self.woken.extend(user_ids)

    def request(self, method, path, body=None, *, headers=None, bearer=KEY, **query):
        body, query = _with_space_id(body), _with_space_id(query)
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        headers = ({"Authorization": f"Bearer {bearer}"} if bearer else {}) | (headers or {})
        reply = gateway.call(method, path, urlencode(query), headers, data)
        is_json = "json" in reply["headers"].get("Content-Type", "")
        return Reply(reply["statusCode"], json.loads(reply["body"]) if is_json else reply["body"], reply["headers"])

    def post(self, route, *, headers=None, **body):
        return self.request("POST", f"/v1/{route}", {"user_id": USER} | body, headers=headers)

    def get(self, route, **query):
        return _ok(self.request("GET", f"/v1/{route}", **{"user_id": USER} | query))

    def patch(self, memory_id, user_id=USER, **fields):
        return self.request("PATCH", f"/v1/memories/{memory_id}", fields, user_id=user_id)

    def remember(self, content, user_id=USER, **fields):
        """Stores one memory, and returns its result."""
        return _ok(self.post("remember", user_id=user_id, memories=[{"content": content, **fields}]))["results"][0]

    def say(self, *messages, **options):
        """Stores messages. Plain text is the user's."""
        said = [user(message) if isinstance(message, str) else message for message in messages]
        return _ok(self.post("remember", messages=said, **options))

    def recall(self, query, **options):
        return _ok(self.post("recall", query=query, **options))

    def answer(self, question=None, **options):
        return _ok(self.post("answer", **({"question": question} if question else {}), **options))

    def forget(self, **target):
        return _ok(self.post("forget", **target))

    def contents(self, **query):
        return [memory["content"] for memory in self.get("memories", limit=1000, **query)["memories"]]

    def messages(self, **query):
        return [message["content"] for message in self.get("messages", limit=1000, **query)["messages"]]

    def work(self):
        """Delivers what is in the queue to the reflect function, until it is empty."""
        while self.woken:
            record = {"messageId": "1", "body": json.dumps({"user_id": self.woken.popleft()})}
            assert gateway.function("reflect").handler({"Records": [record]}, None) == {"batchItemFailures": []}

    def expire(self):
        return gateway.function("expire").handler({}, None)

    def tick(self):
        """One run of the schedule, and the work that it wakes."""
        report = self.expire()
        self.work()
        return report

    def sql(self, text, **parameters):
        """The values of a query whose one column is JSON."""
        return service().database.get(Statement(text, parameters).reading(Rows.values))

    def tables(self):
        names = self.sql("SELECT to_json(tablename) FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename")
        return [name for name in names if name != "fast_memory_migrations"]

    def users_tables(self):
        """The catalog's belong to nobody."""
        return [name for name in self.tables() if not name.startswith("catalog")]

    def holds_any_user(self):
        dump = self.dump()
        return any(dump[table] for table in self.users_tables())

    def dump(self):
        """Every row of every table."""
        return {table: self.sql(f"SELECT to_json(t) FROM {table} t ORDER BY to_jsonb(t)") for table in self.tables()}


def _ok(reply):
    assert reply.status == 200, reply.body
    return reply.body
