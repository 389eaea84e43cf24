"""CSV and TSV, with any usual separator."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from antmap.common import limits
from antmap.common.page import Entry, Notice
from antmap.common.settings import Columns
from antmap.sources.place import Place
from antmap.sources.rows import BadRow, read_rows
from antmap.sources.streams import Stream, text_lines
from antmap.sources.tables.header import ROWS_SEARCHED, find_header, under_header

_SEPARATORS = ",\t;|"
_KEY = re.compile(r"(\w+://)\S+|([^\s\d\"]*)\d[^\s\"]*")  # a URL, or an id or date; its start is captured


def read_delimited(stream: Stream, place: Place) -> Iterator[Entry]:
    columns = place.options.columns
    doubts: list[str] = []
    yield from read_rows(delimited_rows(stream, columns, doubts.append), place.inner_source, place.label, columns)
    if doubts:
        others = f"; {len(doubts) - 1:,} more quotes are in doubt" if len(doubts) > 1 else ""
        yield Notice(f"{place.label}: {doubts[0]}{others}")


def delimited_rows(
    stream: Stream, columns: Columns, on_doubt: Callable[[str], object] = lambda _: None
) -> Iterator[dict[str, str] | BadRow]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.WHOLE_FILE_BYTES))
    lines = text_lines(stream)
    first = list(islice(lines, ROWS_SEARCHED))

    def fit(separator: str) -> tuple[int, int, int]:
        rows = [next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)) for line in first]
        header = find_header(rows, columns)
        # A header of one cell fits every separator; prose then says nothing about which it is.
        return header.known, header.filled if header.known != 1 or header.filled == 1 else 2, -header.row

    return under_header(_records(chain(first, lines), max(_SEPARATORS, key=fit), on_doubt), columns)


def _records(
    lines: Iterable[str], separator: str, on_doubt: Callable[[str], object]
) -> Iterator[tuple[int, list[str] | BadRow]]:
    """Each record with its first line. A stray quote costs at most its own line, not all that follow it."""
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    number = 1
    width = 0
    quotes = _Quotes(separator, on_doubt)
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and quotes.are_stray(taken, width, number):
                    break
                yield number, cells
                number = number + len(taken)
                width = max(width, len(cells))
                taken.clear()
            else:
                return
            yield number, _unquoted_cells(taken[0], separator)
        except csv.Error:
            # Programs that write such files often quote nothing, so a quote may be just a character.
            cells = _unquoted_cells(taken[0], separator)
            is_whole = len(cells) == width and separator == "\t"
            yield number, cells if is_whole else BadRow(f"line {number} has a quote that is not closed or not doubled")
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _unquoted_cells(line: str, separator: str) -> list[str]:
    return line.rstrip("\r\n").split(separator)


class _Quotes:
    """Tells a cell of several lines from rows that lie between two stray quotes."""

    def __init__(self, separator: str, on_doubt: Callable[[str], object]) -> None:
        self._separator = separator
        self._on_doubt = on_doubt
        self._are_in_use = False  # an earlier cell of several lines shows that the file's writer quotes

    def are_stray(self, lines: list[str], width: int, number: int) -> bool:
        rows = self._as_rows(lines, width)
        has_keys = any(map(_are_keys, zip(*rows, strict=True)))
        where = f"lines {number} to {number + len(lines) - 1} lie between two quotes"
        # Prose has commas, but no tabs.
        if rows and not self._are_in_use and (has_keys or self._separator == "\t"):
            if self._separator != "\t":
                self._on_doubt(f"{where}, but look like rows and are read as such")
            return True
        if has_keys:
            self._on_doubt(f"{where} and are read as one row, though each looks like a row")
        self._are_in_use = True
        return False

    def _as_rows(self, lines: list[str], width: int) -> list[list[str]]:
        """The lines that have a cell for each column, if the first and most of the others do."""
        if width < 2 or lines[0].count(self._separator) != width - 1:
            return []
        filled = [line for line in lines if not line.isspace()]
        whole = [line for line in filled if line.count(self._separator) == width - 1]
        if 2 * (len(whole) - 1) <= len(filled) - 1:
            return []
        return [_unquoted_cells(line, self._separator) for line in whole]


def _are_keys(cells: Iterable[str]) -> bool:
    """Whether the cells are all ids, dates or URLs of one kind."""
    starts = {key.groups() if (key := _KEY.fullmatch(cell)) else None for cell in cells}
    return len(starts) == 1 and None not in starts
