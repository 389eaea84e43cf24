"""JSON Lines, and JSON that holds a list of rows."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from antmap.common import limits
from antmap.common.page import Document, Entry
from antmap.common.settings import Columns
from antmap.sources.cells import cell_text
from antmap.sources.columns import chosen_names
from antmap.sources.place import Place
from antmap.sources.rows import BadRow, Row, read_rows
from antmap.sources.streams import Stream, Unreadable, text_lines
from antmap.sources.tables.json_layout import find_rows

# Numbers stay as they were written, since the id 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_LINES_THAT_SHOW_THE_LAYOUT = 5


def read_json(stream: Stream, place: Place) -> Iterator[Entry]:
    lines = ((number, line) for number, line in enumerate(text_lines(stream), 1) if not line.isspace())
    first = list(islice(lines, _LINES_THAT_SHOW_THE_LAYOUT))
    opens_a_list = bool(first) and first[0][1].lstrip().startswith("[")
    is_a_row_a_line = any(line.lstrip("\ufeff").startswith("{") and line.rstrip().endswith("}") for _, line in first)
    if len(first) > 1 and is_a_row_a_line and not opens_a_list:
        rows: Iterable[Row] = (_line_row(number, line) for number, line in chain(first, lines))
    else:
        rows = _whole_rows(chain(first, lines), place.options.columns)
    columns = place.options.columns
    may_be_index = not place.is_named and not chosen_names(columns)
    return read_rows(rows, place.inner_source, place.label, columns, may_be_index=may_be_index)


def _row(value: Any, where: str) -> Row:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return Document("", "", "text", cell_text(value))
    return BadRow(f"{where} is not an object")


def _line_row(number: int, line: str) -> Row:
    try:
        return _row(_DECODER.decode(line.lstrip("\ufeff").rstrip().removesuffix(",")), f"line {number}")
    except (ValueError, RecursionError) as error:
        return BadRow(f"line {number} is not JSON ({getattr(error, 'msg', 'nested too deeply')})")


def _whole_rows(lines: Iterable[tuple[int, str]], columns: Columns) -> Iterator[Row]:
    parts: list[str] = []
    size = 0
    for number, line in lines:
        parts += ["\n"] * (number - 1 - len(parts)) + [line]  # empty lines count in the line numbers of messages
        size += len(line)
        if size > limits.WHOLE_FILE_BYTES:
            raise Unreadable(f"{limits.WHOLE_FILE_TOO_LARGE}; save it as JSON Lines")
    text = "".join(parts)
    del parts
    for value in _values(text):
        if isinstance(value, BadRow):
            yield value
        else:
            yield from (_row(item, "an item") for item in find_rows(value, columns) or [value])


def _values(text: str) -> Iterator[Any]:
    """The values at the top of the text or of its one list, singly, so that damage costs only what follows it."""
    position = _skip_gap(text, 0)
    is_open = False
    while position < len(text):
        if text[position] == "[]"[is_open]:
            is_open = not is_open
            position = position + 1
        else:
            try:
                value, position = _DECODER.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                yield BadRow(f"the JSON breaks off here, and the rest is not read: {error}")
                return
            yield [value] if is_open else value
        position = _skip_gap(text, position)
    if is_open:
        yield BadRow("the JSON is cut short: its list never closes")


def _skip_gap(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position
