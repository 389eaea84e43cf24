"""The atlas that is served."""

import os
import threading
from functools import cached_property

from antmap.atlas import Atlas, load
from antmap.records.pages import PlacedPage
from antmap.report.layout import lay_out
from antmap.report.web_map import web_map
from antmap.store.snapshot import atlas_file


class LoadedAtlas:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas

    @cached_property
    def pages(self) -> dict[str, PlacedPage]:
        return {page.id: page for page in self.atlas.pages}

    @cached_property
    def map(self) -> str:
        return web_map(self.atlas.state, lay_out(self.atlas.state), served=True)


class StoredAtlas:
    """The atlas on disk, loaded again whenever a command has replaced it."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self._file = atlas_file(out)
        self._lock = threading.Lock()
        self._stamp = self._read_stamp()
        self._loaded = self._load()

    def _load(self) -> LoadedAtlas:
        loaded = LoadedAtlas(load(self._file))
        assert loaded.pages  # read now, so that a damaged atlas stops the server as it starts
        return loaded

    def _read_stamp(self) -> tuple[int, int] | None:
        status = self._file.stat() if self._file.exists() else None
        return status and (status.st_ino, status.st_mtime_ns)

    def __call__(self) -> LoadedAtlas:
        with self._lock:
            if (stamp := self._read_stamp()) not in (None, self._stamp):
                self._loaded = self._load()
                self._stamp = stamp
            return self._loaded
