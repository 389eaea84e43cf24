"""The sources that the user gave: their names, their identities, and their entries."""

import hashlib
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator, Sequence, Sized
from functools import partial
from pathlib import Path

from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.page import Document, Entry
from antmap.common.settings import ReadOptions
from antmap.common.wording import unused
from antmap.sources import kinds
from antmap.sources.files import read_file
from antmap.sources.folder import LocalFile, count_files, list_folder, read_folder, read_path
from antmap.sources.meter import Meter
from antmap.sources.objects import read_objects
from antmap.sources.place import Place, printable
from antmap.sources.remote import RemoteSource, is_remote
from antmap.sources.source import File, Source
from antmap.sources.streams import HEAD_BYTES, Stream, decompressed


class PathSource(Source):
    def __init__(self, path: Path, name: str) -> None:
        self.name = printable(name)
        self.key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
        self.locations = (self.key,)
        self._label = printable(str(path))
        self._path = path.absolute()
        self._is_folder = path.is_dir()
        self.folder = printable(str(path.resolve() if self._is_folder else self._path.parent.resolve()))
        self.file = "" if self._is_folder else printable(self._path.name)

    def file_of(self, document: Document, id: str) -> str:
        is_own = document.is_file and document.source == self.name and (self._is_folder or id == self.file)
        return id if is_own and not document.raw_url else ""

    def _place(self, options: ReadOptions) -> Place:
        return Place(printable(self._path.name), self.name, self._label, options, is_named=True)

    def files(self, options: ReadOptions) -> Iterator[File | Entry]:
        place = self._place(options)
        return list_folder(self._path, place) if self._is_folder else iter([LocalFile(self._path, place)])

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        place = self._place(options)
        self.meter = Meter(partial(count_files, self._path, place) if self._is_folder else lambda: 1)
        return (read_folder if self._is_folder else read_path)(self._path, place, self.meter)


class PipeSource(Source):
    """Standard input or a pipe, kept in a temporary file so that it can be read twice."""

    def __init__(self, stream: Stream, name: str) -> None:
        self.name = name
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the source
        weakref.finalize(self, self._copy.close)
        shutil.copyfileobj(stream, self._copy)

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        place = Place(self.name, self.name, self.name, options, is_named=True)
        claimed = self._table_kind()
        self._copy.seek(0)
        self.meter = Meter(lambda: 1)
        self.meter.file = self._copy
        return read_file(self._copy, place, claimed)

    def _table_kind(self) -> str:
        """A pipe has no name to go by. It holds a table unless its first bytes say otherwise."""
        self._copy.seek(0)
        head = self._copy.read(HEAD_BYTES)
        self._copy.seek(0)
        if contents := decompressed(head, self._copy):
            head = contents.read(HEAD_BYTES) or b""
        if head.startswith(b"PK"):
            return "workbook" if b"[Content_Types].xml" in head or b"xl/" in head else ""
        start = kinds.markup(head).lstrip()[:1]
        return "json" if start in ("{", "[") else "html" if start == "<" else "delimited"


class ObjectSource(Source):
    def __init__(self, objects: object, name: str | None = None) -> None:
        """Pages that are given the same `name` at different times are one source."""
        self.name = name or "python"
        self.key = f"named {name}" if name else ""
        self.locations = (self.key,) if name else ()
        self._objects = objects

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        entries = read_objects(self._objects, self.name, options.columns, self.remembered)
        self.meter = Meter(lambda: len(self._objects) if isinstance(self._objects, Sized) else None)
        return self.meter.counting(entries)


def open_sources(paths: Sequence[str | os.PathLike[str]]) -> list[Source]:
    """A source for each path, once; "-" is standard input."""
    distinct: dict[Path, Path] = {}
    others: list[Source] = []
    for given in dict.fromkeys(os.fspath(path) for path in paths):
        path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path raises on a name like ~$book.xlsx
        if given == "-":
            others.append(PipeSource(sys.stdin.buffer, "stdin"))
        elif urls.is_web(given):
            raise UsageError(f"{urls.without_credentials(given)} is not a file; fetch it first with `antmap crawl`")
        elif is_remote(given):
            others.append(RemoteSource(given))
        elif not given or not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise UsageError(f"no such file or folder: {printable(given)}")
        elif path.is_fifo():
            with path.open("rb") as stream:
                others.append(PipeSource(stream, printable(path.name)))
        else:
            distinct.setdefault(path.resolve(), path)
    # A name is passed on with the map, so it holds no folder above the source. Namesakes are numbered by their paths.
    taken: set[str] = set()
    names = {
        resolved: unused(os.path.basename(os.path.abspath(path)) or "root", taken)  # noqa: PTH100, PTH119 - keeps links' names
        for resolved, path in sorted(distinct.items())
    }
    others = [source.changed(name=unused(source.name, taken)) for source in others]
    return [*(PathSource(path, names[resolved]) for resolved, path in distinct.items()), *others]
