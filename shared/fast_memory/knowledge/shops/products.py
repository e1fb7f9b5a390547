"""What the shops' exports have in common: rows, descriptions in HTML, and products with variants."""

import json
import re
import unicodedata
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import Any

from fast_memory.knowledge.numbers import read_number
from fast_memory.replies import Entry

_MOST_VARIANT_BYTES = 1_000  # so that a product fits in the catalog's share of a prompt
_BLOCKS = frozenset({"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "hr", "h1", "h2", "h3", "h4", "h5", "h6"})
_UNSEEN = ("script", "style", "template")
_NO = ("false", "0", "no")

Variant = dict[str, Any]


def column_name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).lower().replace("-", " ").replace("_", " ").split())


class Row:
    def __init__(self, line: int, cells: Iterable[tuple[str, str]]) -> None:
        self.line = line
        self.cells = {column: text for column, cell in cells if (text := cell.strip())}

    def text(self, *columns: str) -> str:
        """Of the first of these that is filled. Shops put an apostrophe before what a spreadsheet would compute."""
        cell = next((self.cells[column] for column in columns if column in self.cells), "")
        return cell[1:] if re.match(r"'[-+=@\d]", cell) else cell

    def number(self, *columns: str) -> int | float | str:
        """What is not surely a number stays as it is written."""
        cell = self.text(*columns)
        number = read_number(cell, "." if "." in cell else None)
        return cell if number is None else number

    def says_no(self, *columns: str) -> bool:
        return self.text(*columns).lower() in _NO


def plain_text(html: str) -> str:
    """On one line."""
    if "<" not in html and "&" not in html:
        return " ".join(html.split())
    reader = _TextReader()
    reader.feed(html)
    reader.close()
    blocks = [block for text in reader.blocks if (block := " ".join(text.split()))]
    return " ".join([*(block + ";" * block[-1].isalnum() for block in blocks[:-1]), *blocks[-1:]])


def product(key: str, title: str, text: str, skus: list[str], data: dict[str, Any], variants: list[Variant]) -> Entry:
    """What all variants share is said once, of the product. Each variant has its `name` and its `sku`."""
    variants = [_filled(variant) for variant in variants]
    first = variants[0] if variants else {}
    shared = {name: value for name, value in first.items() if all(other.get(name) == value for other in variants)}
    data = _filled(data) | {name: value for name, value in shared.items() if name != "name"}
    if len(variants) > 1:
        data |= _listed([{name: value for name, value in each.items() if name not in shared} for each in variants])
    # A short number in a question is seldom a SKU.
    aliases = [sku for sku in dict.fromkeys(skus) if sku and sku != key and not (sku.isdecimal() and len(sku) < 4)]
    return Entry(key=key, title=title, text=text, aliases=aliases, data=data)


def _listed(variants: list[Variant]) -> dict[str, Any]:
    """In full if that is short. Or else grouped by price and stock, and failing that only the span of the prices."""
    if _is_short(variants):
        return {"variants": variants}
    groups: dict[str, Variant] = {}
    for variant in variants:
        terms = {name: value for name, value in variant.items() if name not in ("name", "sku", "weight_g")}
        groups.setdefault(json.dumps(terms), terms | {"names": []})["names"].append(variant.get("name", ""))
    if _is_short(grouped := list(groups.values())):
        return {"variants": grouped}
    prices = [price for variant in variants if isinstance(price := variant.get("price"), int | float)]
    return {"variant_count": len(variants)} | ({"price_from": min(prices), "price_to": max(prices)} if prices else {})


def _is_short(variants: list[Variant]) -> bool:
    return len(json.dumps(variants, ensure_ascii=False).encode()) <= _MOST_VARIANT_BYTES


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in ("", None, [], {})}


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks = [""]
        self._is_unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_unseen |= tag in _UNSEEN
        self.blocks += [""] * (tag in _BLOCKS)

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen &= tag not in _UNSEEN
        self.blocks += [""] * (tag in _BLOCKS)

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.blocks[-1] += data
