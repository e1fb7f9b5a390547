import pytest

from fast_memory.knowledge.profile import KeyRule, Profile

CATALOG = "key,title\n007,Agent\nno,Norway\n1.10,Version\n"
PROFILE = """\
persona: You run a café.
briefings:
  weekly:
    task: Plan the week.
    daily: no
    knowledge_keys: [007, no, 1.10]
    schema: {type: object, additionalProperties: false, maxProperties: 3, required: [no, "7"]}
  again: {task: Once more.}
keys:
  no: {pinned: yes, importance: 0.8}
  lab.*: &lab {series: true, category: labs}
  lab.lipid.*: {<<: *lab, category: lipids}
  lab.lipid.ldl:
retention:
"""


@pytest.mark.parametrize(
    "saved", [PROFILE, PROFILE.replace("\n", "\r\n").encode("utf-8-sig"), PROFILE.encode("utf-16")]
)
def test_text_stays_text_and_settings_get_their_types(load, saved):
    profile = load(profile_yaml=saved, catalog_csv=CATALOG).profile
    assert profile.persona == "You run a café."
    assert list(profile.briefings) == ["weekly", "again"]
    weekly = profile.briefings["weekly"]
    assert (weekly.daily, weekly.knowledge_keys) == (False, ["007", "no", "1.10"])
    schema = {"type": "object", "additionalProperties": False, "maxProperties": 3, "required": ["no", "7"]}
    assert weekly.result_schema == schema
    assert profile.keys["no"] == KeyRule(pinned=True, importance=0.8)


@pytest.mark.parametrize(
    ("key", "rule"),
    [
        ("lab.lipid.ldl", KeyRule()),
        ("lab.lipid.hdl", KeyRule(series=True, category="lipids")),
        ("lab.a.b.c", KeyRule(series=True, category="labs")),
        ("lab", None),
        ("labrador.name", None),
        (None, None),
    ],
)
def test_an_exact_key_beats_the_longest_prefix(load, key, rule):
    assert load(profile_yaml=PROFILE, catalog_csv=CATALOG).profile.rule_for(key) == rule


@pytest.mark.parametrize("files", [{"profile_yaml": "# nothing yet\n"}, {"catalog_csv": CATALOG}])
def test_everything_has_a_default_and_the_guards_are_on(load, files):
    profile = load(**files).profile
    assert profile == Profile()
    assert "refunds" in profile.protected_topics


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("persona: a\npersonna: b", "line 2: personna: is not a known setting"),
        ("keys:\n  a:\n    pined:", "line 3: keys > a > pined: is not a known setting"),
        ("keys:\n  a:\n  b:\n  a:", "line 4: 'a' is already set on line 2"),
        ("keys:\n  lab*:", "line 2: keys > lab*: must be an exact key or end in .*"),
        ("keys:\n  a:\n    importance: 0,8", "line 3: keys > a > importance: Input should be a valid number"),
        (
            "keys:\n  a:\n    knowledge_keys:\n      - 007\n      - 7",
            "line 5: keys > a > knowledge_keys: '7' is not in",
        ),
        ("briefings:\n  b: {task: t, knowledge_keys: [x]}", "line 2: briefings > b > knowledge_keys: 'x' is not in"),
        ("briefings:\n  b:\n    daily: true", "line 2: briefings > b > task: Field required"),
        ("extraction:\n  policy: often", "line 2: extraction > policy: Input should be 'every_n'"),
        ("retention:\n  messages_days: 0", "line 2: retention > messages_days: Input should be greater than 0"),
        ("- a list", "line 1: the profile: Input should be a valid dictionary"),
        ("keys:\n\ta:", "line 2: is not valid YAML: it is indented with a tab"),
        ("persona:\xa0a\nkeys:", "line 1: is not valid YAML: a no-break space follows the colon"),
        ("keys: &a {b: *a}", "is nested too deeply, or has an alias that refers to itself"),
        ("persona: café".encode("cp1252"), "line 1: the encoding is not UTF-8"),
    ],
)
def test_a_bad_profile_is_refused_with_its_line(refusal, saved, message):
    assert f"profile.yaml: {message}" in refusal(profile_yaml=saved, catalog_csv=CATALOG)
