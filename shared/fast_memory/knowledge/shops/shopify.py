"""Shopify's export, under its older column names or its newer ones.

A product's first row describes it. Each further row with its handle adds a variant, or only an image.
"""

import re
from collections.abc import Iterator

from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.shops.products import Row, Variant, plain_text, product
from fast_memory.replies import Entry

_OPTIONS = ("option1", "option2", "option3")
_NO_OPTION = "Default Title"
# Shopify's own attributes, such as colour and fabric. A shop's custom metafields may be private.
_ATTRIBUTE = re.compile(r"(.+) \(product\.metafields\.shopify\.[^.]+\)")


def shopify_products(rows: list[Row]) -> Iterator[tuple[int, Entry]]:
    by_handle: dict[str, list[Row]] = {}
    for row in rows:
        if not (handle := row.text("handle", "url handle")):
            raise FileProblem("the handle is empty", f"line {row.line}")
        by_handle.setdefault(handle, []).append(row)
    for handle, own in by_handle.items():
        head = next((row for row in own if row.text("title")), None)
        if head is None:
            raise FileProblem(f"no row with the handle {handle[:60]!r} has a title", f"line {own[0].line}")
        is_active = head.text("status").lower() in ("", "active")
        if is_active and not head.says_no("published", "published on online store"):
            yield head.line, _entry(handle, head, own)


def _entry(handle: str, head: Row, rows: list[Row]) -> Entry:
    rows = [row for row in rows if row.text("option1 value", "variant sku", "sku", "variant price", "price")]
    options = {
        head.text(f"{option} name") or option: list(dict.fromkeys(values))
        for option in _OPTIONS
        if (values := [value for row in rows if (value := _value(row, option))])
    }
    data = {
        "vendor": head.text("vendor"),
        "type": head.text("type"),
        "category": head.text("product category").rpartition(" > ")[2],
        "options": options,
        "attributes": {found[1]: head.text(column) for column in head.cells if (found := _ATTRIBUTE.fullmatch(column))},
        "tags": head.text("tags"),
    }
    variants = list(map(_variant, rows))
    text = plain_text(head.text("body (html)", "description"))
    return product(handle, head.text("title"), text, [variant["sku"] for variant in variants], data, variants)


def _variant(row: Row) -> Variant:
    price, before = row.number("variant price", "price"), row.number("variant compare at price", "compare at price")
    return {
        "name": " / ".join(filter(None, (_value(row, option) for option in _OPTIONS))),
        "sku": row.text("variant sku", "sku"),
        "price": price,
        "regular_price": before if before not in (0, price) else None,
        "in_stock": _is_in_stock(row),
        "weight_g": row.number("variant grams", "weight value (grams)") or None,
    }


def _value(row: Row, option: str) -> str:
    value = row.text(f"{option} value")
    return "" if value == _NO_OPTION else value


def _is_in_stock(row: Row) -> bool | None:
    """None where the file cannot tell: stock that is not tracked is exported as 0."""
    quantity = row.number("variant inventory qty", "inventory quantity")
    if isinstance(quantity, str):
        return None
    sells_anyway = row.text("variant inventory policy", "continue selling when out of stock").lower() == "continue"
    if quantity <= 0 and (sells_anyway or not row.text("variant inventory tracker", "inventory tracker")):
        return None
    return quantity > 0
