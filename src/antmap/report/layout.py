"""What the still and the interactive map share: regions, their colours, and where their names go."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Floats, Ints, members
from antmap.model.fitting import leaves_of
from antmap.report.colours import with_colours
from antmap.store.state import State

NO_REGION = -1
_SHADES = (0, 0.2, -0.1, 0.32, 0.1)  # how much lighter each subtopic is, in turn, so that those in a row differ
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))


@dataclass(frozen=True)
class Layout:
    """Topics are indices into `State.main_topics`, whose numbers may have gaps. Regions index `State.topics`."""

    cells: Ints  # (pages, 2), moved so that the map starts at 0, 0
    topics: Ints  # for each page
    regions: Ints  # for each page: its subtopic, or its topic if that has none
    grid: Ints  # (height, width): the region of the page in each cell, or NO_REGION
    topic_grid: Ints  # the same, with topics
    colours: list[str]  # for each region; a subtopic's is a shade of its topic's
    anchors: Floats  # (regions, 2): the heart of each


def lay_out(state: State) -> Layout:
    places = {topic.key: place for place, topic in enumerate(state.topics)}
    main_places = [places[topic.key] for topic in state.main_topics]
    parents = np.searchsorted(main_places, np.arange(len(places)), "right") - 1
    cells = state.pages.cells
    cells -= cells.min(axis=0)
    keys, leaves = leaves_of(state.pages)
    regions = np.array([places[topic, subtopic] for topic, subtopic in keys.tolist()])[leaves]
    topics = parents[regions]
    hues = [topic.colour for topic in with_colours(state).main_topics]  # format 1 stored none
    colours = [
        _shade(hues[parent], topic.subtopic) for topic, parent in zip(state.topics, parents.tolist(), strict=True)
    ]
    grid = to_grid(cells, regions)
    topic_grid = to_grid(cells, topics)
    hearts = _anchors(grid, cells, regions)
    hearts[main_places] = _anchors(topic_grid, cells, topics)
    return Layout(cells, topics, regions, grid, topic_grid, colours, hearts)


def _shade(colour: str, subtopic: int | None) -> str:
    lighter = _SHADES[(subtopic or 0) % len(_SHADES)]
    return "#" + bytes(round(c + lighter * (255 - c if lighter > 0 else c)) for c in bytes.fromhex(colour[1:])).hex()


def to_grid(cells: Ints, labels: Ints) -> Ints:
    grid = np.full(cells.max(axis=0)[::-1] + 1, NO_REGION, np.int32)
    grid[cells[:, 1], cells[:, 0]] = labels
    return grid


def _shifted(grid: Ints) -> list[Ints]:
    """The grid as seen from each of a cell's eight neighbours."""
    padded = np.pad(grid, 1, constant_values=NO_REGION)
    (height, width) = grid.shape
    return [padded[1 + down : 1 + down + height, 1 + right : 1 + right + width] for down, right in _STEPS]


def _anchors(grid: Ints, cells: Ints, labels: Ints) -> Floats:
    """For each label, the middle of the cells that lie deepest inside its regions."""
    depth = (grid != NO_REGION).astype(np.float32)
    alike = [(seen == grid) for seen in _shifted(grid)]
    for _ in range(min(max(grid.shape) // 8 + 3, 16)):  # warmth that leaks out at the borders
        depth = (depth + sum(seen * same for seen, same in zip(_shifted(depth), alike, strict=True))) / 9
    found = np.zeros((labels.max() + 1, 2))
    for label, pages in enumerate(members(labels)):
        if len(pages):
            depths = depth[cells[pages, 1], cells[pages, 0]]
            own = cells[pages]
            is_near = np.abs(own - own[depths.argmax()]).max(axis=1) <= np.sqrt(len(pages))
            found[label] = own[is_near & (depths >= 0.7 * depths.max())].mean(axis=0)
    return found
