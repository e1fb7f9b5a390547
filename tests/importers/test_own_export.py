import json
from pathlib import Path

from tests.support.fake_model import facts


def test_an_export_comes_back_whole(command, load, api, model):
    model.script("extraction", facts({"content": "Plays the cello", "quote": "I play the cello"}))
    api.say("I play the cello, très bien", extract="now", timezone="Asia/Tokyo")
    for year, city in ((2020, "Oslo"), (2022, "Bergen")):
        api.remember(f"Lives in {city}", key="home.city", observed_at=f"{year}-01-01T00:00:00Z", metadata={"x": 0.1})
    api.forget(ids=[api.remember("Keeps bees")["memory"]["id"]])
    before = api.get("export")["records"]

    assert command("export", "--user", "ana", "-o", "ana.json").exit_code == 0
    assert Path("ana.json").stat().st_mode & 0o077 == 0
    assert json.loads(command("export", "--user", "ana").stdout) == {"records": before}

    api.forget(all=True)
    report = load("ana.json")
    assert (report["memories"], report["messages"]) == (3, 1)
    assert sorted(api.get("export")["records"], key=str) == sorted(before, key=str)
    assert load("ana.json")["skipped"] == 4


def test_the_responses_in_an_export_are_passed_over(command, load, api):
    api.post("responses", user="ana", input="Hello", user_id=None)
    assert command("export", "--user", "ana", "-o", "ana.json").exit_code == 0
    assert '"type": "response"' in Path("ana.json").read_text()
    report = load("ana.json", "--user", "ben")
    assert (report["messages"], report["refused"]) == (2, [])


def test_a_failed_export_leaves_the_earlier_file(command, api, live):
    Path("ana.json").write_text("earlier")
    assert "nothing is held" in command("export", "--user", "ana", "-o", "ana.json").stderr
    api.say(*(f"Note {number}" for number in range(1_000)), extract="never")
    live.faults += [None, (500, {})]
    assert command("export", "--user", "ana", "-o", "ana.json").exit_code == 1
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"ana.json": "earlier"}


def test_an_export_that_was_cut_short_stores_nothing(command, load, api):
    api.remember("Keeps bees")
    Path("cut.json").write_text(command("export", "--user", "ana").stdout.removesuffix("]}\n"))
    assert "cut short" in load("cut.json", "--user", "ben", exit_code=1)
    assert api.contents(user_id="ben") == []
