import json

import pytest

CLEAN = """key,title,text,aliases,low,high,unit,price
007,Café crème,"Mild, with foam",café|crème,3.9,5.6,µg/L,12.5
no,Norway,Far north,,,1200,km,
"""
SEMICOLONS = """key;title;text;aliases;low;high;unit;price
007;Café crème;Mild, with foam;"café; crème";3,9;5,6;µg/L;12,50
no;Norway;Far north;;;1.200;km;
"""
ENTRIES = [
    {
        "key": "007",
        "title": "Café crème",
        "text": "Mild, with foam",
        "aliases": ["café", "crème"],
        "data": {"low": 3.9, "high": 5.6, "unit": "µg/L", "price": 12.5},
    },
    {"key": "no", "title": "Norway", "text": "Far north", "aliases": [], "data": {"high": 1200, "unit": "km"}},
]
SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").replace("\t crème", "; crème").encode("utf-16"),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "title and empty rows": 'Our "key" products, 2026\n,,,\n\n' + CLEAN.replace("\nno", "\n,,,,,,,\n\nno") + " \n",
    "header in capitals": CLEAN.replace("key,title", '"Key", TITLE '),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "row counter": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "grouped digits": CLEAN.replace("1200", '"1,200"'),
    "short row": CLEAN.replace("km,", "km"),
}


def entries(knowledge):
    return [knowledge.catalog.get(key) for key in knowledge.catalog]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(load, saved):
    assert entries(load(catalog_csv=saved)) == ENTRIES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_gives_the_same_entries(load, encoding):
    assert entries(load(catalog_json=json.dumps({"entries": ENTRIES}, ensure_ascii=False).encode(encoding))) == ENTRIES


def test_codes_and_doubtful_numbers_stay_text(load):
    catalog = load(catalog_csv="key;zip;phone;model;weight;stock\na;01234;+4721000000;12E4;1,250;7\n").catalog
    data = {"zip": "01234", "phone": "+4721000000", "model": "12E4", "weight": "1,250", "stock": 7}
    assert catalog.get("a")["data"] == data


def test_bars_let_an_alias_hold_a_comma(load):
    assert load(catalog_csv='key,aliases\nd,"1,25-D|calcitriol"').catalog.get("d")["aliases"] == [
        "1,25-D",
        "calcitriol",
    ]


def test_half_an_emoji_in_json_is_replaced(load):
    assert load(catalog_json='{"entries": [{"key": 7, "text": "a\\ud83d"}]}').catalog.get("7")["text"] == "a\ufffd"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("cp1252"), "line 2: the encoding is not UTF-8"),
        (CLEAN + "007,Again\n", "line 4 ('007'): the key '007' is already used by line 2"),
        ('key,text\na,"two\nlines"\n,b\n', "line 4: the key is empty"),
        ("key,low,high\na,5,4\n", "line 2 ('a'): low (5) is above high (4)"),
        ("key,low\na,n/a\n", "line 2 ('a'): low is 'n/a', which is not a number"),
        ("key;high\na;1,250\n", "line 2 ('a'): high is '1,250', which can be read in two ways; write 1250 or 1,2500"),
        ("key;high\na;1.250\n", "line 2 ('a'): high is '1.250', which can be read in two ways"),
        ("key,low\na,3,9\n", "line 2 ('a'): has more cells than the header"),
        ('key,text\na,"open\nb,c\n', "line 2: a quotation mark is misplaced or never closed"),
        ("key,text\na;b\n", "line 2 ('a;b'): has nothing but a key"),
        ("key,text,Text\n", "line 1: two columns are named 'text'"),
        ("sku,title\na,b\n", "has no header row with a column named key"),
        ("", "has no header row"),
    ],
)
def test_a_bad_spreadsheet_is_refused_with_its_line(refusal, saved, message):
    assert f"catalog.csv: {message}" in refusal(catalog_csv=saved)


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ('{"key": "a"}, {"key": "a"}', "entry 2 ('a'): the key 'a' is already used by entry 1"),
        ('{"title": "a"}', "entry 1: the key is empty"),
        ('{"key": "a\\tb"}', "entry 1 ('a\\tb'): the key 'a\\tb' must be printable"),
        ('{"key": "a", "price": 1}', "entry 1 ('a'): 'price' is not a field of an entry"),
        ('{"key": "a", "aliases": "b"}', "entry 1 ('a'): aliases must be a list"),
        ('{"key": "a", "aliases": [7]}', "entry 1 ('a'): each alias must be text"),
        ('{"key": "a", "text": "b", "text": "c"}', "entry 'a': 'text' is set twice"),
        ('{"key": "a", "data": {"low": "5,5", "high": 4}}', "entry 1 ('a'): low (5.5) is above high (4)"),
        ('{"key": "a", "data": {"price": NaN}}', "entry 1 ('a'): holds a number that JSON cannot express"),
        ('"a"', "entry 1: must be an object"),
        ('\n{"key": 007}', "line 2, column 10: is not valid JSON"),
    ],
)
def test_a_bad_json_catalog_is_refused_with_its_entry(refusal, listed, message):
    assert f"catalog.json: {message}" in refusal(catalog_json=f'{{"entries": [{listed}]}}')
