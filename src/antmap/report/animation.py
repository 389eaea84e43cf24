"""The ants at work, as a GIF. Pages have from the start the colour of the topic that they end in."""

from pathlib import Path

import numpy as np

from antmap.common.errors import AntmapError, UsageError
from antmap.records.film import Film
from antmap.report.figure import draw_tiles
from antmap.report.layout import NO_REGION
from antmap.store.state import State

_MARK = b"made by antmap"
_PIXELS = 480  # keeps the file small enough for a README
_ANT = "#000000"
_FRAME_MILLISECONDS = 90  # so that a whole run plays in about five seconds


def write_animation(film: Film, state: State, path: Path) -> None:
    colours = [topic.colour for topic in state.main_topics]
    side = max(int(cells.max()) for cells in film.pages + film.ants) + 1
    frames = []
    for number, cells in enumerate(film.pages):
        grid = np.full((side + 2, side + 2), NO_REGION)
        is_last = number == len(film.pages) - 1
        top = 1 + (side - 1 - cells[:, 1].max()) // 2 * (is_last and not film.ants)  # the map is wider than high
        grid[cells[:, 1] + top, cells[:, 0] + 1] = state.pages.topic
        for ants in film.ants[number : number + 1]:
            grid[ants[:, 1] + 1, ants[:, 0] + 1] = len(colours)
        frames.append(draw_tiles(grid, [*colours, _ANT], max(_PIXELS // side, 1)))
    durations = [700] + [_FRAME_MILLISECONDS] * (len(frames) - 2) + [2500]
    frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, comment=_MARK)


def check_animation(path: Path) -> None:
    """Only an earlier animation may be replaced."""
    if path.suffix.lower() != ".gif":
        raise UsageError(f"the animation's name must end in .gif, unlike {path}")
    if path.exists():
        with path.open("rb") as file:
            if _MARK not in file.read(1024):
                raise AntmapError(f"{path} exists, and antmap did not write it; choose another name")
