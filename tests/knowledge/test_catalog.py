import json

import pytest

from fast_memory.knowledge.ranges import range_label
from tests.knowledge.naming import keys_named

ALIASES = {
    "lab.ldl": ["LDL", "bad cholesterol"],
    "total": ["cholesterol", "lipids"],
    "fats": ["lipids"],
    "007": [],
    "no": [],
    "SKU-12": [],
    "cpp": ["C++"],
    "street": ["Straße", "Café d'Or"],
    "peanut": ["花生", "땅콩"],
    "less": ["कम"],
}


@pytest.fixture
def catalog(load):
    return load(catalog_json=json.dumps({"entries": [{"key": k, "aliases": a} for k, a in ALIASES.items()]})).catalog


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Is sku-12 good for my ldl? And LDL?", ["SKU-12", "lab.ldl"]),
        ("My BAD \n cholesterol.", ["lab.ldl", "total"]),
        ("lipids", ["total", "fats"]),
        ("no, 007", ["no", "007"]),
        ("nobody knows 7, 0071, SKU-123, or VLDL", []),
        ("cholesterols", ["total"]),
        ("C++, not C", ["cpp"]),
        ("STRASSE", ["street"]),
        ("cafe\u0301 d’or", ["street"]),
        ("我对花生过敏，ＬＤＬ高", ["peanut", "lab.ldl"]),
        ("땅콩을 좋아해요", ["peanut"]),
        ("कम है", ["less"]),
        ("कमल", []),
        ("", []),
    ],
)
def test_a_text_names_entries_by_whole_words(catalog, text, keys):
    assert keys_named(catalog, text) == keys


def test_a_key_is_looked_up_exactly(catalog):
    assert catalog.get("SKU-12")["title"] == "SKU-12"
    assert catalog.get("sku-12") is None


def test_changing_an_entry_leaves_the_catalog_as_it_was(catalog):
    catalog.get("cpp")["aliases"].clear()
    assert catalog.get("cpp")["aliases"] == ["C++"]


BOTH_ENDS = {"low": 3.9, "high": 5.6, "unit": "µg/L"}


@pytest.mark.parametrize(
    ("value", "unit", "data", "label"),
    [
        (3.8, "µg/L", BOTH_ENDS, "low"),
        (3.9, "µg/L", BOTH_ENDS, "in range"),
        ("5,6", "ug / l", BOTH_ENDS, "in range"),
        ("5.601", "µg/L", BOTH_ENDS, "high"),
        ("6 µg/L", None, BOTH_ENDS, "high"),
        ("6 mg/L", "µg/L", BOTH_ENDS, None),
        (6, "mg/L", BOTH_ENDS, None),
        (6, None, BOTH_ENDS, None),
        ("4,500", "µg/L", BOTH_ENDS, None),
        ("<5", "µg/L", BOTH_ENDS, None),
        ("nan", "µg/L", BOTH_ENDS, None),
        (True, None, {"high": 5}, None),
        (-1, None, {"low": 0}, "low"),
        (10**20, None, {"low": 0}, "in range"),
        ("5.7%", "%", {"high": 5.6, "unit": "%"}, "high"),
        (1, "kg", {"unit": "kg"}, None),
    ],
)
def test_a_reading_is_labelled_only_in_the_entrys_unit(value, unit, data, label):
    assert range_label(value, unit, {"key": "k", "title": "", "text": "", "aliases": [], "data": data}) == label
