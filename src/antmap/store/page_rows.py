"""The pages' columns and texts, to and from their tables."""

import sqlite3
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antmap.common.arrays import Ints, objects, row_blocks
from antmap.records.pages import Pages
from antmap.records.texts import Texts
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.column_copies import NOT_COPIED, has_copies, read_copy, write_copies
from antmap.store.tables import BOOLEAN, column_types, decoded, encoded, insert_rows

_NUMBER_TYPES = {"INTEGER": np.int64, "REAL": np.float64, BOOLEAN: np.bool_}


def read_column(database: sqlite3.Connection, name: str) -> NDArray[Any]:
    if name in NOT_COPIED or not has_copies(database):
        return read_cells(database, name)
    kind = column_types(database, "page_data")[name]
    return read_copy(database, name, kind, _NUMBER_TYPES.get(kind))


def read_cells(database: sqlite3.Connection, name: str, keys: Ints | None = None) -> NDArray[Any]:
    """From the table itself, in the order of the keys: of all pages, or of those with some keys."""
    kind = column_types(database, "page_data")[name]
    expression = f"coalesce(subtopic, {NO_SUBTOPIC})" if name == "subtopic" else name
    where = "" if keys is None else f"WHERE key IN ({','.join(map(str, keys.tolist()))})"
    cells = [cell for (cell,) in database.execute(f"SELECT {expression} FROM page_data {where} ORDER BY key")]
    return np.array(cells, _NUMBER_TYPES[kind]) if kind in _NUMBER_TYPES else objects(decoded(cells, kind))


def _rows(pages: Pages, chosen: Ints, types: dict[str, str]) -> Iterable[tuple[Any, ...]]:
    some = pages.take(chosen)
    return zip(*(encoded(some.values(name, ()), kind) for name, kind in types.items()), strict=True)


def write_pages(database: sqlite3.Connection, pages: Pages, texts: Texts, stored: Pages | None = None) -> None:
    """Delete, update and insert rows, so that the tables hold these pages. Knowing the `stored` ones saves reading."""
    stored = Pages.deferred(partial(read_column, database)) if stored is None else stored
    types = column_types(database, "page_data")
    if pages.assigned():
        had_copies = has_copies(database)
        changed = _write_rows(database, pages, stored, types)
        write_copies(database, pages, changed if had_copies else types.keys())
    if texts.unsaved:
        insert_rows(database, "texts", texts.unsaved_frames(pages.key))


def _write_rows(database: sqlite3.Connection, pages: Pages, stored: Pages, types: dict[str, str]) -> set[str]:
    """Returns the columns that have changed."""
    assigned = pages.assigned()
    stored_keys = stored.key
    has_same_keys = np.array_equal(pages.key, stored_keys)
    staying = stored_rows = np.arange(len(pages))
    if not has_same_keys:
        _, staying, stored_rows = np.intersect1d(pages.key, stored_keys, assume_unique=True, return_indices=True)
    is_changed = np.zeros(len(staying), bool)
    changed_types = {}
    for name in types if "key" in assigned else assigned:
        differs = getattr(pages, name)[staying] != getattr(stored, name)[stored_rows]
        if differs.any():
            is_changed |= differs
            changed_types[name] = types[name]
    if changed_types:
        update = f"UPDATE page_data SET {', '.join(f'{name} = ?' for name in changed_types)} WHERE key = ?"
        database.executemany(update, _rows(pages, staying[is_changed], changed_types | {"key": types["key"]}))
    gone = [(key,) for key in np.delete(stored_keys, stored_rows).tolist()]
    database.executemany("DELETE FROM page_data WHERE key = ?", gone)
    database.executemany("DELETE FROM texts WHERE key = ?", gone)
    new = np.delete(np.arange(len(pages)), staying)
    for some in row_blocks(len(new)):
        insert_rows(database, "page_data", _rows(pages, new[some], types))
    return set(changed_types if has_same_keys else types)
