"""A folder of predictions in Parquet parts, which many machines may write at once.

Each try at a task writes under a new name, in a subfolder that readers of Parquet pass over. In the end the parts of
the tries that were reported done are moved out of it. So a try that died, or that ran twice, leaves nothing.
"""

import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from antmap.common import urls
from antmap.common.errors import AntmapError, UsageError
from antmap.common.extras import require
from antmap.common.files import AnyPath
from antmap.records.outcomes import Labelling, Prediction
from antmap.sources.remote import file_system, is_remote

_SUCCESS = "_SUCCESS"  # as Spark and Hadoop call it
_PART = re.compile(r"labels-\d{6,}\.parquet")
_UNFINISHED = re.compile(r"_unfinished-[0-9a-f]{32}")


class Label(NamedTuple):
    prediction: Prediction
    source: str
    url: str
    date: str


def _arrow(module: str = "pyarrow") -> Any:
    return require(module, "parquet", "writing Parquet")


def _schema() -> Any:
    arrow = _arrow()
    types = {"topic": arrow.int64(), "subtopic": arrow.int64(), "confidence": arrow.float64()}
    types["flags"] = arrow.list_(arrow.string())
    names = [*(field.name for field in fields(Prediction)), *Label._fields[1:]]
    return arrow.schema([(name, types.get(name, arrow.string())) for name in names])


def _table(labels: list[Label]) -> Any:
    predictions, *others = zip(*labels, strict=True)
    columns = [[getattr(row, field.name) for row in predictions] for field in fields(Prediction)]
    return _arrow().table([*columns, *others], schema=_schema())


class PartFolder:
    """It holds only names, so that each machine opens the folder with its own credentials."""

    def __init__(self, folder: AnyPath) -> None:
        given = os.fspath(folder)
        if not given or urls.is_web(given):
            raise UsageError("the output must be a folder, or an fsspec URL such as s3://bucket/labels")
        self._label = urls.public(given)
        self._address = given if is_remote(given) else Path(given).expanduser().resolve().as_posix()
        self._scratch = f"_unfinished-{uuid.uuid4().hex}"

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        """Arrow's file system, and the folder's path in it."""
        systems = _arrow("pyarrow.fs")
        if is_remote(self._address):
            remote, path = file_system(self._address)
            remote.invalidate_cache()
            system = systems.PyFileSystem(systems.FSSpecHandler(remote))
        else:
            system = systems.LocalFileSystem()
            path = self._address
        try:
            yield system, path
        except Exception as error:
            # Each file system has errors of its own.
            if isinstance(error, OSError) or type(error).__module__.partition(".")[0] not in ("builtins", "antmap"):
                raise AntmapError(f"cannot write {self._label}: {urls.without_secrets(str(error))}") from error
            raise

    def _names(self) -> list[str]:
        with self._opened() as (system, path):
            if system.get_file_info(path).is_file:
                raise UsageError(f"{self._label} is a file, not a folder")
            found = system.get_file_info(_arrow("pyarrow.fs").FileSelector(path, allow_not_found=True))
        return [entry.base_name for entry in found if entry.path.rstrip("/") != path]

    def check(self, overwrite: bool, source_folders: list[str]) -> None:
        if any(Path(self._address).is_relative_to(folder) for folder in source_folders):
            raise UsageError(f"{self._label} is within a source, and would be read as pages; choose another folder")
        if self._names() and not overwrite:
            raise AntmapError(f"{self._label} is not empty; choose another folder, or pass --overwrite")

    @contextmanager
    def unfinished(self) -> Iterator[None]:
        """Parts can be written within this block. A run that fails leaves the folder's files as they were."""
        is_new = not is_remote(self._address) and not os.path.lexists(self._address)
        with self._opened() as (system, path):
            # An object store has no folders, and would make a bucket of a mistyped name.
            if not is_remote(self._address) or not system.handler.fs.async_impl:
                system.create_dir(f"{path}/{self._scratch}")
            system.open_output_stream(f"{path}/{self._scratch}/started").close()
        try:
            yield
        finally:
            with suppress(AntmapError), self._opened() as (system, path):  # what is left is marked as unfinished
                system.delete_dir(f"{path}/{self._scratch}")
                if is_new and not self._names():
                    Path(path).rmdir()

    def check_shared(self) -> None:
        """On a worker, where the same path may be another disk."""
        with self._opened() as (system, path):
            if not system.get_file_info(f"{path}/{self._scratch}/started").is_file:
                raise AntmapError(
                    f"a Dask worker does not see {self._label}; give a folder that all share, or an fsspec URL"
                )

    def write(self, batches: Iterable[list[Label]]) -> str:
        """One part, with a row group for each batch. Returns its name, for `finish`."""
        name = f"{uuid.uuid4().hex}.tmp"
        with (
            self._opened() as (system, path),
            _arrow("pyarrow.parquet").ParquetWriter(f"{path}/{self._scratch}/{name}", _schema(), system) as writer,
        ):
            for labels in batches:
                writer.write_table(_table(labels))
        return name

    def finish(self, parts: list[str], labelling: Labelling) -> None:
        """Put these parts in place of an earlier run's. No other file is touched."""
        old = self._names()
        with self._opened() as (system, path):
            if _SUCCESS in old:
                system.delete_file(f"{path}/{_SUCCESS}")
            for name in old:
                if _PART.fullmatch(name):
                    system.delete_file(f"{path}/{name}")
                elif _UNFINISHED.fullmatch(name) and name != self._scratch:
                    system.delete_dir(f"{path}/{name}")
            for number, name in enumerate(parts):
                system.move(f"{path}/{self._scratch}/{name}", f"{path}/labels-{number:06}.parquet")
            with system.open_output_stream(f"{path}/{_SUCCESS}") as file:
                file.write(json.dumps(asdict(labelling)).encode())
