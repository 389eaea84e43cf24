"""An atlas's present state, the unsaved ones before it, and the file that they go on from."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from antmap.common.errors import AntmapError
from antmap.common.files import ATLAS_FILE
from antmap.records.history import Change
from antmap.store import undo
from antmap.store.database import load_state
from antmap.store.folder import Draw, write_folder
from antmap.store.snapshot import Snapshot, is_same_version
from antmap.store.state import State


class Timeline:
    def __init__(self, state: State) -> None:
        self._states = [state]  # each has one more change than the one before
        self._saved: tuple[Path, os.stat_result] | None = None  # for states that are wholly in memory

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

    def save(self, folder: Path, draw: Draw, overwrite: bool) -> None:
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
