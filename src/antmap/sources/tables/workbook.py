"""Excel and OpenDocument workbooks. Every sheet that has a text column is read."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from antmap.common import limits
from antmap.common.errors import UsageError
from antmap.common.page import Entry, NonPage, Notice, Skip
from antmap.sources import kinds
from antmap.sources.cells import cell_text
from antmap.sources.place import Place
from antmap.sources.rows import read_rows
from antmap.sources.streams import Stream, Unreadable, read_whole
from antmap.sources.tables.far_cells import without_gaps
from antmap.sources.tables.header import under_header

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def read_workbook(stream: Stream, place: Place) -> Iterator[Entry]:
    data = read_whole(stream)
    if data.startswith(b"PK") and _check_zip(data) == "antmap" and not place.is_named:
        yield NonPage(kinds.OWN_OUTPUT)
        return
    sheets = read_sheets(data)
    columns = place.options.columns
    refusals = {}
    for name, cells in sheets.items():
        inner = f"/{name}" if len(sheets) > 1 else ""
        rows = under_header(enumerate(cells, 1), columns)
        try:
            yield from read_rows(rows, place.inner_source + inner, place.label + inner, columns)
        except UsageError as error:
            refusals[name] = error
    if refusals and len(refusals) == len(sheets):
        raise next(iter(refusals.values()))
    for name, refusal in refusals.items():
        yield Skip(f"sheet {name}", str(refusal), place.inner_source)
        yield Notice("", is_warning=False, gap=f"{place.inner_source}/{name}")


def _check_zip(data: bytes) -> str:
    """Refuse a workbook that is too large once unpacked. Returns its author."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            if sum(part.file_size for part in parts.infolist()) > limits.WHOLE_FILE_BYTES:
                raise Unreadable(f"{limits.WHOLE_FILE_TOO_LARGE}, once decompressed; save it as CSV")
            about = parts.read("docProps/core.xml") if "docProps/core.xml" in parts.namelist() else b""
    except (zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise Unreadable(f"a workbook that is cut short or damaged: {error}") from error
    author = re.search(rb"<dc:creator>(\w+)<", about)
    return author[1].decode() if author else ""


def read_sheets(data: bytes) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(without_gaps(data) if data.startswith(b"PK") else data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height:
                sheets[name] = [_cells(row) for row in sheet.iter_rows()]
    except (CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise Unreadable(f"a workbook that is damaged or protected by a password: {error}") from error
    return sheets


def _cells(row: list[Any]) -> list[str]:
    """An empty row keeps its place, for the line numbers in messages, but none of its cells."""
    return [] if row.count("") == len(row) else [cell_text(cell) for cell in row]
