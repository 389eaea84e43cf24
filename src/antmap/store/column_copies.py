"""Copies of the columns of `page_data` among the arrays, since reading one column of a table reads all of them.

The table is what counts. A trigger takes the mark off the copies when a row is written, and only antmap puts it back.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antmap.common.arrays import objects
from antmap.records.own_titles import own_titles
from antmap.records.pages import Pages
from antmap.store.parts import Parts, write_parts
from antmap.store.tables import column_types, decoded, encoded, write_fact

LARGE = 30_000  # pages; with fewer, a column is read from the table in a hundredth of a second
OWN_TITLE = "own_title"  # no column, but searches would take seconds to work it out
_MARK = "has_column_copies"  # as the triggers in migrations.py spell it
# These are long, and are read whole only by commands that take their time anyway.
NOT_COPIED = frozenset({"excerpt", "words", "similar"})
_SAMPLE = 1000  # cells that tell whether a column's values repeat


def has_copies(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM about WHERE key = ?", [_MARK]).fetchone() is not None


def write_copies(database: sqlite3.Connection, pages: Pages, outdated: Collection[str]) -> None:
    """After the rows were written. Only a large atlas has copies."""
    if len(pages) < LARGE:
        database.execute("DELETE FROM arrays WHERE name GLOB 'pages.*'")
        database.execute("DELETE FROM about WHERE key = ?", [_MARK])
        return
    for name, kind in column_types(database, "page_data").items():
        if name in outdated and name not in NOT_COPIED:
            _write_copy(database, name, kind, getattr(pages, name))
    if "title" in outdated:
        _write_copy(database, OWN_TITLE, "TEXT", objects(own_titles(pages.title.tolist())))
    write_fact(database, _MARK, True)


def _write_copy(database: sqlite3.Connection, name: str, kind: str, column: NDArray[Any]) -> None:
    """Numbers take as few bytes as they need, and values that repeat are stored once."""
    if column.dtype != object:
        write_parts(database, f"pages.{name}", _narrowed(column))
        return
    cells = encoded(column.tolist(), kind)
    codes = None
    if len(set(cells[:: len(cells) // _SAMPLE + 1])) <= _SAMPLE // 4:
        numbers: dict[str, int] = defaultdict(count().__next__)
        codes = _narrowed(np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells)))
        cells = list(numbers)
    write_parts(database, f"pages.{name}.values", cells)
    write_parts(database, f"pages.{name}.codes", codes)


def _narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    if numbers.dtype.kind not in "iu":
        return numbers
    return numbers.astype(np.min_scalar_type(-1 - int(np.abs(numbers).max(initial=0))))


def read_copy(database: sqlite3.Connection, name: str, kind: str, number_type: type | None = None) -> NDArray[Any]:
    if number_type:
        return np.asarray(Parts(database, f"pages.{name}").value(), number_type)
    values = objects(decoded(Parts(database, f"pages.{name}.values").value(), kind))
    codes = Parts(database, f"pages.{name}.codes").value()
    return values if codes is None else values[codes]
