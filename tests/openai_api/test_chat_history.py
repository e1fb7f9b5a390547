"""However a client sends its history again, each message is stored once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fast_memory.adapters.postgres_wire import Connection
from tests.support.fake_model import Raw, calls
from tests.support.harness import USER, assistant, at_once, user

PHONE = "555-0142"


class Bot:
    """A chatbot that keeps its own history, and sends the last `window` messages of it."""

    def __init__(self, api, model, session="s", window=1_000, user_id=USER):
        self._api, self._model, self._user_id = api, model, user_id
        self._headers = {"X-Session-Id": session} if session else {}
        self.window, self.history = window, []

    def send(self, reply):
        self._model.script("answer", reply)
        messages = [{"role": "system", "content": "Be brief"}, *self.history[-self.window :]]
        body = {"user": self._user_id, "messages": messages}
        response = self._api.request("POST", "/v1/chat/completions", body, headers=self._headers)
        assert response.status == (503 if isinstance(reply, Raw) else 200), response.body
        if response.status == 200:
            self.history.append(response.body["choices"][0]["message"])

    def say(self, text, reply):
        self.history.append(user(text))
        self.send(reply)

    def regenerate(self, reply):
        self.history.pop()
        self.send(reply)

    def give_tool_result(self, reply):
        self.history.append({"role": "tool", "tool_call_id": "call-weather", "content": "Sunny"})
        self.send(reply)


@pytest.fixture(params=[(None, 1_000), ("s", 3), (None, 2), ("s", 1)], ids=str)
def bot(request, api, model):
    return Bot(api, model, *request.param)


def test_any_run_of_turns_retries_regenerations_and_tool_calls(api, model):
    users = iter(range(10**6))
    steps = st.sampled_from(["plain", "fails first", "retried", "regenerated", "tool", "tool with words"])

    @settings(max_examples=15)
    @given(st.lists(st.tuples(steps, st.integers(1, 8)), min_size=2, max_size=6), st.sampled_from(["s", None]))
    def check(turns, session):
        user_id, expected = f"user-{next(users)}", []
        bot = Bot(api, model, session, user_id=user_id)
        for n, (step, window) in enumerate(turns):
            question, reply = f"Question {n}", f"Reply {n}"
            with_words = calls("weather")
            with_words["message"]["content"] = f"Looking {n}"
            first = {"fails first": Raw(500), "regenerated": f"Draft {n}", "tool": calls("weather")}
            bot.say(question, (first | {"tool with words": with_words}).get(step, reply))
            bot.window = window
            if step == "fails first":
                bot.send(reply)
            elif step.startswith("re"):
                bot.regenerate(reply)
            elif step.startswith("tool"):
                bot.window += 2  # no client trims away the question that its tool call is for
                bot.give_tool_result(reply)
            between = {"regenerated": [f"Draft {n}"], "tool with words": [f"Looking {n}"]}
            expected += [question, *between.get(step, []), reply]
        assert api.messages(user_id=user_id) == expected

    check()


def test_the_same_words_said_again_are_stored_again(api, bot):
    said = ["Yes", "No", "Yes", "No", "Yes"]
    for text in said:
        bot.say(text, "Anything else?")
        bot.regenerate("Anything else?")
    assert api.messages() == [words for text in said for words in (text, "Anything else?")]


def test_a_whole_history_tells_even_the_same_turn_twice_from_a_retry(api, model):
    bot = Bot(api, model)
    for _ in range(4):
        bot.say("More", "Done")
    assert api.messages() == ["More", "Done"] * 4


@pytest.mark.parametrize("way", ["key", "session", "message"])
def test_history_that_is_sent_again_does_not_undo_a_forget(api, bot, way):
    api.remember(f"Their number is {PHONE}", key="phone", value=PHONE)
    bot.say("Hello", "Welcome")
    bot.say(f"Call me on {PHONE}", f"I will ring {PHONE}")
    *_, question, reply = api.get("messages")["messages"]
    targets = {
        "key": {"keys": ["phone"]},
        "session": {"session_id": reply["session_id"]},
        "message": {"ids": [question["id"], reply["id"]]},
    }
    api.forget(**targets[way])
    left = api.messages()
    bot.regenerate(f"I will ring {PHONE}")
    bot.say("Thanks", "Goodbye")
    assert api.messages() == [*left, "Thanks", "Goodbye"] and PHONE not in str(left)


def test_a_turn_that_a_forget_overtook_is_not_stored_from_history_either(api, model, bot):
    api.remember(f"Their number is {PHONE}", key="phone", value=PHONE)

    def forget_meanwhile(_):
        api.forget(keys=["phone"])
        model.script("answer", "I will")

    bot.say(f"Call me on {PHONE}", forget_meanwhile)
    bot.say("Thanks", "Goodbye")
    assert api.messages() == ["Thanks", "Goodbye"]


def test_only_the_turn_that_a_request_adds_is_stored(api, model):
    bot = Bot(api, model)
    bot.history += [user("I live in Rome"), assistant("Noted: Rome"), user("I keep bees")]
    bot.say("Two hives", "Lovely")
    bot.say("Thanks", "Goodbye")
    assert api.messages() == ["I keep bees", "Two hives", "Lovely", "Thanks", "Goodbye"]


def test_history_that_is_sent_again_does_not_undo_an_erase(api, bot):
    bot.say(f"Call me on {PHONE}", "I will")
    api.forget(all=True)
    bot.say("Thanks", "Goodbye")
    assert api.messages() == ["Thanks", "Goodbye"]


def test_thoughts_that_a_client_sends_back_are_not_stored(api, bot):
    bot.say("Hello", "<think>A draft</think>Welcome")
    bot.say("Thanks", "Goodbye")
    api.say(assistant("<think>A draft</think>Anything else?"), session_id="other")
    assert api.messages() == ["Hello", "Welcome", "Thanks", "Goodbye", "Anything else?"]


def test_a_client_that_rewords_our_replies(api, bot):
    for n in range(4):
        bot.say(f"Question {n}", f"Reply {n}")
        bot.history[-1]["content"] += " (automatic)"
    assert [text for text in api.messages() if "Question" in text] == [f"Question {n}" for n in range(4)]


def test_conversations_that_interleave_without_a_session_id(api, model):
    bots = [Bot(api, model, session=None, window=4) for _ in range(7)]
    for turn in range(3):
        for n, bot in enumerate(bots):
            bot.say(f"Question {n}.{turn}", f"Reply {n}.{turn}")
    bots[0].regenerate("Reply 0.2")
    assert len(api.messages()) == len(set(api.messages())) == 7 * 3 * 2


def test_the_same_request_many_times_at_once(api, model):
    model.always["answer"] = "Welcome"
    at_once(6, lambda _: api.request("POST", "/v1/chat/completions", {"user": USER, "messages": [user("Hello")]}))
    assert api.messages() == ["Hello", "Welcome"]


def test_a_turn_takes_five_round_trips(api, model, monkeypatch):
    bot, batches, run_batch = Bot(api, model), [], Connection.run_batch
    bot.say("I keep bees", "How many?")
    monkeypatch.setattr(Connection, "run_batch", lambda *arguments: batches.append(1) or run_batch(*arguments))
    bot.say("Two hives of bees", "Lovely")
    assert len(batches) <= 5
