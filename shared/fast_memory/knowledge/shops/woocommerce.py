"""WooCommerce's export, with its English column names. A variation has its own row, and names its parent."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from html import unescape

from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.shops.products import Row, Variant, plain_text, product
from fast_memory.replies import Entry

_MEASURE = re.compile(r"(weight|length|width|height) \((.+)\)")
_ATTRIBUTE = re.compile(r"(attribute \d+) name")
_SHORTCODE = re.compile(r"\[/?[a-z]+_[a-z_]+[^\[\]]*\]|\[/?(?:caption|gallery|embed|video|audio)\b[^\[\]]*\]")
_STOCK = {"1": True, "true": True, "0": False, "false": False, "backorder": "on backorder"}


def woocommerce_products(rows: list[Row]) -> Iterator[tuple[int, Entry]]:
    products = [row for row in rows if not _is_variation(row)]
    lines = {name: row.line for row in products for name in (row.text("sku"), _id_of(row)) if name}
    variations: dict[int, list[Row]] = defaultdict(list)
    for row in filter(_is_variation, rows):
        parent = row.text("parent")  # empty once its parent has been deleted
        if parent in lines:
            variations[lines[parent]].append(row)
        elif parent and _is_for_sale(row):
            raise FileProblem(f"its parent {parent[:60]!r} is not in the file; export all types", f"line {row.line}")
    for row in filter(_is_for_sale, products):
        if not row.text("name"):
            raise FileProblem("the name is empty", f"line {row.line}")
        yield row.line, _entry(row, list(filter(_is_for_sale, variations[row.line])))


def _id_of(row: Row) -> str:
    """As a variation names a parent that has no SKU. A spreadsheet may have made 44 into 44.0."""
    return row.text("id") and f"id:{row.text('id').removesuffix('.0')}"


def _is_variation(row: Row) -> bool:
    return "variation" in row.text("type").lower()


def _is_for_sale(row: Row) -> bool:
    """Not a draft (-1), private (0), pending (2) or hidden."""
    is_published = row.text("published").lower() in ("", "1", "1.0", "true", "yes")
    return is_published and (_is_variation(row) or row.text("visibility in catalog").lower() != "hidden")


def _entry(row: Row, variations: list[Row]) -> Entry:
    key = row.text("sku") or _id_of(row)
    descriptions = dict.fromkeys(_description(row.text(column)) for column in ("short description", "description"))
    measures = filter(None, map(_MEASURE.fullmatch, row.cells))
    data = {
        "categories": unescape(row.text("categories")),
        "attributes": _attributes(row, varied={name for each in variations for name in _attributes(each)}),
        "tags": unescape(row.text("tags")),
        **{f"{measure[1]}_{measure[2]}": row.number(measure[0]) for measure in measures},
        "includes": row.text("grouped products"),
        "url": row.text("external url"),
    }
    variants = [_offer(each) | {"sku": each.text("sku")} for each in variations] or [_offer(row)]
    skus = [each.text("sku") for each in variations]
    return product(key, plain_text(row.text("name")), " ".join(filter(None, descriptions)), skus, data, variants)


def _offer(row: Row) -> Variant:
    """A sale with dates may be over or still to come, so there the model gets both prices and the dates."""
    regular, sale = row.number("regular price", "price"), row.number("sale price")
    dates = {"sale_starts": row.text("date sale price starts"), "sale_ends": row.text("date sale price ends")}
    prices: Variant = {"price": regular}
    if sale != "":
        prices |= {"sale_price": sale, **dates} if any(dates.values()) else {"price": sale, "regular_price": regular}
    return {
        "name": " / ".join(_attributes(row).values()),
        **prices,
        "in_stock": _STOCK.get(row.text("in stock?").lower()),
    }


def _attributes(row: Row, varied: Collection[str] = ()) -> dict[str, str]:
    """Those that a customer sees: on the product's page, or as a choice between its variations."""
    return {
        row.text(found[0]): values.replace("\\,", ",")
        for found in filter(None, map(_ATTRIBUTE.fullmatch, row.cells))
        if (values := row.text(f"{found[1]} value(s)"))
        if not row.says_no(f"{found[1]} visible") or _is_variation(row) or row.text(found[0]) in varied
    }


def _description(cell: str) -> str:
    return plain_text(_SHORTCODE.sub(" ", cell.replace("\\n", " ")))
