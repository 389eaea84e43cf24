"""The output folder. It changes from one whole result to another, and no file of the user's is lost."""

import hashlib
import os
import shutil
import sqlite3
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from antmap.errors import AntmapError, AntmapWarning, UsageError
from antmap.parallel import beside
from antmap.result import ATLAS_FILE, DRAWN_FILES, Result
from antmap.store.database import read_ownership, write_result

_STAGING = ".antmap-new"
_LOCK = ".antmap-lock"


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(
    folder: Path, source_keys: Collection[str] | None, changes: list[str] | None, overwrite: bool
) -> dict[str, str]:
    """Stop if writing an atlas of these sources, with these changes, would lose something. None is "not known yet".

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
    if not overwrite and changes is not None and changes[: len(stored.changes)] != stored.changes:
        last = stored.changes[-1].partition(" #")[0]
        raise AntmapError(f"the atlas in {folder} has been changed ({last}), and that would be lost; {advice}")
    held = {source.key for source in stored.sources}
    if (
        not overwrite
        and source_keys is not None
        and not (held <= set(source_keys) if changes else held == set(source_keys))
    ):
        names = ", ".join(source.name for source in stored.sources[:3]) + (", ..." if len(held) > 3 else "")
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


def write_folder(folder: Path, result: Result, draw: Callable[[Result, Path, Path], None], overwrite: bool) -> None:
    """Store a result in a folder that is `locked`, with the files that `draw` makes for it in a scratch folder."""
    own = check_writable(folder, [source.key for source in result.sources], result.changes, overwrite)
    staging = folder / _STAGING

    def draw_and_hash() -> dict[str, str]:
        draw(result, staging, folder)
        return {name: _hash(staging / name) for name in DRAWN_FILES}

    with _writing(folder):
        shutil.rmtree(staging, ignore_errors=True)  # left by a run that was killed
        staging.mkdir()
        try:
            with beside(draw_and_hash) as drawn:
                write_result(staging / ATLAS_FILE, result, folder, drawn)
            with (staging / ATLAS_FILE).open("r+b") as file:
                os.fsync(file.fileno())
            _swap(folder, staging, own)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _is_own(path: Path, own: dict[str, str]) -> bool:
    if path.name not in own or path.is_symlink() or not path.is_file():
        return False
    return path.name == ATLAS_FILE or _hash(path) == own[path.name]


def _aside(path: Path) -> Path:
    names = (f"{path.stem}.edited{f'-{number}' * (number > 1)}{path.suffix}" for number in count(1))
    return next(path.with_name(name) for name in names if not os.path.lexists(path.with_name(name)))


def _swap(folder: Path, staging: Path, own: dict[str, str]) -> None:
    """Old drawn files go, the atlas is replaced in one step, and new ones come. The folder never mixes two runs."""
    present = [folder / name for name in (*DRAWN_FILES, ATLAS_FILE) if os.path.lexists(folder / name)]
    foreign = {path: _aside(path) for path in present if not _is_own(path, own)}
    moves = {path: staging / f"old-{path.name}" for path in present if path.name != ATLAS_FILE} | foreign
    try:
        for path, target in moves.items():
            path.rename(target)  # on Windows this fails for a file that is open in a spreadsheet
        (staging / ATLAS_FILE).replace(folder / ATLAS_FILE)
        for name in DRAWN_FILES:
            (staging / name).replace(folder / name)
    except BaseException:
        is_replaced = not (staging / ATLAS_FILE).exists()
        rest = {folder / name: staging / name for name in DRAWN_FILES} if is_replaced else moves
        for path, held in rest.items():
            if os.path.lexists(held):
                held.replace(path)
        raise
    for path, target in foreign.items():
        warnings.warn(f"{path} was not as antmap wrote it, and is kept as {target.name}", AntmapWarning, stacklevel=4)
