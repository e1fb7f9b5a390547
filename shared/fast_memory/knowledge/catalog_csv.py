"""Reads catalog.csv as spreadsheets save it. The header is the first row with a `key` cell, and shows the separator."""

import re
from functools import cache, cached_property
from typing import Any

from fast_memory.knowledge.catalog import FolderCatalog
from fast_memory.knowledge.csv_rows import Header, find_header, rows_from
from fast_memory.knowledge.entry_checks import check_key, check_range, read_bound
from fast_memory.knowledge.numbers import decimal_mark_of, is_ambiguous, read_number
from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.shops.exports import read_products
from fast_memory.replies import Entry

_ENTRY_COLUMNS = ("key", "title", "text", "aliases")
_CODE = re.compile(r"0[0-9]|\+|.*[eE]")  # 007, +4721000000 and 12E4 are labels, though they read as numbers


def read_csv_catalog(text: str) -> FolderCatalog:
    header = find_header(text, "key")
    if (products := read_products(text, before=header.start if header else len(text))) is not None:
        return FolderCatalog.of(products)
    if not header:
        raise FileProblem("has no header row with a column named key, and is no Shopify or WooCommerce export")
    sheet = _Sheet(text, header)
    return FolderCatalog(sheet.rows, sheet.entry, sheet.names_only)


class _Sheet:
    """Checks every row at once, but touches only the cells that the checks need."""

    def __init__(self, text: str, found: Header) -> None:
        self._separator = found.separator
        header, *self._body = rows_from(text, found)
        self._width = len(header[1])
        self._columns = _column_positions(*header)
        self._bound = cache(self._read_bound)
        self.rows: dict[str, list[str]] = {}
        self._check_rows()

    def _check_rows(self) -> None:
        key_at, low_at, high_at = (self._columns.get(name) for name in ("key", "low", "high"))
        lines: dict[str, int] = {}
        for line, cells in self._body:
            cells += [""] * (self._width - len(cells))
            key, content = cells[key_at or 0].strip(), "".join(cells).strip()
            if not content:
                continue
            try:
                if len(cells) > self._width and "".join(cells[self._width :]).strip():
                    raise ValueError(f"has more cells than the header; quote text that holds {self._separator!r}")
                if content == key and self._width > 1:
                    raise ValueError(f"has nothing but a key; remove notes, and part cells with {self._separator!r}")
                check_key(key, lines, "line")
                low = None if low_at is None else self._bound("low", cells[low_at])
                check_range(low, None if high_at is None else self._bound("high", cells[high_at]))
            except ValueError as error:
                raise FileProblem(str(error), f"line {line} ({key[:60]!r})" if key else f"line {line}") from None
            lines[key], self.rows[key] = line, cells

    def aliases(self, key: str) -> list[str]:
        cell = self.rows[key][self._columns["aliases"]] if "aliases" in self._columns else ""
        parts = cell.split("|") if "|" in cell else re.split("[;,\n]", cell)
        return [alias for part in parts if (alias := part.strip())]

    def names_only(self, key: str) -> Entry:
        title = self.rows[key][self._columns["title"]].strip() if "title" in self._columns else ""
        return Entry(key=key, title=title or key, text="", aliases=self.aliases(key), data={})

    def entry(self, key: str) -> Entry:
        row = {name: cell for name, position in self._columns.items() if (cell := self.rows[key][position].strip())}
        data = {name: self._datum(name, cell) for name, cell in row.items() if name not in _ENTRY_COLUMNS}
        return Entry(
            key=key, title=row.get("title", key), text=row.get("text", ""), aliases=self.aliases(key), data=data
        )

    def _datum(self, name: str, cell: str) -> Any:
        if name in ("low", "high"):
            return self._bound(name, cell)
        number = None if name == "unit" or _CODE.match(cell) else read_number(cell, self._mark_for(cell))
        return cell if number is None else number

    def _read_bound(self, name: str, cell: str) -> int | float | None:
        number = read_number(cell)
        return read_bound(name, cell.strip(), self._mark_for(cell.strip())) if number is None else number

    def _mark_for(self, cell: str) -> str | None:
        """What settles a cell such as 1.250: the file's other numbers, or else that commas part its cells."""
        if not is_ambiguous(cell):
            return None
        return self._decimal_mark or ("." if self._separator == "," and "." in cell else None)

    @cached_property
    def _decimal_mark(self) -> str | None:
        positions = [position for name, position in self._columns.items() if name not in _ENTRY_COLUMNS]
        return decimal_mark_of(
            {cell.strip() for at in positions for _, cells in self._body for cell in cells[at : at + 1]}
        )


def _column_positions(line: int, header: list[str]) -> dict[str, int]:
    """A column without a name, such as a row counter, is passed over."""
    positions: dict[str, int] = {}
    for position, cell in enumerate(header):
        name = cell.strip()
        name = name.lower() if name.lower() in (*_ENTRY_COLUMNS, "low", "high", "unit") else name
        if name in positions:
            raise FileProblem(f"two columns are named {name!r}", f"line {line}")
        if name:
            positions[name] = position
    if "key" not in positions:
        raise FileProblem("is taken for the header, but has no column named key", f"line {line}")
    return positions
