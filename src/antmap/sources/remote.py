"""Files behind an fsspec URL, such as s3://bucket/crawl/ or s3://bucket/*.warc.gz."""

import hashlib
import io
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from antmap.common import urls
from antmap.common.errors import AntmapError, UsageError
from antmap.common.extras import require
from antmap.common.page import Entry
from antmap.common.settings import ReadOptions
from antmap.sources.files import left_out, read_file
from antmap.sources.meter import Meter
from antmap.sources.place import Place
from antmap.sources.source import Source
from antmap.sources.streams import describe

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# One task for a Dask worker: about a second of parsing, or of waiting for small files.
_SHARE_BYTES = 8 << 20
_SHARE_FILES = 50
_BLOCK_BYTES = 8 << 20  # of each request; object stores charge and wait by the request
_TRIES = 3  # on top of those that the file system's own library makes
_WAIT_SECONDS = 0.5  # before the second try, and twice that before the third


def is_remote(source: str) -> bool:
    return _URL.match(source) is not None


def file_system(url: str) -> tuple[Any, str]:
    try:
        system, path = require("fsspec.core", "remote", f"reading {url.partition(':')[0]}://").url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise AntmapError(
            f'cannot read {urls.without_credentials(url)}: {error}; for S3, pip install "antmap[remote]"'
        ) from error
    return system, path.rstrip("/")


@dataclass(frozen=True)
class RemoteFile:
    """All that a worker on another machine needs to read one file. It uses that machine's credentials."""

    root: str  # the source's URL
    path: str
    size: int
    place: Place

    def entries(self) -> Iterator[Entry]:
        if not self.place.is_named and (reason := left_out(self.place)):
            yield reason
            return
        with _RetriedFile(file_system(self.root)[0], self.path, self.size) as file:
            for entry in read_file(io.BufferedReader(file), self.place):
                if file.fault:  # what a reader says from here on is only an echo of it
                    break
                yield entry
            if file.fault:
                yield from self.place.failure(file.fault)


class _RetriedFile(io.RawIOBase):
    """Opens the file again where a connection drops. If that keeps failing it ends there, and has a `fault`."""

    def __init__(self, system: Any, path: str, size: int) -> None:
        self._system = system
        self._path = path
        self._size = size
        self._file: Any = None
        self._offset = 0
        self.fault = ""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._offset = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._offset, io.SEEK_END: self._size}[whence]
        return self._offset

    def readinto(self, buffer: Any) -> int:
        data = b"" if self.fault else self._read(len(buffer))
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)

    def _read(self, size: int) -> bytes:
        for attempt in range(_TRIES):
            time.sleep(_WAIT_SECONDS * attempt)
            try:
                self._file = self._file or self._system.open(self._path, "rb", block_size=_BLOCK_BYTES)
                self._file.seek(self._offset)
                data: bytes = self._file.read(size)
            except (FileNotFoundError, PermissionError) as error:
                self.fault = f"cannot be opened: {describe(error)}"
                break
            except Exception as error:  # each file system has errors of its own
                self._file = None
                self.fault = f"the connection failed {_TRIES} times at byte {self._offset:,}: {describe(error)}"
            else:
                self.fault = ""
                return data
        return b""

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()


class RemoteSource(Source):
    def __init__(self, url: str) -> None:
        self._url = url
        self._label = urls.public(url)
        self.key = hashlib.sha256(self._label.rstrip("/").encode()).hexdigest()[:32]
        self.locations = (self.key,)
        system, path = file_system(url)
        is_pattern = "*" in path
        self._folder = path.partition("*")[0].rpartition("/")[0] if is_pattern else path
        self.name = self._folder.rpartition("/")[2]
        try:
            system.invalidate_cache()
            found = (system.glob if is_pattern else system.find)(path, detail=True)
        except Exception as error:  # each file system has errors of its own
            raise AntmapError(f"cannot list {self._label}: {error}") from error
        self._sizes = {name: info["size"] for name, info in sorted(found.items()) if info["type"] == "file"}
        if not self._sizes:
            raise UsageError(f"no such file or folder: {self._label}")

    def shares(self, options: ReadOptions) -> Iterator[list[RemoteFile]]:
        """The files in order, with small ones grouped, so that each share is worth a task."""
        whole = Place(self.name, self.name, self._label.partition("*")[0], options, is_named=True)
        share: list[RemoteFile] = []
        size = 0
        for path, file_size in self._sizes.items():
            place = whole if path == self._folder else whole.inside(path.removeprefix(f"{self._folder}/"), packed=False)
            share.append(RemoteFile(self._url, path, file_size, place))
            size += file_size
            if size >= _SHARE_BYTES or len(share) == _SHARE_FILES:
                yield share
                share = []
                size = 0
        if share:
            yield share

    def files(self, options: ReadOptions) -> Iterator[RemoteFile]:
        return chain.from_iterable(self.shares(options))

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        self.meter = Meter(lambda: len(self._sizes))
        for file in self.files(options):
            yield from file.entries()
            self.meter.done += 1
