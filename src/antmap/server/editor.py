"""The atlas that is served with --edit. It takes one edit at a time, and answers with what changed."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from antmap.atlas import Atlas
from antmap.common.errors import AntmapError, AntmapWarning
from antmap.report.layout import lay_out
from antmap.report.map_patch import map_patch
from antmap.report.web_map import map_data, map_page
from antmap.server.redraw import Redrawer
from antmap.server.stored import LoadedAtlas
from antmap.store.folder import locked
from antmap.store.live import LiveTimeline
from antmap.store.snapshot import editable_file

Edit: TypeAlias = Callable[[Atlas], dict[str, Any]]
"""Changes an atlas, and gives what the map should know beside the new data."""


class StaleMapError(AntmapError):
    def __init__(self, catching_up: dict[str, Any]) -> None:
        super().__init__("the atlas was changed elsewhere, so this edit was not made")
        self.catching_up = catching_up


class _LiveAtlas(Atlas):
    def __init__(self, timeline: LiveTimeline, jobs: int | None) -> None:
        super().__init__(timeline.state, jobs)
        self._timeline = timeline


class Editor:
    def __init__(self, out: str | os.PathLike[str], jobs: int | None) -> None:
        file = editable_file(out).absolute()
        self._folder = file.parent
        self._jobs = jobs
        self._turn = threading.Lock()
        self._timeline = LiveTimeline(file)
        self._loaded = LoadedAtlas(Atlas(self._timeline.state))
        self._redrawer = Redrawer(self._folder)
        self._rehearse()
        self._timeline.release()
        self._redrawer.start()

    def _rehearse(self) -> None:
        """Edits that are thrown away load the kernels, so that the user's first is as quick as the later ones."""
        atlas = Atlas(self._timeline.state, self._jobs)
        with warnings.catch_warnings(action="ignore"), suppress(AntmapError):
            smallest = min(atlas.topics, key=lambda topic: topic.pages)
            atlas.move(smallest.typical_pages[:1], new="A rehearsal")
            atlas.split(smallest.number, 2)

    def __call__(self) -> LoadedAtlas:
        """The atlas to read from."""
        with self._turn:
            self._timeline.refresh()
            if self._loaded.atlas.state is not self._timeline.state:
                self._loaded = LoadedAtlas(Atlas(self._timeline.state))
            return self._loaded

    def map(self, token: str) -> str:
        with self._turn:
            self._timeline.refresh()
            state = self._timeline.state
            editing = {"token": token, **self._standing()}
        return map_page(map_data(state, lay_out(state), None, served=True) | {"editing": editing})

    def edit(self, version: str, edit: Edit) -> dict[str, Any]:
        """For a map that shows the atlas at `version`. The change is stored when this returns."""
        with self._turn:
            self._redrawer.stop()
            try:
                with locked(self._folder):
                    return self._edit_locked(version, edit)
            finally:
                self._timeline.release()
                self._redrawer.start()

    def _edit_locked(self, version: str, edit: Edit) -> dict[str, Any]:
        self._timeline.refresh()
        shown = self._timeline.known(version)
        if version != self._timeline.version:
            raise StaleMapError({"patch": map_patch(shown, self._timeline.state), "editing": self._standing()})
        with warnings.catch_warnings(record=True, action="always", category=AntmapWarning) as caught:
            outcome = edit(_LiveAtlas(self._timeline, self._jobs))
        return outcome | {
            "patch": map_patch(shown, self._timeline.state),
            "editing": self._standing(),
            "warnings": [str(warning.message) for warning in caught if issubclass(warning.category, AntmapWarning)],
        }

    def _standing(self) -> dict[str, Any]:
        state = self._timeline.state
        return {
            "version": self._timeline.version,
            "lastChange": state.history[-1].summary if state.history else None,
            "gaps": [gap.name for gap in state.gaps],
        }

    def released_after(self) -> Iterator[None]:
        """For requests that may read a text. While the file is open, other writers must copy it."""
        try:
            yield
        finally:
            self._timeline.release()

    def finish(self) -> None:
        """Wait until the drawn files are those of the last edit."""
        with self._turn:
            self._timeline.release()
            self._redrawer.finish()
