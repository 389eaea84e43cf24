"""Files that stand alone, such as a workbook or an animation. Each appears whole or not at all."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from antmap.common.errors import AntmapError, UsageError


def check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder, not a file")
    if os.path.lexists(path) and not overwrite:
        raise AntmapError(f"{path} exists; choose another name, or pass --overwrite")


def write_file(path: Path, write: Callable[[Path], object], overwrite: bool) -> None:
    check_free(path, overwrite)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".antmap-", dir=path.parent) as scratch:
            write(Path(scratch, path.name))
            check_free(path, overwrite)
            Path(scratch, path.name).replace(path)
    except OSError as error:
        raise AntmapError(f"cannot write {path}: {error.strerror or error}") from error
