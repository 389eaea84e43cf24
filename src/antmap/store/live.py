"""An atlas that stays in memory between changes, and stores each one as it is made."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from antmap.common.lazy import Lazy
from antmap.records.history import Change
from antmap.records.texts import Texts
from antmap.store import undo
from antmap.store.database import load_state
from antmap.store.folder import undo_in_place, write_folder
from antmap.store.queries import read_text
from antmap.store.snapshot import Snapshot, atlas_file, is_same_version
from antmap.store.state import State
from antmap.store.timeline import Timeline

Record = TypeVar("Record", bound=Lazy)

# The undo token alone tells the changes of one atlas apart. The rest tells atlases apart, and shows what `add` writes
# without making a change of it. Drawing the files alters none of them.
_VERSION_QUERIES = (
    "SELECT key, value FROM about WHERE key != 'drawn' ORDER BY key",
    "SELECT name, part, crc32 FROM arrays ORDER BY name, part",
    "SELECT topic, subtopic, name, pages FROM topics ORDER BY rowid",
    "SELECT count(*) FROM skipped",
    "SELECT group_concat(date) FROM page_data",
)


def _version_of(snapshot: Snapshot) -> str:
    with snapshot.reading() as database:
        rows = [database.execute(query).fetchall() for query in _VERSION_QUERIES]
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def _held(record: Record, earlier: Record | None) -> Record:
    """The same record with all its fields in memory, and none left to be written. `earlier` is held already."""
    if record is earlier:
        return record
    values = {name: getattr(record, name) for name in record.__dataclass_fields__}
    for name, value in values.items():
        if isinstance(value, Lazy):
            values[name] = _held(value, getattr(earlier, name, None))
    twin = record.deferred(values.__getitem__)
    # What was worked out from the fields holds for the twin too.
    vars(twin).update({name: value for name, value in vars(record).items() if name not in (*values, *vars(twin))})
    return twin


class LiveTimeline(Timeline):
    """Its writes are the quick ones of `write_folder`. For each, the caller locks the folder and calls `refresh`.

    It has the file open only to read texts, so that after `release` others can write in place.
    """

    def __init__(self, file: Path) -> None:
        self._file = file.absolute()
        self._reader: Snapshot | None = None
        self._reader_turn = threading.RLock()
        self._status: os.stat_result | None = None
        self._known: dict[str, State] = {}  # by version, the latest last
        self.version = ""  # the same for two files only if they hold the same atlas
        self.refresh()

    def known(self, version: str) -> State | None:
        """One of the last few states."""
        return self._known.get(version)

    def refresh(self) -> None:
        """Take in what others have written."""
        if self._status is None or (self._file.exists() and not is_same_version(self._file, self._status)):
            self._read_file()

    def release(self) -> None:
        with self._reader_turn:
            if self._reader:
                self._reader.close()
            self._reader = None

    def advance(self, state: State) -> None:
        if state is not self.state:
            with self._origin() as origin:
                write_folder(self._file.parent, [self.state, state], origin, None, overwrite=False)
            self._read_file(state)

    def undo(self) -> Change | None:
        history = self.state.history
        with self._origin() as origin:
            if not undo_in_place(self._file.parent, origin, self.state):
                earlier = Timeline(load_state(origin))
                earlier.undo()
                write_folder(self._file.parent, [earlier.state], earlier.state.origin, None, overwrite=False)
        self._read_file()
        return history[-1] if history and self.state.history == history[:-1] else None

    @contextmanager
    def _origin(self) -> Iterator[Snapshot]:
        with self._reader_turn, closing(Snapshot(atlas_file(self._file))) as snapshot:
            self.release()
            yield snapshot

    def _read_file(self, written: State | None = None) -> None:
        """The file is loaded only if it holds neither a state that is known nor one that was just `written`."""
        with self._origin() as snapshot:
            version = _version_of(snapshot)
            stored = load_state(snapshot)
            earlier = written or self.known(version)
            # These change without the version: any write notes where the sources lie, and undo adds a step.
            state = (earlier or stored).replace(sources=stored.sources, steps=stored.steps)
            state = state.replace(origin=None, texts=Texts(self._read_text))
            state = _held(state, self.known(version) or self.known(self.version))
            self._status = snapshot.status
        self._known.pop(version, None)
        self._known = dict([*self._known.items()][-undo.DEPTH :]) | {version: state}
        self._states = [state]
        self.version = version

    def _read_text(self, key: int) -> str:
        with self._reader_turn:
            self._reader = self._reader or Snapshot(atlas_file(self._file))
            return read_text(self._reader, key)
