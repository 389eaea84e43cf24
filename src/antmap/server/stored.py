"""The atlas that is served."""

import os
import threading
from dataclasses import fields
from functools import cached_property

import numpy as np

from antmap.atlas import Atlas, load
from antmap.common.arrays import Ints
from antmap.records.pages import Pages, PlacedPage
from antmap.report.layout import lay_out
from antmap.report.web_map import web_map
from antmap.store.snapshot import atlas_file


class LoadedAtlas:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas

    @cached_property
    def _as_given(self) -> Ints:
        return np.argsort(self.atlas.state.pages.position)

    def rows_in(self, topic: int | None, subtopic: int | None) -> Ints:
        """In the order of the input. None stands for any."""
        pages = self.atlas.state.pages
        rows = self._as_given
        for column, wanted in (pages.topic, topic), (pages.subtopic, subtopic):
            if wanted is not None:
                rows = rows[column[rows] == wanted]
        return rows

    def records(self, rows: Ints) -> list[PlacedPage]:
        state = self.atlas.state
        return state.pages.take(rows).records(state.topics)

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
        for column in fields(Pages):  # read now, so that a damaged atlas stops the server as it starts
            getattr(loaded.atlas.state.pages, column.name)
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
