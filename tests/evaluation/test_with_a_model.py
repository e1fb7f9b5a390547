import json
import time
from types import SimpleNamespace

import pytest

from fast_memory_cli.evaluation import runner
from tests.evaluation.test_eval_command import ask, case
from tests.support.fake_model import Raw, facts, text_of

RAMBLING = "I cycle to Leiden " + " ".join(f"past windmill {n}," for n in range(150)) + " every day."
SESSIONS = [{"session_id": "s", "messages": [{"id": "m1", "role": "user", "content": RAMBLING}]}]
FACT = {"content": "Cycles to Leiden", "key": "commute", "quote": "I cycle to Leiden"}


def judged(request):
    return json.loads(request["messages"][-1]["content"]) if "You grade" in text_of(request) else None


def answer_or_judge(request):
    if shown := judged(request):
        return json.dumps({"reason": "compared", "correct": str(shown["expected"]) in shown["reply"]})
    return "In Lisbon." if "Lisbon" in text_of(request) else "No idea."


@pytest.fixture(autouse=True)
def models(api, model, monkeypatch):
    """The worker runs while the command waits."""
    model.always |= {"answer": answer_or_judge, "extraction": facts(FACT)}
    clock = SimpleNamespace(**vars(time) | {"sleep": lambda _: api.work()})
    monkeypatch.setattr(runner, "time", clock)


@pytest.mark.parametrize(("options", "recall"), [((), 0), (("--extract",), 1)])
def test_a_fact_counts_for_its_own_messages_and_no_others(evaluate, model, options, recall):
    other = {"session_id": "t", "messages": [{"id": "m2", "role": "assistant", "content": RAMBLING + " Really."}]}
    questions = [ask("Where do I cycle?", evidence=[name], type=name) for name in ("m1", "m2")]
    report = json.loads(evaluate([case(*questions, sessions=[*SESSIONS, other])], "--json", *options).stdout)
    assert [report["by_type"][name]["recall"]["tokens_500"] for name in ("m1", "m2")] == [recall, 0]
    assert report["extracted_facts"] == len(model.requests["extraction"]) == recall
    assert report["spent"] == ({"background": None} if options else {})


def test_a_forget_step_can_name_an_extracted_key(evaluate):
    cases = [case(ask("Where do I cycle?", must_not=["Leiden"]), sessions=SESSIONS, forget=[{"keys": ["commute"]}])]
    assert evaluate(cases, "--extract").exit_code == 0


def test_answers_are_judged_one_by_one_and_nothing_is_left(evaluate, api, model):
    cases = [case(ask(answer="Lisbon", type="right"), ask("Where do I live now?", answer=0, type="wrong"), ask())]
    result = evaluate(cases, "--answer", "--judge-model", "strict", "--price", "1", "2", "--json")
    report = json.loads(result.stdout)
    assert report["overall"]["accuracy"] == 0.5
    assert [row["accuracy"] for row in report["by_type"].values()] == [1, None, 0]
    assert [(answer["reply"], answer["correct"]) for answer in report["answers"]] == [
        ("In Lisbon.", True),
        ("In Lisbon.", False),
    ]
    judging = list(filter(judged, model.requests["answer"]))
    assert [(request["model"], len(request["messages"])) for request in judging] == [("strict", 2)] * 2
    assert report["spent"]["judge"]["cost"] is None  # another model's price is not known
    assert not api.holds_any_user()
    assert [evaluate(cases, "--answer", "--min-accuracy", least).exit_code for least in ("0.5", "0.6")] == [0, 3]


@pytest.mark.parametrize("verdict", ["Correct!", '{"correct": "false"}', Raw(400)])
def test_no_verdict_counts_as_wrong_and_is_told(evaluate, model, verdict):
    model.always["answer"] = lambda request: verdict if judged(request) else "In Lisbon."
    result = evaluate([case(ask(answer="Lisbon"))], "--answer")
    assert "Accuracy: 0.000 of 1 answer" in result.stdout
    assert "for want of a verdict: 1" in result.stderr


def test_a_throwaway_service_counts_every_token_at_the_given_prices(evaluate, api, model, monkeypatch):
    monkeypatch.setattr(runner, "time", time)
    api.configure(FAST_MEMORY_URL=None, FAST_MEMORY_EMBEDDING_MODEL="none")
    api.close()
    prices = ("--price", "2", "10", "--background-price", "1", "3")
    result = evaluate([case(ask(answer="Lisbon"), sessions=SESSIONS)], "--extract", "--answer", "--json", *prices)
    spent = json.loads(result.stdout)["spent"]
    sent = {kind: [len(json.dumps(request)) // 4 for request in made] for kind, made in model.requests.items()}
    background = sent["extraction"] + sent.get("summary", [])
    check, answering, judging = sent["answer"]
    assert spent["background"]["cost"] == pytest.approx((sum(background) + 3 * 7 * len(background)) / 1e6)
    assert spent["answers"] == {"prompt_tokens": answering, "completion_tokens": 7, "cost": (2 * answering + 70) / 1e6}
    assert spent["judge"]["prompt_tokens"] == check + judging


def test_a_run_that_cannot_work_stops_at_once(evaluate, api, model):
    cases = [case(ask(answer="Lisbon", evidence=["city"]), sessions=SESSIONS)]
    assert "nothing to judge" in evaluate([case(ask(evidence=["city"]))], "--answer").stderr
    assert "need --answer" in evaluate(cases, "--min-accuracy", "1").stderr
    model.always["answer"] = Raw(401)
    assert evaluate(cases, "--extract").exit_code == 1
    assert not model.requests["extraction"]
    api.configure(OPENAI_BASE_URL=None)
    assert "need a model" in evaluate(cases, "--answer").stderr
