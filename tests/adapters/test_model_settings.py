import pytest

from fast_memory.adapters import openai_model
from fast_memory.adapters.chat_model import Prompt, Said
from fast_memory.errors import ConfigurationError
from fast_memory.service import service
from tests.adapters.imitation import SAID, is_extraction
from tests.support.harness import at_once


def test_background_work_has_its_own_model(api, provider):
    api.configure(FAST_MEMORY_MODEL="large", FAST_MEMORY_BACKGROUND_MODEL="small")
    prompt = Prompt([Said("user", SAID)])
    service().model.complete(prompt, background=True)
    api.answer("Why?")
    api.configure(FAST_MEMORY_BACKGROUND_MODEL=None)
    service().model.complete(prompt, background=True)
    assert [request["model"] for request in provider.requests] == ["small", "large", "large"]


def test_simultaneous_first_requests_leave_no_client_open(api, monkeypatch):
    made, new_client = [], openai_model._new_client
    monkeypatch.setattr(openai_model, "_new_client", lambda *given: made.append(new_client(*given)) or made[-1])
    at_once(6, lambda _: service().model.complete(Prompt([Said("user", SAID)])))
    api.close()
    assert [client.is_closed() for client in made] == [True]


def test_options_go_with_each_request_unless_the_caller_has_its_own(api, provider, chat):
    api.configure(FAST_MEMORY_MODEL_OPTIONS='{"top_p": 0.5, "max_tokens": 300}')
    api.say(SAID, extract="now")
    api.answer("Why?")
    chat()
    chat(top_p=0.9, max_completion_tokens=50)
    chat(model="another")
    assert is_extraction(provider.requests[0])
    sent = [(r.get("top_p"), r.get("max_tokens"), r.get("max_completion_tokens")) for r in provider.requests]
    assert sent == [*[(0.5, 300, None)] * 3, (0.9, 50, 50), (None, None, None)]


def test_an_answer_is_not_served_from_the_cache_after_the_options_change(api, provider):
    api.remember("Plays the cello")
    assert [api.answer("Why?")["cached"] for _ in range(2)] == [False, True]
    api.configure(FAST_MEMORY_MODEL_OPTIONS='{"top_p": 0.5}')
    assert not api.answer("Why?")["cached"]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"FAST_MEMORY_MODEL_OPTIONS": "top_p=1"}, "FAST_MEMORY_MODEL_OPTIONS: Invalid JSON"),
        ({"FAST_MEMORY_MODEL_OPTIONS": "[1]"}, "FAST_MEMORY_MODEL_OPTIONS"),
        ({"FAST_MEMORY_MODEL_OPTIONS": '{"stream": true}'}, "sets stream itself"),
        ({"FAST_MEMORY_MODEL": "bedrock:"}, "id must follow"),
        ({"FAST_MEMORY_EMBEDDING_MODEL": "bedrock:unheard-of"}, "titan-embed"),
        ({"FAST_MEMORY_BACKGROUND_MODEL": "bedrock:b", "OPENAI_BASE_URL": None}, "FAST_MEMORY_MODEL too"),
        ({"FAST_MEMORY_MODEL": "bedrock:a", "FAST_MEMORY_BACKGROUND_MODEL": "b", "OPENAI_BASE_URL": None}, "start it"),
    ],
)
def test_a_bad_setting_stops_start_up(api, settings, problem):
    with pytest.raises(ConfigurationError, match=problem):
        api.configure(**settings)
