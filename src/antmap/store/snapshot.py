"""An open atlas.sqlite, which goes on showing what it held when it was opened."""

import copy
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from antmap.common.errors import AntmapError, UsageError
from antmap.common.files import ATLAS_FILE
from antmap.store.migrations import APPLICATION_ID, FORMAT_VERSION, migrate

_WAIT_SECONDS = 600  # for a writer's transaction, which takes minutes on the largest atlases


def atlas_file(path: str | os.PathLike[str]) -> Path:
    """The file that the user means by an output folder, or by the file itself."""
    given = Path(path).expanduser()
    file = given / ATLAS_FILE if given.is_dir() else given
    if not file.exists():
        raise UsageError(f"no atlas at {given}")
    return file


def editable_file(path: str | os.PathLike[str]) -> Path:
    file = atlas_file(path)
    if file.name != ATLAS_FILE:
        raise UsageError(f"to change {file}, put it in a folder under the name {ATLAS_FILE}")
    return file


def is_same_version(path: Path, status: os.stat_result) -> bool:
    try:
        now = path.lstat()
    except OSError:
        return False
    return os.path.samestat(now, status) and now.st_mtime_ns == status.st_mtime_ns


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)


class Snapshot:
    """Holds SQLite's read lock until it is closed, so that parts can be loaded long after.

    That keeps no writer waiting: one that finds the lock taken changes a copy, and puts it in the file's place.
    An older format is migrated in a temporary copy, and its file is not touched.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._label = str(path)
        self._turn = threading.RLock()
        self._is_writing = False
        with self.damage_reported():
            self._database = _connect(path)
            self.close = weakref.finalize(self, self._database.close)
            version = self._begin()
            self.is_copy = version < FORMAT_VERSION
            if self.is_copy:
                close_file = self.close
                self._use_copy_of(self._database)
                close_file()

    def _use_copy_of(self, database: sqlite3.Connection) -> None:
        self._database = _connect("")
        self.close = weakref.finalize(self, self._database.close)
        database.backup(self._database)
        migrate(self._database, self._database.execute("PRAGMA user_version").fetchone()[0])

    def temporary_copy(self, of: sqlite3.Connection | None = None) -> "Snapshot":
        """One that may be changed, with the same contents or those `of` another atlas. It descends from this file."""
        twin = copy.copy(self)
        twin.is_copy = True
        twin._turn = threading.RLock()
        with self.reading() as database:
            twin._use_copy_of(of or database)
        return twin

    @property
    def changes(self) -> int:
        """How long its history is."""
        with self.reading() as database:
            return int(database.execute("SELECT count(*) FROM history").fetchone()[0])

    @property
    def is_closed(self) -> bool:
        return not self.close.alive

    def _begin(self) -> int:
        """Take the read lock, and return the format. SQLite first rolls back what a killed writer left."""
        self._database.execute("BEGIN")
        if self._database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise AntmapError(f"{self._label} is not an antmap atlas")
        version: int = self._database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise AntmapError(
                f"{self._label} has format {version}, and this antmap reads up to {FORMAT_VERSION}; upgrade antmap"
            )
        self.status = self.path.stat()
        return version

    @contextmanager
    def damage_reported(self, other_file: Path | None = None) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
            label = other_file or self._label
            cause = getattr(error, "sqlite_errorname", "")
            # As on a network share that is out of reach, or whose locks do not work.
            if cause.startswith(("SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY", "SQLITE_PROTOCOL")):
                raise AntmapError(f"cannot open {label}: {error}") from error
            if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise AntmapError(f"cannot read {label}, or write a temporary copy of it: {error}") from error
            raise AntmapError(f"{label} is damaged, or is not an antmap atlas ({str(error)[:100]})") from error

    def _was_written_to(self) -> bool:
        """Only a program that ignores the lock, or a lock that the system has dropped, lets this happen."""
        try:
            status = self.path.stat()
        except OSError:
            return False
        return os.path.samestat(status, self.status) and status.st_mtime_ns != self.status.st_mtime_ns

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """The database, for one thread at a time. A value that cannot be decoded in the block is reported as damage."""
        with self._turn, self.damage_reported():
            if not (self.is_copy or self._is_writing) and self._was_written_to():
                raise AntmapError(f"another program has written to {self._label} since it was loaded; load it again")
            yield self._database

    def copy_to(self, path: Path) -> None:
        with self.reading():
            pass
        with self._turn, closing(sqlite3.connect(path)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            self._database.backup(target)

    def descends_from(self, path: Path) -> bool:
        """Whether the file at `path` is still the one that was opened."""
        return is_same_version(path, self.status)

    def is_at(self, path: Path) -> bool:
        """Whether this is the very file at `path`, and has no other name, under which it may be somebody's backup."""
        return not self.is_copy and self.descends_from(path) and path.stat().st_nlink == 1

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection | None]:
        """A transaction on the file itself; None if others are reading it. The caller holds the folder's lock.

        The block commits, and the snapshot is then closed. Otherwise it is rolled back, and stays as it was.
        """
        with self._turn:
            self._database.executescript("PRAGMA busy_timeout = 0; PRAGMA secure_delete = ON")  # ends the reading
            try:
                self._database.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:  # it is being read, or is write-protected
                self._read_on()
                yield None
                return
            self._is_writing = True
            try:
                yield self._database
            except BaseException as error:
                if self._database.in_transaction or isinstance(error, sqlite3.Error):
                    self._database.rollback()
                    self._read_on()
                    raise
                self.close()
                raise
            self.close()

    def _read_on(self) -> None:
        self._is_writing = False
        self._database.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS}")
        self._begin()
