import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from fast_memory_cli.evaluation import runner
from tests.support.fake_model import Raw

SHIPPED = Path(__file__).parents[2] / "benchmarks" / "cases.jsonl"
CITY = {"id": "city", "content": "Lives in Lisbon"}
CAT = {"id": "cat", "content": "Has a cat called Miso"}


def case(*questions, user_id="ana", memories=(CITY, CAT), **fields):
    return {"user_id": user_id, "memories": memories, "questions": questions, **fields}


def ask(question="Where do I live?", **fields):
    return {"question": question, **fields}


def chat(count, words="Note"):
    messages = [{"id": f"n{n}", "role": "user", "content": f"{words} number {n} of mine."} for n in range(count)]
    return [{"session_id": "long", "messages": messages}]


def test_the_shipped_cases_pass(evaluate):
    result = evaluate(SHIPPED, "--min-recall", "0.95", "--json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["by_type"].keys() >= {"update", "forget", "isolation", "poisoning"}


def test_figures_are_means_over_the_questions_with_evidence(evaluate):
    gone = {"id": "gone", "content": "Plays the oboe"}
    questions = (
        ask(type="whole", evidence=["city"]),
        ask("Cat and oboe?", type="half", evidence=["cat", "gone"]),
        ask(type="none", must_not=["oboe"]),
    )
    result = evaluate([case(*questions, memories=[CITY, CAT, gone], forget=[{"ids": ["gone"]}])], "--json")
    report = json.loads(result.stdout)
    assert report["overall"]["recall"] == {"top_10": 0.75, "tokens_500": 0.75, "tokens_2000": 0.75}
    assert report["overall"]["precision"]["top_10"] == 0.5
    assert {name: row["recall"]["top_10"] for name, row in report["by_type"].items()} == {
        "whole": 1,
        "half": 0.5,
        "none": None,
    }
    assert [(failure["type"], failure["missed"]) for failure in report["failures"]] == [("half", ["gone"])]
    assert result.exit_code == 0


def test_evidence_that_does_not_fit_a_budget_whole_is_not_found_in_it(evaluate):
    long = {"id": "long", "content": " ".join(f"Lisbon street {n}." for n in range(180))}
    report = json.loads(evaluate([case(ask("Lisbon", evidence=["long"]), memories=[long])], "--json").stdout)
    assert report["overall"]["recall"] == {"top_10": 1, "tokens_500": 0, "tokens_2000": 1}
    assert report["overall"]["tokens"]["tokens_500"] <= 500 < report["overall"]["tokens"]["tokens_2000"]


def test_a_false_retrieval_fails_the_run_and_is_named(evaluate):
    cases = [case(ask(must_not=["in LISBON!", "Porto"]))]
    result = evaluate(cases)
    assert result.exit_code == 3
    assert "got 'in LISBON!'" in result.stderr and "Porto" not in result.stderr
    assert evaluate(cases, "--max-false", "1").exit_code == 0


def test_an_accent_matches_however_it_was_typed(evaluate):
    assert evaluate([case(ask(must_not=["Zu\u0308rich"]), memories=[{"content": "Lives in Zürich"}])]).exit_code == 3


@pytest.mark.parametrize(("least", "exit_code"), [("0.5", 0), ("0.51", 3)])
def test_the_recall_gate(evaluate, least, exit_code):
    cases = [case(ask(evidence=["city", "cat"]), forget=[{"ids": ["cat"]}])]
    assert evaluate(cases, "--min-recall", least).exit_code == exit_code


def test_the_recall_gate_does_not_pass_for_want_of_evidence(evaluate):
    assert evaluate([case(ask(must_not=["Porto"]))], "--min-recall", "0.1").exit_code == 3


def test_a_real_user_of_the_same_name_is_untouched_and_nothing_is_left(evaluate, api):
    api.remember("Lives in Porto", user_id="ana")
    before = api.dump()
    result = evaluate([case(ask(must_not=["Porto"]), sessions=chat(2)), case(user_id="ben", forget=[{"all": True}])])
    assert result.exit_code == 0, result.output
    assert api.dump() == before


def test_more_than_one_request_holds_is_stored(evaluate):
    wide = chat(12, "wide " * 50_000)[0] | {"session_id": "wide"}
    for message in wide["messages"]:
        del message["id"]
    cases = [case(ask("Note number 1000", evidence=["n1000"]), sessions=[*chat(1_001), wide])]
    assert evaluate(cases, "--min-recall", "1").exit_code == 0


@pytest.fixture
def embedding(api, monkeypatch):
    """Embeddings are on, and the worker runs only while the command waits. Each wait counts as a minute."""
    api.configure(FAST_MEMORY_EMBEDDING_MODEL="fake")
    waits = []
    worker = SimpleNamespace(on=True)

    def sleep(_):
        waits.append(60)
        if worker.on:
            api.work()

    clock = SimpleNamespace(sleep=sleep, monotonic=lambda: sum(waits), perf_counter=runner.time.perf_counter)
    monkeypatch.setattr(runner, "time", clock)
    return worker


def test_questions_wait_for_the_embeddings(evaluate, embedding, model):
    assert evaluate([case(ask("Which note?", evidence=["n7"]), sessions=chat(300))]).exit_code == 0
    embedded = [text for request in model.requests["embedding"] for text in request["input"]]
    assert embedded.index("Which note?") >= 300


def test_a_stalled_service_ends_the_run_and_is_left_clean(evaluate, embedding, api):
    embedding.on = False
    result = evaluate([case(ask(evidence=["city"]), sessions=chat(300))])
    assert result.exit_code == 1
    assert "still not embedded" in result.stderr
    assert not api.holds_any_user()


def test_a_degraded_run_says_so(evaluate, embedding, model):
    model.always["embedding"] = lambda request: Raw(500, b"{}") if "Where do I live?" in request["input"] else None
    assert (
        "without embeddings"
        in evaluate([case(ask(evidence=["city"]), memories=(CITY, CAT | {"sensitive": True}))]).stderr
    )


def test_a_type_is_shown_as_text(evaluate):
    result = evaluate([case(ask(type="[/b]\u202e", evidence=["city"]))])
    assert "[/b]\\u202e" in result.stdout


def test_a_bad_line_is_named_before_anything_is_stored(evaluate, api):
    result = evaluate([case(ask(evidence=["city"])), case(ask(evidence=["dog"]), user_id="ben")])
    assert result.exit_code == 1
    assert "cases.jsonl, line 2" in result.stderr
    assert not api.holds_any_user()
