"""An open atlas.sqlite, which goes on showing what it held when it was opened."""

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
        with self._damage_reported():
            self._database = _connect(path)
            self.close = weakref.finalize(self, self._database.close)
            version = self._begin()
            self._is_migrated = version < FORMAT_VERSION
            if self._is_migrated:
                copy = _connect("")
                self._database.backup(copy)
                self.close()
                self._database = copy
                self.close = weakref.finalize(self, copy.close)
                migrate(copy, version)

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
        self._status = self.path.stat()
        return version

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
            raise AntmapError(f"{self._label} is damaged, or is not an antmap atlas ({str(error)[:100]})") from error

    def _status_at(self, path: Path) -> os.stat_result | None:
        """The status of the file that is open, if that still lies at `path`."""
        try:
            status = path.lstat()
        except OSError:
            return None
        return status if os.path.samestat(status, self._status) and not self._is_migrated else None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """The database, for one thread at a time. A value that cannot be decoded in the block is reported as damage."""
        with self._turn, self._damage_reported():
            status = self._status_at(self.path)
            if status and status.st_mtime_ns != self._status.st_mtime_ns and not self._is_writing:
                raise AntmapError(f"another program has written to {self._label} since it was loaded; load it again")
            yield self._database

    def copy_to(self, path: Path) -> None:
        with self.reading():
            pass
        with self._turn, closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            self._database.backup(copy)
            if self._is_migrated:  # the old tables left as much room as the new ones take
                copy.execute("VACUUM")

    def is_at(self, path: Path) -> bool:
        """Whether this is the file at `path`, and has no other name, under which it may be somebody's backup."""
        status = self._status_at(path)
        return status is not None and status.st_nlink == 1 and status.st_mtime_ns == self._status.st_mtime_ns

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
