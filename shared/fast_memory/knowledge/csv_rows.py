"""Finds the header of a CSV file by one of its cells, which also shows the separator, and reads the rows from there."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from fast_memory.knowledge.problems import FileProblem

csv.field_size_limit(2**31 - 1)  # a shop's description may hold a whole image


class Header(NamedTuple):
    start: int
    separator: str


def find_header(text: str, column: str) -> Header | None:
    """The first row with a cell that matches `column`, a pattern, in any case."""
    cell = re.search(rf'(?:^|([,;\t|])) *"? *(?:{column}) *"? *(?=([,;\t|])|$)', text, re.IGNORECASE | re.MULTILINE)
    return cell and Header(text.rfind("\n", 0, cell.end()) + 1, cell[1] or cell[2] or ",")


def rows_from(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it begins, the header first."""
    line = first_line = text.count("\n", 0, header.start) + 1
    lines = io.StringIO(text[header.start :])
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise FileProblem(f"a quotation mark is misplaced or never closed ({error})", f"line {line}") from None
