"""Each feature as one call that can be repeated, through any client."""

from collections.abc import Callable
from itertools import count, islice

from benchmarks.harness import text
from benchmarks.harness.shapes import Source, made_up
from fast_memory.client import Client
from fast_memory.client.transport import in_batches


def features(
    client: Client, user: str, size: int, seed: str, source: Source | None = None
) -> dict[str, Callable[[], object]]:
    """`user` holds `size` memories and as many messages. What stores in bulk does so for other users."""
    source = source or made_up(seed)
    questions, facts = source.questions, source.facts
    strangers = (f"{seed}-{number}" for number in count())
    doomed = iter([memory["id"] for memory in islice(client.memories(user), 40)])
    edited = client.remember(user, {"content": "Lives in Oslo", "key": "home.city"})["results"][0]["memory"]
    assert edited
    batch = min(size, 1_000)
    many_facts = text.take(facts, batch)
    many_messages = [{"role": role, "content": content} for role, content in source.said(batch)]
    records = next(in_batches(client.export(user), batch, 2_000_000))

    def edit() -> None:
        edited["id"] = client.edit(user, edited["id"], content=next(facts))["id"]

    def store_turn() -> object:
        return client.remember(user, messages=[{"role": "user", "content": next(facts)}], extract="never")

    return {
        "Health": client.health,
        "Recall": lambda: client.recall(user, next(questions)),
        "Recall, 32,000 tokens": lambda: client.recall(user, next(questions), budget_tokens=32_000),
        "Recall, deep": lambda: client.recall(user, next(questions), effort="deep"),
        "Recall, explained": lambda: client.recall(user, next(questions), explain=True),
        "Answer, generated": lambda: client.answer(user, next(questions)),
        "Answer, cached": lambda: client.answer(user, "What should I cook?"),
        "Briefing, cached": lambda: client.answer(user),
        "Chat endpoint": lambda: client.request("POST", "/v1/chat/completions", body=chat(user, next(questions))),
        "Catalog entry": lambda: client.knowledge("lentil-soup"),
        "Stats": lambda: client.stats(user),
        "List 100 memories": lambda: next(client.memories(user)),
        "List 100 messages": lambda: next(client.messages(user)),
        "List 100 conversations": lambda: next(client.conversations(user)),
        "Search memories": lambda: next(client.search_memories(user, next(facts)[:20]), None),
        "Search messages": lambda: next(client.search_messages(user, next(facts)[:20]), None),
        "Timeline": lambda: next(client.timeline(user), None),
        "List users": lambda: next(client.users()),
        "List flagged": lambda: list(client.flagged()),
        "Export the user": lambda: list(client.export(user)),
        "Tool call, list": lambda: client.run_tool(user, "list_memories", {"query": next(questions)}, turn_id="1"),
        "Forget, preview": lambda: client.forget(user, query=next(questions)),
        "Answer in a conversation": lambda: client.answer(user, next(questions), session_id=seed),
        "Remember a fact": lambda: client.remember(user, next(facts)),
        "Remember a message": store_turn,
        "Edit": edit,
        "History": lambda: list(client.history(user, edited["id"])),
        "Forget one": lambda: client.forget(user, ids=[next(doomed)]),
        "Remember a batch of facts": lambda: client.remember(next(strangers), many_facts),
        "Remember a batch of messages": lambda: client.remember(
            next(strangers), messages=many_messages, extract="never"
        ),
        "Import a batch": lambda: client.import_records(next(strangers), records),
    }


def chat(user: str, question: str) -> dict[str, object]:
    return {"model": "stub", "user": user, "messages": [{"role": "user", "content": question}]}
