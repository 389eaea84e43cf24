"""The header of a sheet, which may lie below a title and empty rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from antmap.common.errors import UsageError
from antmap.common.settings import Columns
from antmap.sources.columns import header_score
from antmap.sources.rows import BadRow

ROWS_SEARCHED = 30  # reports put a title, dates and filters above the header


def find_header(rows: list[list[str]], columns: Columns) -> tuple[tuple[int, int], int]:
    """How much the likeliest row looks like a header, and its index."""
    scores = [(header_score(row, columns), sum(map(bool, row))) for row in rows]
    if not scores:
        return (0, 0), 0
    best = max(scores)
    return best, scores.index(best)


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
    filled = (pair for pair in numbered if isinstance(pair[1], BadRow) or any(cell.strip() for cell in pair[1]))
    first = list(islice(filled, ROWS_SEARCHED))
    candidates = [cells if isinstance(cells, list) else [] for _, cells in first]
    if not candidates:
        return
    _, index = find_header(candidates, columns)
    header = candidates[index]
    names = _distinct(header)
    if index + 1 == len(first) < ROWS_SEARCHED:
        raise UsageError(f"no rows below the header {', '.join(names)[:200]!r}")
    for line, cells in chain(first[index + 1 :], filled):
        if isinstance(cells, BadRow):
            yield cells
        elif any(cell.strip() for cell in cells[len(names) :]):
            yield BadRow(f"line {line} has {len(cells)} cells under {len(names)} columns, so quotes may be missing")
        elif cells != header:  # files that were joined repeat it
            yield dict(zip(names, cells + [""] * len(names), strict=False))
