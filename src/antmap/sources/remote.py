"""Files behind an fsspec URL, such as s3://bucket/crawl/ or s3://bucket/*.warc.gz."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from antmap.common import urls
from antmap.common.errors import AntmapError, UsageError
from antmap.common.extras import require
from antmap.common.page import Entry
from antmap.common.settings import ReadOptions
from antmap.sources.files import left_out, read_file
from antmap.sources.place import Place
from antmap.sources.source import Source

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
# One task for a Dask worker: about a second of parsing, or of waiting for small files.
_SHARE_BYTES = 8 << 20
_SHARE_FILES = 50
_BLOCK_BYTES = 8 << 20  # of each request; object stores charge and wait by the request


def is_remote(source: str) -> bool:
    return _URL.match(source) is not None


def _file_system(url: str) -> tuple[Any, str]:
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
    place: Place

    def entries(self) -> Iterator[Entry]:
        if not self.place.is_named and (reason := left_out(self.place)):
            yield reason
            return
        try:
            file = _file_system(self.root)[0].open(self.path, "rb", block_size=_BLOCK_BYTES)
        except OSError as error:
            yield from self.place.failure(f"cannot be opened: {error}")
            return
        with file:
            yield from read_file(io.BufferedReader(file), self.place)


class RemoteSource(Source):
    def __init__(self, url: str) -> None:
        self._url = url
        self._label = urls.without_credentials(url)
        self.key = hashlib.sha256(self._label.rstrip("/").encode()).hexdigest()[:32]
        system, path = _file_system(url)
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
            share.append(RemoteFile(self._url, path, place))
            size += file_size
            if size >= _SHARE_BYTES or len(share) == _SHARE_FILES:
                yield share
                share = []
                size = 0
        if share:
            yield share

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        return (entry for share in self.shares(options) for file in share for entry in file.entries())
