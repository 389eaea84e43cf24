"""CSV and TSV, with any usual separator."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from antmap.common import limits
from antmap.common.page import Entry
from antmap.common.settings import Columns
from antmap.sources.place import Place
from antmap.sources.rows import BadRow, read_rows
from antmap.sources.streams import Stream, text_lines
from antmap.sources.tables.header import ROWS_SEARCHED, find_header, under_header

_SEPARATORS = ",\t;|"


def read_delimited(stream: Stream, place: Place) -> Iterator[Entry]:
    columns = place.options.columns
    return read_rows(delimited_rows(stream, columns), place.inner_source, place.label, columns)


def delimited_rows(stream: Stream, columns: Columns) -> Iterator[dict[str, str] | BadRow]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.WHOLE_FILE_BYTES))
    lines = text_lines(stream)
    first = list(islice(lines, ROWS_SEARCHED))

    def fit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)) for line in first]
        known, filled = find_header(rows, columns)[0]
        # A header of one cell fits every separator; prose then says nothing about which it is.
        return known, filled if known != 1 or filled == 1 else 2

    return under_header(_records(chain(first, lines), max(_SEPARATORS, key=fit)), columns)


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str] | BadRow]]:
    """Each record with its first line. A stray quote costs its own line, not all that follow it."""
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    number = 1
    width = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield number, cells
                number = number + len(taken)
                width = max(width, len(cells))
                taken.clear()
            return
        except csv.Error:
            # Programs that write such files often quote nothing, so a quote may be just a character.
            cells = taken[0].rstrip("\r\n").split(separator)
            is_whole = len(cells) == width and separator == "\t"
            yield number, cells if is_whole else BadRow(f"line {number} has a quote that is not closed or not doubled")
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
