"""The files beside atlas.sqlite from which changes are taken back. Deleting them only makes that impossible.

The atlas holds a token, and `.antmap-undo-TOKEN-EARLIER.sqlite` leads from it to the state with the earlier token.
That file holds the rows as they were before the change, or after a new clustering the whole earlier atlas. It is
written before the change is, so a kill can only leave one that no token leads to.
"""

import os
import secrets
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from antmap.store.migrations import APPLICATION_ID, FORMAT_VERSION
from antmap.store.snapshot import Snapshot
from antmap.store.tables import read_fact, write_fact

DEPTH = 10  # the changes that can be taken back; each file may be as large as the atlas
NO_TOKEN = "0"
_PREFIX = ".antmap-undo"


def _step_from(folder: Path, token: str) -> Path | None:
    return next((path for path in folder.glob(f"{_PREFIX}-*.sqlite") if path.stem.split("-")[-2] == token), None)


def _new_step(folder: Path, earlier: str) -> tuple[Path, str]:
    token = secrets.token_hex(8)
    return folder / f"{_PREFIX}-{token}-{earlier}.sqlite", token


def discard_unreachable(folder: Path, token: str) -> None:
    """Delete all but the last steps that lead to the atlas with this token."""
    kept: list[Path] = []
    while len(kept) < DEPTH and (step := _step_from(folder, token)):
        kept.append(step)
        token = step.stem.split("-")[-1]
    for path in folder.glob(f"{_PREFIX}-*"):
        if not any(path.name.startswith(step.name) for step in kept):  # a step's journal goes with it
            path.unlink()


def keep_whole(atlas: Path, its_token: str) -> str:
    """Keep an atlas that is about to be replaced. Returns the token for the one that replaces it."""
    step, token = _new_step(atlas.parent, its_token)
    try:
        os.link(atlas, step)
    except OSError:  # not every file system has hard links
        shutil.copyfile(atlas, step)
    return token


def _is_whole_atlas(step: sqlite3.Connection) -> bool:
    return bool(step.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)


def _tables(database: sqlite3.Connection) -> dict[str, tuple[list[str], list[str]]]:
    """For each table, the columns that make a row, and those of them that are its key."""
    tables = {}
    for (table,) in database.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
        declared = database.execute("SELECT name, pk FROM pragma_table_info(?, 'main')", [table]).fetchall()
        columns = [name for name, _ in declared]
        key = [name for name, place in declared if place]
        tables[table] = (columns, key) if key else (["rowid", *columns], ["rowid"])
    return tables


class Recorder:
    """From its creation on, notes each row of a database as it was before it is written."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._tables = _tables(database)
        database.execute("PRAGMA recursive_triggers = ON")  # or a row that REPLACE deletes goes unseen
        for table, (columns, key) in self._tables.items():
            database.execute(f"CREATE TEMP TABLE was_{table} (existed, {_logged(columns)})")
            before = f"INSERT INTO was_{table} VALUES (1, {', '.join(f'old.{name}' for name in columns)})"
            new_key = ", ".join(f"new.{name}" for name in key)
            absent = f"INSERT INTO was_{table} (existed, {_logged(key)}) VALUES (0, {new_key})"
            for event, note in ("INSERT", absent), ("UPDATE", before), ("DELETE", before):
                database.execute(f"CREATE TEMP TRIGGER {event}_{table} AFTER {event} ON main.{table} BEGIN {note}; END")

    def end_step(self, *, is_change: bool) -> None:
        """Store what was noted. What is no change of its own, such as a later date, goes back with the last change."""
        token = read_fact(self._database, "undo")
        if is_change:
            path, new_token = _new_step(self._folder, token)
            write_fact(self._database, "undo", new_token)
            self._store(path)
        elif last := _step_from(self._folder, token):
            self._store(last)
        for table in self._tables:
            self._database.execute(f"DELETE FROM was_{table}")

    def _store(self, path: Path) -> None:
        """Of several notes on one row the first counts, as it is the oldest."""
        if not any(self._database.execute(f"SELECT 1 FROM was_{table}").fetchone() for table in self._tables):
            return
        with closing(sqlite3.connect(path)) as step, step:
            if _is_whole_atlas(step) or step.execute("PRAGMA user_version").fetchone()[0] not in (0, FORMAT_VERSION):
                return
            step.execute("BEGIN")
            step.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table, (columns, key) in self._tables.items():
                step.execute(
                    f"CREATE TABLE IF NOT EXISTS {table} (existed, {_logged(columns)}, UNIQUE ({_logged(key)}))"
                )
                notes = self._database.execute(f"SELECT * FROM was_{table} ORDER BY rowid")
                step.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * len(columns)})", notes)


def _logged(columns: list[str]) -> str:
    return ", ".join(f"was_{name}" for name in columns)


def restore_rows(database: sqlite3.Connection, step: sqlite3.Connection) -> None:
    for table, (columns, key) in _tables(database).items():
        where = " AND ".join(f"{name} = ?" for name in key)
        database.executemany(f"DELETE FROM {table} WHERE {where}", step.execute(f"SELECT {_logged(key)} FROM {table}"))
        rows = step.execute(f"SELECT {_logged(columns)} FROM {table} WHERE existed")
        database.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", rows
        )


def before_last_change(snapshot: Snapshot) -> Snapshot | None:
    """A temporary copy of an atlas as it was before its last change; None if that is not kept."""
    with snapshot.reading() as database:
        path = _step_from(snapshot.path.parent, read_fact(database, "undo"))
    if path is None:
        return None
    with snapshot.damage_reported(path), closing(sqlite3.connect(path)) as step:
        if _is_whole_atlas(step):
            return snapshot.temporary_copy(step)
        if step.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            return None
        copy = snapshot.temporary_copy()
        with copy.reading() as database:
            database.execute("BEGIN")
            restore_rows(database, step)
            database.commit()
        return copy


def rows_before(snapshot: Snapshot, token: str) -> Path | None:
    """The file for `restore_rows` that leads back from an atlas, if the last change was stored by its rows."""
    if (path := _step_from(snapshot.path.parent, token)) is None:
        return None
    with snapshot.damage_reported(path), closing(sqlite3.connect(path)) as step:
        is_rows = not _is_whole_atlas(step) and step.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION
    return path if is_rows else None
