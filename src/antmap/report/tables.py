"""The CSV files, which are meant to be opened in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from antmap.common.arrays import Ints, row_blocks
from antmap.records.kept import kept_headings, own_heading
from antmap.records.pages import LATER_COLUMNS, PAGE_COLUMNS
from antmap.store.state import State

TOPIC_COLUMNS = ("topic", "subtopic", "name", "pages", "keywords", "typical_pages")
SKIP_COLUMNS = ("id", "reason", "source")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_ROWS_AT_ONCE = 20_000  # as Python values, a million rows would take half a gigabyte

Table: TypeAlias = Mapping[str, Sequence[object]]


def page_table(
    state: State, more: Sequence[str] = (), rows: Ints | None = None, headings: Mapping[str, str] | None = None
) -> dict[str, list[Any]]:
    """The exact values of pages.csv by heading, for some `rows` or else for all in the order of the input.

    `more` columns follow the kept ones, whose `headings` need to be found only once for many batches.
    """
    pages = state.pages.as_given() if rows is None else state.pages.take(rows)
    table = {name: pages.values(name, state.topics) for name in PAGE_COLUMNS}
    headings = kept_headings(state.pages.kept) if headings is None else headings
    for name, heading in headings.items():
        table[heading] = [cells.get(name, "") for cells in pages.kept]
    return table | {own_heading(name, headings): pages.values(name, state.topics) for name in (*more, *LATER_COLUMNS)}


def page_sheet(
    state: State, more: Sequence[str] = (), rows: Ints | None = None, headings: Mapping[str, str] | None = None
) -> dict[str, list[Any]]:
    """The `page_table` for people to edit. Its revision tells `apply` what each row said before."""
    headings = kept_headings(state.pages.kept) if headings is None else headings
    table = page_table(state, more, rows, headings)
    return table | {own_heading("revision", headings): [state.revision] * len(table["id"])}


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _column(values: Sequence[Any]) -> Sequence[object]:
    """Most columns hold no formula, which one pass over their first characters shows."""
    kinds = set(map(type, values))
    if kinds <= {int, float, type(None)}:
        return values
    if kinds == {list}:
        return _column(list(map("; ".join, values)))
    if kinds == {str} and all(first.isalnum() for first in {value[:1] for value in set(values)} - {""}):
        return values
    return list(map(_cell, values))


def write_csv(path: Path, table: Table, more: Iterable[Table] = ()) -> None:
    """UTF-8 with the mark that Excel needs, and with no cell that would run as a formula. `more` rows may follow."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # the codec that adds it would run Python code for each row
        csv.writer(file).writerow(_column(list(table)))
        for some in chain([table], more):
            # Quotes keep a cell whole where a spreadsheet also splits at semicolons or tabs.
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(zip(*map(_column, some.values()), strict=True))


def _table_of(records: Sequence[object], names: Sequence[str]) -> dict[str, list[object]]:
    return {name: [getattr(record, name) for record in records] for name in names}


def write_tables(state: State, folder: Path) -> None:
    order = np.argsort(state.pages.position)
    headings = kept_headings(state.pages.kept)
    sheets = (page_sheet(state, (), order[some], headings) for some in row_blocks(len(order), _ROWS_AT_ONCE))
    write_csv(folder / "pages.csv", next(sheets), sheets)
    revisions = {"revision": [state.revision] * len(state.topics)}
    write_csv(folder / "topics.csv", _table_of(state.topics, (*TOPIC_COLUMNS, "description")) | revisions)
    write_csv(folder / "skipped.csv", _table_of(state.skipped, SKIP_COLUMNS))
