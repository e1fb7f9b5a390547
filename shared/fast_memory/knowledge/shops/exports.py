"""Tells a shop's export by its header, and has it read."""

from collections.abc import Iterator

from fast_memory.knowledge.csv_rows import find_header, rows_from
from fast_memory.knowledge.entry_checks import check_key
from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.shops.products import Row, column_name
from fast_memory.knowledge.shops.shopify import shopify_products
from fast_memory.knowledge.shops.woocommerce import woocommerce_products
from fast_memory.records.fields import clean
from fast_memory.replies import Entry

_HEADER_WITHIN = 20_000  # characters
# The cell that marks each kind, a column that must stand beside it, and its reader.
_KINDS = (("(?:url )?handle", "title", shopify_products), ("sku", "name", woocommerce_products))


def read_products(text: str, before: int) -> dict[str, Entry] | None:
    """An entry for each product that is for sale. None unless a shop's header starts before that character."""
    for mark, beside, read in _KINDS:
        header = find_header(text[:_HEADER_WITHIN], mark)
        if header is None or header.start >= before:
            continue
        lines = rows_from(clean(text), header)
        columns = list(map(column_name, next(lines)[1]))
        if beside in columns:
            return _checked(read(list(_rows(columns, lines))))
    return None


def _rows(columns: list[str], lines: Iterator[tuple[int, list[str]]]) -> Iterator[Row]:
    for line, cells in lines:
        if "".join(cells[len(columns) :]).strip():
            raise FileProblem("has more cells than the header; quote text that holds the separator", f"line {line}")
        if "".join(cells).strip():
            yield Row(line, zip(columns, cells, strict=False))


def _checked(products: Iterator[tuple[int, Entry]]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    lines: dict[str, int] = {}
    for line, entry in products:
        try:
            check_key(entry["key"], lines, "line")
        except ValueError as error:
            raise FileProblem(str(error), f"line {line}") from None
        entries[entry["key"]], lines[entry["key"]] = entry, line
    return entries
