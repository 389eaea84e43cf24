"""Putting new files in the place of an output folder's old ones."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path

from antmap.common.errors import AntmapWarning
from antmap.common.files import ATLAS_FILE, DRAWN_FILES

STAGING = ".antmap-new"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_own(path: Path, own: dict[str, str]) -> bool:
    if path.name not in own or path.is_symlink() or not path.is_file():
        return False
    return path.name == ATLAS_FILE or file_hash(path) == own[path.name]


def _aside(path: Path) -> Path:
    names = (f"{path.stem}.edited{f'-{number}' * (number > 1)}{path.suffix}" for number in count(1))
    return next(path.with_name(name) for name in names if not os.path.lexists(path.with_name(name)))


def swap(folder: Path, own: dict[str, str], commit: Callable[[], object], is_committed: Callable[[], bool]) -> None:
    """Old drawn files go, `commit` changes the atlas in one step, and the staged ones come. No two runs ever mix."""
    staging = folder / STAGING
    drawn = [name for name in DRAWN_FILES if (staging / name).exists()]
    present = [folder / name for name in (*DRAWN_FILES, ATLAS_FILE) if os.path.lexists(folder / name)]
    foreign = {path: _aside(path) for path in present if not is_own(path, own)}
    moves = {path: staging / f"old-{path.name}" for path in present if path.name != ATLAS_FILE} | foreign
    try:
        for path, target in moves.items():
            path.rename(target)  # on Windows this fails for a file that is open in a spreadsheet
        commit()
        for name in drawn:
            (staging / name).replace(folder / name)
    except BaseException as error:
        is_replaced = is_committed() and not isinstance(error, sqlite3.Error)
        rest = {folder / name: staging / name for name in drawn} if is_replaced else moves
        for path, held in rest.items():
            if os.path.lexists(held):
                held.replace(path)
        raise
    for path, target in foreign.items():
        warnings.warn(f"{path} was not as antmap wrote it, and is kept as {target.name}", AntmapWarning, stacklevel=7)
