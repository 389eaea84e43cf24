"""Workbooks with a stray cell far from the rest. Their parser takes memory for every empty cell in between."""

import io
import re
import zipfile

from antmap.sources.streams import Unreadable

_HARMLESS_CELLS = 1_000_000  # take 32 MB
_MOST_EMPTY_CELLS = 20_000_000  # take 640 MB
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml", re.IGNORECASE)
_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^>]*?\s)??r=["'])([A-Z]{1,3})(\d+)""")
_ROW = re.compile(rb"""(<(?:\w+:)?row\s(?:[^>]*?\s)??r=["'])(\d+)""")
# OpenDocument writes a gap as one empty row or cell that is repeated.
_REPEATED_ROWS = re.compile(rb'(number-rows-repeated=")\d{4,}')
_REPEATED_COLUMNS = re.compile(rb'(number-columns-repeated=")\d{4,}')
_NARROW_GAP = b"200"  # columns; what lies beyond it stays to the right of any table of pages


def without_gaps(data: bytes) -> bytes:
    """An xlsx or ods workbook, without its empty rows and columns if they are very many."""
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        changed = {}
        for name in parts.namelist():
            if name == "content.xml" or _SHEET.fullmatch(name):
                sheet = parts.read(name)
                closed = _close_repeats(sheet) if name == "content.xml" else _renumber(sheet)
                if closed != sheet:
                    changed[name] = closed
        if not changed:
            return data
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as copy:
            for name in dict.fromkeys(parts.namelist()):
                copy.writestr(name, changed.get(name) or parts.read(name))
    return buffer.getvalue()


def _close_repeats(content: bytes) -> bytes:
    return _REPEATED_COLUMNS.sub(rb"\g<1>" + _NARROW_GAP, _REPEATED_ROWS.sub(rb"\g<1>1", content))


def _renumber(sheet: bytes) -> bytes:
    columns = set()
    rows = {int(row[2]) for row in _ROW.finditer(sheet)}
    cells = 0
    for cell in _CELL.finditer(sheet):
        columns.add(cell[2])
        rows.add(int(cell[3]))
        cells += 1
    if not cells or max(rows) * max(map(_column_number, columns)) - cells <= _HARMLESS_CELLS:
        return sheet
    if len(rows) * len(columns) - cells > _MOST_EMPTY_CELLS:
        raise Unreadable(
            f"a sheet of {len(rows):,} rows and {len(columns):,} columns, nearly all empty; save it as CSV"
        )
    new_rows = {row: b"%d" % number for number, row in enumerate(sorted(rows), 1)}
    new_columns = {name: _column_name(number) for number, name in enumerate(sorted(columns, key=_column_number), 1)}
    sheet = _ROW.sub(lambda row: row[1] + new_rows[int(row[2])], sheet)
    return _CELL.sub(lambda cell: cell[1] + new_columns[cell[2]] + new_rows[int(cell[3])], sheet)


def _column_number(name: bytes) -> int:
    number = 0
    for letter in name:
        number = 26 * number + letter - ord("A") + 1
    return number


def _column_name(number: int) -> bytes:
    name = b""
    while number:
        number, letter = divmod(number - 1, 26)
        name = bytes([ord("A") + letter]) + name
    return name
