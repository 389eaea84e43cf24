"""The output folder. It changes from one whole atlas to another, and no file of the user's is lost."""

import hashlib
import os
import shutil
import sqlite3
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.files import ATLAS_FILE, DRAWN_FILES
from antmap.common.wording import first_few
from antmap.parallel import beside
from antmap.records.history import Change
from antmap.store.database import write_changes
from antmap.store.migrations import create_tables
from antmap.store.queries import read_ownership
from antmap.store.state import State

_STAGING = ".antmap-new"
_LOCK = ".antmap-lock"


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(
    folder: Path, source_keys: Collection[str] | None, history: list[Change] | None, overwrite: bool
) -> dict[str, str]:
    """Stop if writing an atlas of these sources, with this history, would lose something. None is "not known yet".

    Returns the hash of each file that antmap wrote here; the atlas itself has none.
    """
    blocking = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not blocking.is_dir():
        raise UsageError(f"cannot write to {folder}: {blocking} is not a folder")
    advice = "choose another folder, or pass --overwrite"
    if not os.path.lexists(folder / ATLAS_FILE):
        if not overwrite and (name := next((name for name in DRAWN_FILES if os.path.lexists(folder / name)), None)):
            raise AntmapError(f"{folder / name} belongs to no atlas; {advice} to move it aside")
        return {}
    try:
        stored = read_ownership(folder / ATLAS_FILE)
    except AntmapError as error:
        if overwrite:
            return {}
        raise AntmapError(f"{error}; {advice} to move it aside") from None
    if not overwrite and history is not None and history[: len(stored.history)] != stored.history:
        last = stored.history[-1].summary
        raise AntmapError(f"the atlas in {folder} has been changed ({last}), and that would be lost; {advice}")
    if not overwrite and source_keys is not None:
        held = {source.key for source in stored.sources}
        if not (held <= set(source_keys) if history else held == set(source_keys)):
            names = first_few([source.name for source in stored.sources], 3)
            raise AntmapError(f"{folder} holds an atlas of other sources ({names}); {advice}")
    return stored.drawn | {ATLAS_FILE: ""}


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise AntmapError(f"cannot write to {folder}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for other writers. SQLite's file lock works alike on every system, and dies with its holder."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / _LOCK, timeout=0.2)
    with closing(lock):
        with _writing(folder):
            while not _acquire(lock):
                pass
        yield


def _acquire(lock: sqlite3.Connection) -> bool:
    """Waits only briefly, so that Ctrl-C is heard."""
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def write_folder(folder: Path, state: State, draw: Callable[[State, Path, Path], None], overwrite: bool) -> None:
    """Store a state in a folder that is `locked`, with the files that `draw` makes for it in a scratch folder.

    A state that was loaded from a file cannot be used afterwards; load it again.
    """
    own = check_writable(folder, [source.key for source in state.sources], state.history, overwrite)
    staging = folder / _STAGING

    @cache
    def draw_and_hash() -> dict[str, str]:
        draw(state, staging, folder)
        return {name: _hash(staging / name) for name in DRAWN_FILES}

    with _writing(folder):
        shutil.rmtree(staging, ignore_errors=True)  # left by a run that was killed
        staging.mkdir()
        try:
            if not _edit_in_place(folder, state, own, draw_and_hash):
                _replace_file(folder, state, own, draw_and_hash)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _edit_in_place(folder: Path, state: State, own: dict[str, str], drawn: Callable[[], dict[str, str]]) -> bool:
    """Write the changes in one transaction, if the state came from this very file and nobody else is reading it."""
    if state.origin is None or not state.origin.is_at(folder / ATLAS_FILE):
        return False
    drawn()  # it reads from the file, and so must come before the first change
    with state.origin.writing() as database:
        if database is None:
            return False
        write_changes(database, state, folder, drawn)
        _swap(folder, own, database.commit, lambda: not database.in_transaction)
    return True


def _replace_file(folder: Path, state: State, own: dict[str, str], drawn: Callable[[], dict[str, str]]) -> None:
    new = folder / _STAGING / ATLAS_FILE
    with beside(drawn) as wait_for_drawn:
        if state.origin:
            state.origin.copy_to(new)
        with closing(sqlite3.connect(new)) as database, database:
            # The file is renamed into place when it is whole, so it needs no journal.
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
            if not state.origin:
                create_tables(database)
            write_changes(database, state, folder, wait_for_drawn)
    with new.open("r+b") as file:
        os.fsync(file.fileno())

    def put_in_place() -> None:
        # A journal that outlived its atlas would be played back into the new one.
        (folder / f"{ATLAS_FILE}-journal").unlink(missing_ok=True)
        new.replace(folder / ATLAS_FILE)

    _swap(folder, own, put_in_place, lambda: not new.exists())


def _is_own(path: Path, own: dict[str, str]) -> bool:
    if path.name not in own or path.is_symlink() or not path.is_file():
        return False
    return path.name == ATLAS_FILE or _hash(path) == own[path.name]


def _aside(path: Path) -> Path:
    names = (f"{path.stem}.edited{f'-{number}' * (number > 1)}{path.suffix}" for number in count(1))
    return next(path.with_name(name) for name in names if not os.path.lexists(path.with_name(name)))


def _swap(folder: Path, own: dict[str, str], commit: Callable[[], object], is_committed: Callable[[], bool]) -> None:
    """Old drawn files go, `commit` changes the atlas in one step, and new ones come. No two runs ever mix."""
    staging = folder / _STAGING
    present = [folder / name for name in (*DRAWN_FILES, ATLAS_FILE) if os.path.lexists(folder / name)]
    foreign = {path: _aside(path) for path in present if not _is_own(path, own)}
    moves = {path: staging / f"old-{path.name}" for path in present if path.name != ATLAS_FILE} | foreign
    try:
        for path, target in moves.items():
            path.rename(target)  # on Windows this fails for a file that is open in a spreadsheet
        commit()
        for name in DRAWN_FILES:
            (staging / name).replace(folder / name)
    except BaseException as error:
        is_replaced = is_committed() and not isinstance(error, sqlite3.Error)
        rest = {folder / name: staging / name for name in DRAWN_FILES} if is_replaced else moves
        for path, held in rest.items():
            if os.path.lexists(held):
                held.replace(path)
        raise
    for path, target in foreign.items():
        warnings.warn(f"{path} was not as antmap wrote it, and is kept as {target.name}", AntmapWarning, stacklevel=6)
