"""The order of a kept column's cells, where they are numbers or dates as people write them."""

import re
from collections.abc import Sequence

from antmap.sources.date_column import DateColumn

_NO_VALUE = frozenset(("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null", "unknown"))
_LEAST_READABLE = 0.75  # of the cells that have a value; the rest are notes such as "pending"
_SAMPLE = 200  # cells that decide what a column holds, since reading dates is slow
_NUMBER = re.compile(
    r"[<>~]?(?P<sign>[-+−]?)[$€£¥]?(?P<digits>[.,]?\d[\d.,]*(?:[eE][-+]?\d{1,2})?)(?P<unit>[kKM]?)[%$€£¥]?"
)
_DURATION = re.compile(r"\d{1,6}(?::[0-5]\d){1,2}")
_GROUPING = re.compile(r"[\s'’]")
# What no English number looks like: 0,125 and 3,5 and 1.170,25 and 1.170.000.
_DECIMAL_COMMA = re.compile(r"(?<![\d,])0,\d|,(?:\d{1,2}|\d{4,})(?![\d,])|\.\d{3}[.,]")
_THOUSANDS = {".": re.compile(r"\.(?=\d{3}(?!\d))"), ",": re.compile(r",(?=\d)")}
_UNITS = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}


def _number(cell: str, has_decimal_comma: bool) -> float | None:
    text = _GROUPING.sub("", cell)
    if _DURATION.fullmatch(text):
        return float(sum(int(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    digits = _THOUSANDS["." if has_decimal_comma else ","].sub("", match["digits"]).replace(",", ".")
    if digits.count(".") > 1:
        return None
    size = float(digits) * _UNITS[match["unit"]]
    return -size if match["sign"] in ("-", "−") else size


def _numbers(cells: Sequence[str]) -> list[float | None]:
    has_decimal_comma = any(map(_DECIMAL_COMMA.search, cells))
    return [_number(cell, has_decimal_comma) for cell in cells]


def _dates(cells: Sequence[str]) -> list[str | None]:
    column = DateColumn("", cells)
    return [column.read(cell)[1] or None for cell in cells]


def cell_ranks(cells: Sequence[str]) -> list[int | None] | None:
    """Each cell's rank, or None for one with no value. For a column of neither numbers nor dates, only None."""
    filled = [cell for cell in cells if cell.strip().lower() not in _NO_VALUE]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    for read in _numbers, _dates:
        if sample and sum(value is not None for value in read(sample)) >= _LEAST_READABLE * len(sample):
            values = read(filled)
            ranks = {value: rank for rank, value in enumerate(sorted({one for one in values if one is not None}))}
            cell_rank = {cell: ranks[value] for cell, value in zip(filled, values, strict=True) if value is not None}
            return list(map(cell_rank.get, cells))
    return None
