"""Mem0's side of the comparison. It runs in Mem0's own environment, so it imports nothing of ours.

`mem0_process.py` reads one call a line, `[method, *arguments]`, and prints one result a line.
`mem0_process.py INDEXES USER QUERY` makes one search and prints the process's status, for the start-up timing.
"""

import compileall
import json
import os
import sys
import sysconfig
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from mem0 import Memory


def open_memory(indexes):
    """`hnsw` is Mem0's default. `exact` has an index on the user instead, which `Calls` adds."""
    model = {"api_key": "stub", "openai_base_url": os.environ["OPENAI_BASE_URL"]}
    store = {
        "connection_string": os.environ["FAST_MEMORY_DATABASE_URL"],
        "collection_name": f"mem0_{indexes}",
        "embedding_model_dims": int(os.environ["DIMENSIONS"]),
        "hnsw": indexes == "hnsw",
    }
    return Memory.from_config(
        {
            "llm": {"provider": "openai", "config": model},
            "embedder": {"provider": "openai", "config": model},
            "vector_store": {"provider": "pgvector", "config": store},
        }
    )


def search(memory, user, query):
    return memory.search(query, filters={"user_id": user}, top_k=10)["results"]


class Calls:
    def __init__(self):
        if not find_spec("en_core_web_sm"):  # Mem0 would try a download, and then do less work without it
            sys.exit("Mem0's environment lacks spaCy's en_core_web_sm. See benchmarks/README.md.")
        self.memories = {indexes: open_memory(indexes) for indexes in ("exact", "hnsw")}
        exact = self.memories["exact"]
        for store in (exact.vector_store, exact.entity_store):
            store.create_col()
            self._sql(f"CREATE INDEX ON {store.collection_name} ((payload->>'user_id'))")

    def _sql(self, statement, parameters=None):
        with self.memories["exact"].vector_store.connection_pool.connection() as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def version(self):
        return version("mem0ai")

    def compile_bytecode(self):
        compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)

    def load(self, users, facts):
        """The first user goes through Mem0's extracting `add`, which also links entities. The rest are copies."""
        loader = open_memory("exact")
        loader.llm.generate_response = lambda **_: json.dumps({"memory": [{"text": fact} for fact in facts]})
        loader.add("Here is some news.", user_id=users[0])
        copy = """
            INSERT INTO {table}
            SELECT md5(id || name)::uuid, vector, payload || jsonb_strip_nulls(jsonb_build_object(
                'user_id', name,
                'linked_memory_ids', (SELECT jsonb_agg(md5(linked || name)::uuid)
                                      FROM jsonb_array_elements_text(payload->'linked_memory_ids') linked)))
            FROM {table}, unnest(%s::text[]) name WHERE payload->>'user_id' = %s ORDER BY name"""
        for table in ("mem0_exact", "mem0_exact_entities"):
            self._sql(copy.format(table=table), (users[1:], users[0]))

    def prepare(self):
        """Gives the default set-up the same rows. Mem0 then builds its own indexes over them."""
        hnsw = self.memories["hnsw"]
        for store in (hnsw.vector_store, hnsw.entity_store):
            table, source = store.collection_name, store.collection_name.replace("hnsw", "exact")
            self._sql(f"CREATE TABLE {table} AS TABLE {source}")
            self._sql(f"ALTER TABLE {table} ADD PRIMARY KEY (id)")
            store.create_col()

    def ids(self, indexes, user, count):
        found = self.memories[indexes].get_all(filters={"user_id": user}, top_k=count)
        return [memory["id"] for memory in found["results"]]

    def recall(self, indexes, user, query):
        seconds, found = timed(search, self.memories[indexes], user, query)
        return seconds, len(found)

    def add(self, indexes, user, messages):
        seconds, added = timed(self.memories[indexes].add, messages, user_id=user, infer=False)
        return seconds, len(added["results"])

    def forget(self, indexes, memory_id):
        seconds, _ = timed(self.memories[indexes].delete, memory_id)  # raises if there is no such memory
        return seconds, 1

    def erase(self, indexes, user):
        """Mem0's fast path: an instance that has not opened its entity store leaves the entities behind."""
        memory = open_memory(indexes)
        held = len(self.ids(indexes, user, 100_000))
        seconds, _ = timed(memory.delete_all, user_id=user)
        return seconds, held - len(self.ids(indexes, user, held))


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def main():
    if len(sys.argv) > 1:
        found = search(open_memory(sys.argv[1]), *sys.argv[2:])
        print(json.dumps({"reply": found, "status": Path("/proc/self/status").read_text()}), flush=True)
        return
    calls = Calls()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(calls, method)(*arguments)), flush=True)


if __name__ == "__main__":
    main()
