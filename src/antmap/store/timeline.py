"""An atlas's present state, the unsaved ones before it, and the file that they go on from."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from antmap.common.errors import AntmapError
from antmap.common.files import ATLAS_FILE
from antmap.records.history import Change
from antmap.store import column_copies, undo
from antmap.store.database import load_state
from antmap.store.folder import Draw, drop_pages, undo_in_place, write_folder
from antmap.store.snapshot import Snapshot, is_same_version
from antmap.store.state import State


class Timeline:
    def __init__(self, state: State) -> None:
        self._states = [state]  # each has one more change than the one before
        self._saved: tuple[Path, os.stat_result] | None = None  # for states that are wholly in memory
        self._is_ahead_of_files = False

    @property
    def state(self) -> State:
        return self._states[-1]

    def advance(self, state: State) -> None:
        if len(state.history) == len(self.state.history):
            self._states.pop()
        self._states = [*self._states[-undo.DEPTH :], state]

    @contextmanager
    def _origin(self) -> Iterator[Snapshot | None]:
        """The file that the states were loaded from, or last saved to if nobody has changed it since."""
        if self.state.origin or not (self._saved and is_same_version(*self._saved)):
            yield self.state.origin
        else:
            with closing(Snapshot(self._saved[0])) as snapshot:
                yield snapshot

    def undo(self) -> Change | None:
        """Go back one change, and return it; None if it was a new clustering."""
        undone = self.state
        history = undone.history
        if len(self._states) > 1:
            self._states[-2:] = [self._states[-2].following(undone)]
            return history[-1]
        with self._origin() as origin:
            earlier = undo.before_last_change(origin) if origin and origin.changes == len(history) else None
        if earlier is None:
            last = f"what undoing it needs is no longer kept: {history[-1].summary}" if history else "it has no change"
            raise AntmapError(f"the atlas has nothing to take back; {last}")
        state = load_state(earlier)
        is_edit = bool(history) and state.history == history[:-1]
        self._states = [state.following(undone) if is_edit else state]
        return history[-1] if is_edit else None

    @property
    def _is_large(self) -> bool:
        """Whether drawing takes so long that a change should not wait for it."""
        return len(self.state.pages) >= column_copies.LARGE

    def undo_in_file(self) -> Change | None:
        """As `undo` on a state that was just loaded, but a large atlas is changed at once. Its folder is locked."""
        undone = self.state
        history = undone.history
        if undone.origin and self._is_large and undo_in_place(undone.origin.path.parent, undone.origin, undone):
            self._states = [load_state(Snapshot(undone.origin.path))]
            self._is_ahead_of_files = True
            return history[-1]
        return self.undo()

    def save_and_draw(self, folder: Path, draw: Draw) -> None:
        """Into the locked folder that it was loaded from. A large atlas's changes are stored before they are drawn."""
        changes = self.state.history[len(self._states[0].history) :]
        if changes and self._is_large and not drop_pages(changes):  # erasing writes the whole file, so do it once
            self.save(folder, None, overwrite=False)
            self._is_ahead_of_files = True
        try:
            self.save(folder, draw, overwrite=False)
        except (AntmapError, OSError) as error:
            if self._is_ahead_of_files:
                raise AntmapError(f"the change is stored, but the maps and CSV files are missing: {error}") from error
            raise

    def save(self, folder: Path, draw: Draw | None, overwrite: bool) -> None:
        """The caller holds the folder's lock."""
        file = (folder / ATLAS_FILE).absolute()
        is_written = False
        with self._origin() as origin:
            try:
                write_folder(folder, self._states, origin, draw, overwrite)
                is_written = True
            finally:
                # An interrupt may come after the transaction, which has then closed the snapshot.
                if is_written or (origin and origin.is_closed):
                    self._states = [load_state(Snapshot(file)) if self.state.origin else self.state]
                    self._saved = file, file.lstat()
