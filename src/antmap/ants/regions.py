"""The map: one more colony, whose pages also smell of their topic and subtopic, so that those become regions."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from antmap.ants.colony import Schedule, grid_side, run_colony
from antmap.ants.placing import put_down
from antmap.ants.tidy import tidy
from antmap.common.arrays import Floats, Ints, members, offsets, spread_sample, unit_rows
from antmap.vectors.neighbours import nearest_among

# Shares of a scent's squared length: (its own, its topic's, its subtopic's).
_GATHERING = 0.25, 0.65, 0.1
_SETTLING = 0.55, 0.35, 0.1
_TOPIC_DIMENSIONS = 31  # each adds to the depth of the field, and so to the time
_SUBTOPIC_DIMENSIONS = 12  # as many as a topic can have parts
_MOST_PAGES_AT_FIRST = 5000  # gathering takes time by the area of the grid, so a sample does it
_MOST_PAGES_SETTLED = 50_000  # the field of more would take gigabytes, to order cells too small to see
_TIDYING_VISITS = 500_000  # to pages in all; bounds the time, so large piles get fewer rounds
# First each topic is gathered from all over the grid. Then ants that see less far order it within.
_GATHER = Schedule(epochs=20, first_sight=1 / 4, first_alpha=0.8, last_alpha=0.5)
_SETTLE = Schedule(epochs=36, first_sight=1 / 16, first_alpha=0.6, last_alpha=0.3)
_COMPANY = 13  # of the 25 cells around a page, so many hold its topic if it is not a stray


def _marks(labels: Ints, dimensions: int, random: np.random.Generator) -> Floats:
    """A unit vector for each label: at right angles if there is room, else nearly so."""
    count = int(labels.max()) + 1
    return (
        np.eye(count, dtype=np.float32) if count <= dimensions else unit_rows(random.normal(size=(count, dimensions)))
    )


def _companions(labels: Ints, random: np.random.Generator) -> Ints:
    """For each row, three others with its label. Through them a stray page finds its way to its region."""
    sizes = np.bincount(labels)
    within = (random.random((len(labels), 3)) * sizes[labels, None]).astype(int)
    picks = offsets(sizes)[labels, None] + within
    companions: Ints = np.argsort(labels, kind="stable")[picks]
    return companions


def lay_out_regions(
    scents: Floats,
    neighbours: Ints,
    topics: Ints,
    subtopics: Ints,
    random: np.random.Generator,
    watch: Callable[[Ints], None] | None = None,
) -> Ints:
    """The (x, y) of each page. A large pile is laid out as a sample of it lies, and only then settled as a whole."""
    _, parts = np.unique(topics * (subtopics.max() + 2) + subtopics + 1, return_inverse=True)
    levels = topics, np.maximum(subtopics, 0)
    marks = _marks(levels[0], _TOPIC_DIMENSIONS, random), _marks(levels[1], _SUBTOPIC_DIMENSIONS, random)

    def marked(shares: tuple[float, ...], pages: Ints | slice) -> Floats:
        smells = scents[pages], *(mark[level[pages]] for mark, level in zip(marks, levels, strict=True))
        return np.hstack([np.float32(share**0.5) * smell for share, smell in zip(shares, smells, strict=True)])

    def friends(pages: Ints, near: Ints | None) -> Ints:
        companions = _companions(topics[pages], random), _companions(parts[pages], random)
        return np.hstack(companions if near is None else (near, *companions)).astype(np.int32)

    everyone = np.arange(len(scents))
    sample = np.union1d(spread_sample(len(scents), _MOST_PAGES_AT_FIRST), np.unique(parts, return_index=True)[1])
    is_all = len(sample) == len(scents)
    first_friends = friends(sample, neighbours if is_all else None)
    first_watch = watch if is_all else None
    margin = grid_side(len(sample)) // 16 + 1  # regions that formed against the walls get room to become round

    def watch_with_margin(cells: Ints) -> None:
        if first_watch:
            first_watch(cells + margin)

    cells = run_colony(marked(_GATHERING, sample), first_friends, random, _GATHER, None, watch_with_margin) + margin
    settling = marked(_SETTLING, sample)
    if is_all:
        cells = run_colony(settling, first_friends, random, _SETTLE, cells, watch, margin)
    else:
        cells = run_colony(
            settling, first_friends, random, replace(_SETTLE, epochs=12, last_alpha=0.6), cells, None, margin
        )
        cells = _enlarge(cells, sample, scents, parts, random)
        if len(scents) > _MOST_PAGES_SETTLED:
            return _fetch_strays(cells, topics)
        settling = marked(_SETTLING, slice(None))
        first_friends = friends(everyone, neighbours)
        near = Schedule(epochs=8, first_sight=3 / grid_side(len(scents)), first_alpha=0.6, last_alpha=0.5)
        cells = run_colony(settling, first_friends, random, near, cells, watch)
    cells = _fetch_strays(cells, topics)
    closing_up = Schedule(epochs=4, first_sight=2 / grid_side(len(scents)), first_alpha=0.8, last_alpha=0.8)
    cells = run_colony(settling, first_friends, random, closing_up, cells, watch)
    return tidy(cells, neighbours, parts, random, _TIDYING_VISITS)


def _fetch_strays(cells: Ints, topics: Ints) -> Ints:
    """Pages that lie scattered, as those of a loose topic do, are carried to the nearest shore of their own."""
    grid = np.full(cells.max(axis=0) + 5, -1)
    x, y = cells.T + 2
    grid[x, y] = topics
    company = np.sum([grid[x + right, y + down] == topics for right in range(-2, 3) for down in range(-2, 3)], axis=0)
    goals = cells.copy()
    is_stray = np.zeros(len(cells), bool)
    for pages in members(topics):
        is_inland = company[pages] >= min(_COMPANY, np.median(company[pages]))
        hosts = pages[is_inland]
        strays = pages[~is_inland]
        if len(strays):
            hosts = hosts[spread_sample(len(hosts), 2000)]
            # The greatest product of these is the least distance.
            shore = cells[hosts] - cells[hosts[0]]
            lifted = np.column_stack([shore, -(shore**2).sum(axis=1) / 2]).astype(np.float32)
            asking = np.column_stack([cells[strays] - cells[hosts[0]], np.ones(len(strays))]).astype(np.float32)
            goals[strays] = cells[hosts[nearest_among(asking, lifted, 1)[0][:, 0]]]
            is_stray[strays] = np.abs(goals[strays] - cells[strays]).max(axis=1) > 1
    tidied = cells.copy()
    tidied[is_stray] = put_down(goals[is_stray], cells[~is_stray], int(cells.max()) + 3)
    return tidied


def _enlarge(cells: Ints, sample: Ints, scents: Floats, parts: Ints, random: np.random.Generator) -> Ints:
    """Every page starts where a sampled page of its subtopic lies that is like it, each of which takes its share."""
    scale = grid_side(len(scents)) / grid_side(len(sample))
    side = max(math.ceil((cells.max() + 1) * scale), grid_side(len(scents)))
    guides = np.empty(len(scents), np.int64)
    for pages, sampled in zip(members(parts), members(parts[sample]), strict=True):
        liked = nearest_among(scents[pages], scents[sample[sampled]], 1)[0][:, 0]
        # Pages and guides are paired off along one path over the region, so that no guide draws a crowd.
        path = np.lexsort((cells[sampled, 0] * (cells[sampled, 1] // 3 % 2 * 2 - 1), cells[sampled, 1] // 3))
        ranked = pages[np.argsort(np.argsort(path)[liked], kind="stable")]
        guides[ranked] = sampled[path[np.arange(len(pages)) * len(path) // len(pages)]]
    goals = (cells[guides] + random.random((len(scents), 2))) * scale
    return put_down(np.minimum(goals.astype(np.int64), side - 1), np.zeros((0, 2), np.int64), side)
