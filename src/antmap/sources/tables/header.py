"""The header of a sheet, which may lie below a title and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_high
from typing import NamedTuple

from antmap.common.errors import UsageError
from antmap.common.settings import Columns
from antmap.sources.column_names import CONTENT_ROLES
from antmap.sources.columns import role_by_name
from antmap.sources.rows import BadRow

ROWS_SEARCHED = 30  # reports put a title, dates and filters above the header
# A number, a date, a URL or a sentence.
_VALUE = re.compile(r"\s*(?:-?\d[\d\s.,:/TZ+-]*$|\w+://|.{80})", re.DOTALL)


class Header(NamedTuple):
    row: int
    known: int  # how many of its cells are names that say what a column holds
    filled: int
    names_content: bool
    has_values: bool


def find_header(rows: list[list[str]], columns: Columns) -> Header:
    """The likeliest row. Below the first that fills the table's width, a cell such as "article" is seldom a name."""
    if not any(rows):
        return Header(0, 0, 0, names_content=False, has_values=False)
    candidates = [_as_header(number, row, columns) for number, row in enumerate(rows)]
    width = median_high(_extent(row) for row in rows if row)
    full = (header.row for header in candidates if _extent(rows[header.row]) >= width and 2 * header.filled > width)
    last = next(full, len(rows))

    def likelihood(header: Header) -> tuple[int, ...]:
        is_title = _extent(rows[header.row]) == 1 < width
        return header.known > 0, not is_title, not header.has_values, header.known, header.filled, -header.row

    best = max(candidates[: last + 1], key=likelihood)
    # A line such as "Title, My report" fills a table of two columns.
    if best.names_content and not best.has_values and width != 2:
        return best
    lower = [
        header
        for header in candidates[last + 1 :]
        if header.names_content and not header.has_values and not _has_category(rows[header.row], rows, columns)
    ]
    return max([best, *lower], key=lambda header: (header.known > 0, header.known, -header.row))


def _as_header(number: int, row: list[str], columns: Columns) -> Header:
    roles = [role for cell in row if cell and (role := role_by_name(cell, columns))]
    names_content = any(role in CONTENT_ROLES for role in roles)
    return Header(number, len(roles), sum(map(bool, row)), names_content, any(map(_VALUE.match, row)))


def _extent(row: list[str]) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell), default=0)


def _has_category(row: list[str], rows: list[list[str]], columns: Columns) -> bool:
    """Whether a cell that looks like a name is a value, since other rows have it in the same column."""
    names = [(number, cell) for number, cell in enumerate(row) if cell and role_by_name(cell, columns)]
    return any(other != row and other[number : number + 1] == [cell] for other in rows for number, cell in names)


def _distinct(names: list[str]) -> list[str]:
    """Repeated names get trailing spaces: each column stays reachable, and the repeat is seen as ambiguous."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in map(str.strip, names):
        distinct.append(name + " " * seen[name])
        seen[name] += 1
    return distinct


def under_header(
    numbered: Iterable[tuple[int, list[str] | BadRow]], columns: Columns
) -> Iterator[dict[str, str] | BadRow]:
    """The rows below the header, by column name. Each comes with its line number, for messages."""
    filled = (pair for pair in numbered if isinstance(pair[1], BadRow) or any(map(str.strip, pair[1])))
    first = list(islice(filled, ROWS_SEARCHED))
    candidates = [cells if isinstance(cells, list) else [] for _, cells in first]
    if not candidates:
        return
    index = find_header(candidates, columns).row
    header = candidates[index]
    names = _distinct(header)
    if index + 1 == len(first) < ROWS_SEARCHED:
        raise UsageError(f"no rows below the header {', '.join(names)[:200]!r}")
    padding = [""] * len(names)
    for line, cells in chain(first[index + 1 :], filled):
        if isinstance(cells, BadRow):
            yield cells
        elif len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
            yield BadRow(f"line {line} has {len(cells)} cells under {len(names)} columns, so quotes may be missing")
        elif cells != header:  # files that were joined repeat it
            yield dict(zip(names, cells + padding, strict=False))
