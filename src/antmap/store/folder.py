"""The output folder. It changes from one whole atlas to another, and no file of the user's is lost."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from antmap.common.errors import AntmapError
from antmap.common.file_lock import file_lock, writing_to
from antmap.common.files import ATLAS_FILE, DRAWN_FILES
from antmap.parallel import beside
from antmap.records.history import Change
from antmap.store import undo
from antmap.store.database import load_state, write_changes
from antmap.store.migrations import create_tables, index_pages
from antmap.store.ownership import Stored, check_writable, read_stored
from antmap.store.snapshot import Snapshot
from antmap.store.state import State
from antmap.store.swap import STAGING, file_hash, is_own, swap
from antmap.store.tables import write_fact

Draw: TypeAlias = Callable[[State, Path, Path], None]
"""Makes a state's drawn files in a scratch folder, for the folder that they will lie in."""

_LOCK = ".antmap-lock"
_TRACES = ".antmap-erase"  # lies there while the atlas may hold traces of pages that are gone


def locked(folder: Path) -> AbstractContextManager[None]:
    """Wait for other writers."""
    return file_lock(folder / _LOCK)


def write_folder(
    folder: Path, states: list[State], origin: Snapshot | None, draw: Draw | None, overwrite: bool
) -> None:
    """Store the last of some states in a folder that is `locked`, so that undo can go back through the others.

    `origin` is the file that the first goes on from. If that is edited in place, it is closed.
    Without `draw` the write is quick: it leaves no drawn files, and leaves erasing to the next write that draws.
    """
    goes_on = origin is not None and origin.descends_from(folder / ATLAS_FILE)
    if goes_on:
        stored = check_writable(folder, None, None, overwrite)
    else:
        stored = check_writable(folder, states[-1].sources, states[-1].history, overwrite)
    writer = _Writer(folder, states, origin, draw, stored, goes_on)
    with _staging(folder):
        if writer.leaves_traces and not draw:
            (folder / _TRACES).touch()
        if not writer.edit_in_place():
            writer.replace_file()
        if draw:
            (folder / _TRACES).unlink(missing_ok=True)


def undo_in_place(folder: Path, origin: Snapshot, undone: State) -> bool:
    """Go back from the stored state `undone` by a quick write, in a `locked` folder. False if that cannot be done."""
    stored = read_stored(folder)
    with _staging(folder):
        path = undo.rows_before(origin, stored.undo_token)
        if path is None or not origin.is_at(folder / ATLAS_FILE):
            return False
        if any(change.added or change.updated for change in stored.history[-1:]):
            (folder / _TRACES).touch()
        undone = undone.with_rows_loaded()
        with closing(sqlite3.connect(path)) as step, origin.writing() as database:
            if database is None:
                return False
            undo.restore_rows(database, step)
            write_changes(database, load_state(origin).following(undone), folder)
            write_fact(database, "drawn", {})
            swap(folder, stored.own_files, database.commit, lambda: not database.in_transaction)
    return True


def drop_pages(changes: list[Change]) -> bool:
    return any(change.removed or change.updated for change in changes)


@contextmanager
def _staging(folder: Path) -> Iterator[None]:
    with writing_to(folder):
        shutil.rmtree(folder / STAGING, ignore_errors=True)  # left by a run that was killed
        (folder / STAGING).mkdir()
        try:
            yield
        finally:
            shutil.rmtree(folder / STAGING, ignore_errors=True)
            with suppress(AntmapError):  # where no atlas can be read, nothing is known to be of no use
                if (folder / ATLAS_FILE).exists():
                    undo.discard_unreachable(folder, read_stored(folder).undo_token)


class _Writer:
    def __init__(
        self,
        folder: Path,
        states: list[State],
        origin: Snapshot | None,
        draw: Draw | None,
        stored: Stored | None,
        goes_on: bool,
    ) -> None:
        self._folder = folder
        self._states = states
        self._origin = origin
        self._draw = draw
        self._stored = stored
        self._goes_on = goes_on
        self._own = stored.own_files if stored else {}
        self._stored_changes = origin.changes if origin else len(states[0].history)
        # SQLite leaves copies of rows in the free room of its pages. Only a file that is built anew is rid of them.
        self.leaves_traces = (folder / _TRACES).exists() or drop_pages(states[-1].history[self._stored_changes :])
        self._must_erase = self.leaves_traces and draw is not None

    @cached_property
    def _drawn(self) -> dict[str, str]:
        """Draws the files, and gives their hashes."""
        if self._draw is None:
            return {}
        self._draw(self._states[-1], self._folder / STAGING, self._folder)
        return {name: file_hash(self._folder / STAGING / name) for name in DRAWN_FILES}

    def edit_in_place(self) -> bool:
        """Write the changes in one transaction, if they go on from this very file and nobody else is reading it."""
        if self._origin is None or not self._origin.is_at(self._folder / ATLAS_FILE) or self._must_erase:
            return False
        drawn = self._drawn  # drawing reads from the file, and so must come before the first change
        with self._origin.writing() as database:
            if database is None:
                return False
            self._write_steps(database, self._states)
            write_fact(database, "drawn", drawn)
            swap(self._folder, self._own, database.commit, lambda: not database.in_transaction)
        return True

    def replace_file(self) -> None:
        new = self._folder / STAGING / ATLAS_FILE
        with beside(lambda: self._drawn) as drawn:
            if self._origin:
                self._origin.copy_to(new)
            with closing(sqlite3.connect(new)) as database:
                # The file is renamed into place when it is whole, so it needs no journal.
                database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                steps = self._states
                if not self._origin:
                    create_tables(database)
                    write_changes(database, steps[0], self._folder)
                    index_pages(database)
                    steps = steps[1:]
                if not self._goes_on:
                    write_fact(database, "undo", self._keep_replaced(drawn()))
                self._write_steps(database, steps)
                write_fact(database, "drawn", drawn())
                database.commit()
                if self._must_erase or (self._origin and self._origin.is_copy):
                    database.execute("VACUUM")
        with new.open("r+b") as file:
            os.fsync(file.fileno())

        def put_in_place() -> None:
            # A journal that outlived its atlas would be played back into the new one.
            (self._folder / f"{ATLAS_FILE}-journal").unlink(missing_ok=True)
            new.replace(self._folder / ATLAS_FILE)

        swap(self._folder, self._own, put_in_place, lambda: not new.exists())

    def _keep_replaced(self, drawn: dict[str, str]) -> str:
        """Keep the atlas that lies in the folder for undo, unless it is the same. Returns the new one's token."""
        if self._stored is None or not is_own(self._folder / ATLAS_FILE, self._own):
            return undo.NO_TOKEN
        if self._stored.drawn == drawn and not self._stored.history and not self._states[-1].history:
            return self._stored.undo_token
        return undo.keep_whole(self._folder / ATLAS_FILE, self._stored.undo_token)

    def _write_steps(self, database: sqlite3.Connection, states: list[State]) -> None:
        if not states:
            return
        recorder = undo.Recorder(database, self._folder)
        changes = self._stored_changes
        for before, state in zip([None, *states], states, strict=False):
            write_changes(database, state, self._folder, before)
            recorder.end_step(is_change=len(state.history) > changes)
            changes = len(state.history)
