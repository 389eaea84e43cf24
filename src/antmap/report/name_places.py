"""Where each topic's name goes on a still map, and how much of it has room. Lengths are pixels or points alike."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np

from antmap.records.topics import Topic
from antmap.report.layout import NO_REGION, Layout

Box: TypeAlias = tuple[float, float, float, float]

LINE_HEIGHT = 1.2
# The share of a name that lies on its own island. Its corners may reach into the sea, and the smallest letters' ends.
_LEAST_ON_LAND = 0.8
_LEAST_ON_LAND_IF_SMALL = 0.5
_PADDING = 1 / 7  # of the smallest letters


@dataclass(frozen=True)
class PlacedName:
    place: int  # in `State.topics`
    lines: list[str]
    size: int
    box: Box


@dataclass(frozen=True)
class Islands:
    """A layout as it lies in a picture."""

    layout: Layout
    scale: float  # the length of a cell
    corner: tuple[float, float]

    def hold(self, owner: int, box: Box, least_on_land: float) -> bool:
        grid = self.layout.topic_grid
        columns = np.floor((np.linspace(box[0], box[2], 24) - self.corner[0]) / self.scale).astype(int)
        rows = np.floor((np.linspace(box[1], box[3], 8) - self.corner[1]) / self.scale).astype(int)
        height, width = grid.shape
        under = grid[np.ix_(rows[(rows >= 0) & (rows < height)], columns[(columns >= 0) & (columns < width)])]
        is_own = under == owner
        return bool(is_own.sum() >= least_on_land * len(rows) * len(columns) and (is_own | (under == NO_REGION)).all())


def _wordings(name: str, sizes: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
    """Sizes and lines, from the whole name in large letters down to its first phrase."""
    phrases = name.split(", ")
    for count in range(len(phrases), 0, -1):
        for size in sizes if count == 1 else sizes[:-1]:
            for letters in 22, 14, 8:
                parts = (textwrap.wrap(part, letters, break_long_words=False) for part in phrases[:count])
                if lines := [line for part in parts for line in part]:
                    yield size, lines


def _overlap(box: Box, other: Box) -> bool:
    return box[0] < other[2] and other[0] < box[2] and box[1] < other[3] and other[1] < box[3]


def place_names(
    islands: Islands,
    topics: Sequence[Topic],
    names: Mapping[int, str],
    sizes: Sequence[int],
    measure: Callable[[list[str], int], float],
) -> list[PlacedName]:
    """The first wording for which each island has room, else the topic's number, unless that would cover a name.

    `names` has each main topic by its place in `topics`, the first to be served first. `measure` gives lines' width.
    """
    owners = {place: owner for owner, place in enumerate(sorted(names))}
    padding = _PADDING * sizes[-1]
    placed: list[PlacedName] = []
    for place, name in names.items():
        x, y = (islands.layout.anchors[place] + 0.5) * islands.scale + islands.corner
        number = [topics[place].number]
        for size, lines in chain(_wordings(name, sizes), [(sizes[-1], number)]):
            half_width = measure(lines, size) / 2 + padding
            half_height = LINE_HEIGHT * size * len(lines) / 2 + padding
            box = x - half_width, y - half_height, x + half_width, y + half_height
            least = _LEAST_ON_LAND_IF_SMALL if size == sizes[-1] else _LEAST_ON_LAND
            has_room = lines is number or islands.hold(owners[place], box, least)
            if has_room and not any(_overlap(box, other.box) for other in placed):
                placed.append(PlacedName(place, lines, size, box))
                break
    return placed


def largest_first(topics: Sequence[Topic]) -> list[int]:
    """The places of the main topics."""
    places = (place for place, topic in enumerate(topics) if topic.subtopic is None)
    return sorted(places, key=lambda place: -topics[place].pages)
