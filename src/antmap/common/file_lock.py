"""A lock between processes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from antmap.common.errors import AntmapError

_WAIT_SECONDS = 0.2  # at a time, so that Ctrl-C is heard


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns a full disk and its like into one line."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AntmapError(f"cannot write to {folder}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Wait for whoever has this lock. SQLite's works alike on every system, and ends with its process."""
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(path, timeout=_WAIT_SECONDS)
    with closing(lock):
        with writing_to(path.parent):
            while not _acquire(lock):
                pass
        yield


def _acquire(lock: sqlite3.Connection) -> bool:
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
