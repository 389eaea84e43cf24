"""Single answers from atlas.sqlite, without the time that loading an atlas and its libraries takes."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import zstandard

from antmap.common.arrays import Ints, Objects
from antmap.common.page import Skip
from antmap.records.history import Change
from antmap.records.pages import Pages, PlacedPage
from antmap.records.texts import decompress
from antmap.records.topics import Topic
from antmap.store.column_copies import OWN_TITLE, has_copies, read_copy
from antmap.store.page_rows import read_cells, read_column
from antmap.store.snapshot import Snapshot
from antmap.store.tables import read_fact, read_records

_FEW_ROWS = 0.002  # of the pages; a row from the table costs as much as some hundreds from a column's copy


def read_history(snapshot: Snapshot) -> list[Change]:
    with snapshot.reading() as database:
        return read_records(database, "history", Change)


def read_topics(snapshot: Snapshot, table: str = "topics") -> list[Topic]:
    with snapshot.reading() as database:
        return read_records(database, table, Topic)


class _StoredColumn:
    """Gives some rows of a column that is not loaded."""

    def __init__(self, snapshot: Snapshot, pages: Pages, name: str) -> None:
        self._snapshot = snapshot
        self._pages = pages
        self._name = name

    def __getitem__(self, rows: Ints) -> Any:
        if len(rows) > len(self._pages) * _FEW_ROWS:
            return getattr(self._pages, self._name)[rows]
        keys, places = np.unique(self._pages.key[rows], return_inverse=True)
        with self._snapshot.reading() as database:
            return read_cells(database, self._name, keys)[places]


def read_columns(snapshot: Snapshot) -> Pages:
    """All pages. A column is read when it is first used."""

    def read(name: str) -> object:
        with snapshot.reading() as database:
            return read_column(database, name)

    # The stand-ins get a twin, since a cycle would keep the file open until Python collects it.
    columns = Pages.deferred(cached := cache(read))
    return Pages.deferred(cached, partial(_StoredColumn, snapshot, columns))


def read_own_titles(snapshot: Snapshot) -> Objects | None:
    with snapshot.reading() as database:
        return read_copy(database, OWN_TITLE, "TEXT") if has_copies(database) else None


def find_key(snapshot: Snapshot, id: str) -> int | None:
    with snapshot.reading() as database:
        query = "SELECT max(key) FROM page_data WHERE id = CAST(? AS TEXT)"
        key: int | None = database.execute(query, [id.encode(errors="surrogatepass")]).fetchone()[0]
    return key


def read_pages(snapshot: Snapshot, column: str, values: Sequence[object]) -> list[PlacedPage]:
    """The pages that have one of these values in a column."""
    with snapshot.reading() as database:
        clauses = f"WHERE {column} IN ({', '.join('?' * len(values))}) ORDER BY key"
        return read_records(database, "pages", PlacedPage, clauses, *values)


def read_skips(snapshot: Snapshot, id: str) -> list[Skip]:
    with snapshot.reading() as database:
        return read_records(database, "skipped", Skip, "WHERE id = ?", id)


def may_have_findings(snapshot: Snapshot, id: str) -> bool:
    """False if this page surely has no broken link, and no `add` has brought or changed it."""
    query = """
        SELECT 1 FROM skipped WHERE reason LIKE '%HTTP %'
        UNION ALL SELECT 1 FROM arrays WHERE name = 'dead_links.keys' AND length(data)
    """
    with snapshot.reading() as database:
        has_faults = database.execute(query).fetchone() is not None
    return has_faults or any(id in change.added or id in change.updated for change in read_history(snapshot))


def read_text(snapshot: Snapshot, key: int) -> str:
    with snapshot.reading() as database:
        frame = database.execute("SELECT zstd FROM texts WHERE key = ?", [key]).fetchone()
        try:
            return decompress(frame)[0]
        except zstandard.ZstdError as error:
            raise ValueError(f"a page's text: {error}") from error


def find_text(snapshot: Snapshot, id: str) -> str | None:
    """The text of the page with this id; None if the atlas does not keep it."""
    with snapshot.reading() as database:
        key, has_text = database.execute("SELECT key, has_text FROM page_data WHERE id = ?", [id]).fetchone()
    return read_text(snapshot, key) if has_text else None


def keeps_text(snapshot: Snapshot) -> bool:
    with snapshot.reading() as database:
        return bool(read_fact(database, "settings")["keep_text"])
