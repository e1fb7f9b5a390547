"""Reads catalog.csv as spreadsheets save it. The header is the first row with a `key` cell, and shows the separator."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from fast_memory.knowledge.catalog import Catalog
from fast_memory.knowledge.entry_checks import check_key, check_range, read_bound
from fast_memory.knowledge.numbers import decimal_mark_of, is_ambiguous, read_number
from fast_memory.knowledge.problems import FileProblem
from fast_memory.replies import Entry

_OWN_COLUMNS = ("key", "title", "text", "aliases", "low", "high", "unit")
_KEY_CELL = re.compile(r'(?:^|([,;\t|])) *"? *key *"? *(?=([,;\t|])|$)', re.IGNORECASE | re.MULTILINE)
_CODE = re.compile(r"0[0-9]|\+|.*[eE]")  # 007, +4721000000 and 12E4 are labels, though they read as numbers


def read_csv_catalog(text: str) -> Catalog:
    sheet = _Sheet(text)
    return Catalog(sheet.aliases, sheet.entry)


class _Sheet:
    def __init__(self, text: str) -> None:
        key_cell = _KEY_CELL.search(text)
        if not key_cell:
            raise FileProblem("has no header row with a column named key")
        self._separator = key_cell[1] or key_cell[2] or ","
        rows = list(self._rows_from(text, text.rfind("\n", 0, key_cell.end()) + 1))
        self._columns = _column_names(*rows[0])
        self._body = rows[1:]
        self._cells: dict[str, list[str]] = {}
        self.aliases: dict[str, list[str]] = {}
        self._check_rows()

    def _rows_from(self, text: str, start: int) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line on which it begins."""
        line = first_line = text.count("\n", 0, start) + 1
        reader = csv.reader(io.StringIO(text[start:]), delimiter=self._separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise FileProblem(f"a quotation mark is misplaced or never closed ({error})", f"line {line}") from None

    def _check_rows(self) -> None:
        lines: dict[str, int] = {}
        for line, cells in self._body:
            row = dict(zip(self._columns, cells, strict=False))
            key = row.get("key", "")
            try:
                if any(cells[len(self._columns) :]):
                    raise ValueError(
                        f"has more cells than the header; put quotes around text that holds {self._separator!r}"
                    )
                check_key(key, lines, "line")
                check_range(self._bound("low", row.get("low", "")), self._bound("high", row.get("high", "")))
            except ValueError as error:
                raise FileProblem(str(error), f"line {line} ({key!r})" if key else f"line {line}") from None
            lines[key], self._cells[key] = line, cells
            self.aliases[key] = [
                alias.strip() for alias in re.split(r"[|;,\n]", row.get("aliases", "")) if alias.strip()
            ]

    def entry(self, key: str) -> Entry:
        row = {name: cell for name, cell in zip(self._columns, self._cells[key], strict=False) if cell}
        data = {name: self._datum(name, cell) for name, cell in row.items() if name not in _OWN_COLUMNS[:4]}
        return Entry(
            key=key, title=row.get("title", key), text=row.get("text", ""), aliases=list(self.aliases[key]), data=data
        )

    def _datum(self, name: str, cell: str) -> Any:
        if name in ("low", "high"):
            return self._bound(name, cell)
        number = None if name == "unit" or _CODE.match(cell) else read_number(cell, self._mark_for(cell))
        return cell if number is None else number

    def _bound(self, name: str, cell: str) -> int | float | None:
        return read_bound(name, cell, self._mark_for(cell))

    def _mark_for(self, cell: str) -> str | None:
        if not is_ambiguous(cell):
            return None
        return self._decimal_mark or ("." if self._separator == "," and "." in cell else None)

    @cached_property
    def _decimal_mark(self) -> str | None:
        return decimal_mark_of(cell for _, cells in self._body for cell in cells)


def _column_names(line: int, header: list[str]) -> list[str]:
    names = [name.lower() if name.lower() in _OWN_COLUMNS else name for name in header]
    for name in names:
        if name and names.count(name) > 1:
            raise FileProblem(f"two columns are named {name!r}", f"line {line}")
    return names
