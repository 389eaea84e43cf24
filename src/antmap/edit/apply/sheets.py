"""The rows of pages and of topics in a file that was edited in a spreadsheet."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.respelling import number_in, tidied
from antmap.common.settings import Columns
from antmap.common.wording import first_few
from antmap.sources.column_names import fold
from antmap.sources.rows import BadRow
from antmap.sources.streams import read_whole, with_head
from antmap.sources.tables.delimited import delimited_rows
from antmap.sources.tables.header import under_header
from antmap.sources.tables.workbook import WORKBOOK_STARTS, read_sheets

Row: TypeAlias = dict[str, str]
"""The cells that are not empty, by antmap's name for their column."""

PLACE_COLUMNS = ("topic", "topic_name", "subtopic", "subtopic_name")
_PAGE_COLUMNS = ("id", *PLACE_COLUMNS, "x", "y")
_TOPIC_COLUMNS = ("topic", "subtopic", "name", "pages", "keywords", "typical_pages")
_HEADINGS = Columns(keep=(*PLACE_COLUMNS, "x", "y", "name", "pages", "keywords", "revision"))
_WANTED = "the columns id and topic or topic_name, or the columns topic and name"


@dataclass(frozen=True)
class Sheet:
    is_of_pages: bool  # else of topics
    columns: frozenset[str]
    rows: list[Row]


def read_edited(path: Path, kept: Collection[str]) -> list[Sheet]:
    """`kept` are the headings of the user's own columns, which may look like antmap's."""
    if not path.is_file():
        raise UsageError(f"no such file: {path}")
    sheets = []
    has_empty_table = False
    try:
        with path.open("rb") as file:
            head, stream = with_head(file)
            if head.startswith(WORKBOOK_STARTS):
                cells = read_sheets(read_whole(stream)).values()
                tables = [under_header(enumerate(rows, 1), _HEADINGS) for rows in cells]
            else:
                tables = [delimited_rows(stream, _HEADINGS)]
            for rows in tables:
                try:
                    first = next(rows, None)
                except UsageError as only_header:
                    has_empty_table |= "topic" in str(only_header)
                    continue
                if first and (sheet := _sheet(chain([first], rows), kept)):
                    sheets.append(sheet)
    except AntmapError as error:
        raise UsageError(f"{path}: {error}") from None
    if not sheets and not has_empty_table:
        raise UsageError(f"{path} is no CSV file or workbook with {_WANTED}")
    if not sheets:
        warnings.warn(f"{path} has no rows", AntmapWarning, stacklevel=4)
    return sheets


def _sheet(table: Iterable[dict[str, str] | BadRow], kept: Collection[str]) -> Sheet | None:
    rows = list(table)
    whole = [row for row in rows if not isinstance(row, BadRow)]
    headings = list(whole[0]) if whole else []
    found = _find_columns(headings, _PAGE_COLUMNS, kept)
    is_of_pages = "id" in found
    if is_of_pages and found.keys().isdisjoint(PLACE_COLUMNS):
        return None
    if not is_of_pages:
        is_without_ids = "topic_name" in found
        found = _find_columns(headings, _TOPIC_COLUMNS, ())
        if is_without_ids or not {"topic", "name"} <= found.keys():
            if {"topic", "topic_name", "title"} <= set(headings):
                raise AntmapError("a table of pages lacks the column id")
            return None
    if faults := [row.reason for row in rows if isinstance(row, BadRow)]:
        raise AntmapError(first_few(faults))
    found |= _revision_column(headings, kept if is_of_pages else ())
    if repeated := [heading for heading in found.values() if f"{heading} " in headings]:
        raise AntmapError(f"two columns are named {repeated[0]}")
    cells = [dict(_filled(row, found)) for row in whole]
    _drop_formatted_decimals(cells)
    return Sheet(is_of_pages, frozenset(found), cells)


def _find_columns(headings: list[str], names: Iterable[str], kept: Collection[str]) -> dict[str, str]:
    spellings = {fold(heading): heading for heading in reversed(headings) if heading not in kept}
    return {name: name if name in headings else spellings[fold(name)] for name in names if fold(name) in spellings}


def _revision_column(headings: list[str], kept: Collection[str]) -> dict[str, str]:
    """It has `antmap_` in front if a kept column has its name."""
    ours = [
        heading for heading in headings if heading not in kept and fold(heading).replace("antmap", "") == "revision"
    ]
    return {"revision": max(ours, key=lambda heading: len(heading.strip()))} if ours else {}


def _filled(row: dict[str, str], headings: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, heading in headings.items():
        # Two ids may differ only in their spaces.
        if cell := row[heading] if name == "id" else tidied(row[heading]):
            yield name, cell


def _drop_formatted_decimals(rows: list[Row]) -> None:
    """Beside whole numbers 3.0 is a subtopic. In a column that has none, it is how a program writes 3."""
    if any(row.get("topic", "").isdecimal() for row in rows):
        return
    for row in rows:
        number = number_in(row.get("topic", ""))
        if number is not None and number == int(number):
            row["topic"] = str(int(number))
