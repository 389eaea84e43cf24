"""Topics that keep to the user's constraints. Only the pages that are still free are sorted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from antmap.common.arrays import Bools, Ints, unit_rows
from antmap.common.errors import UsageError
from antmap.common.wording import counted
from antmap.partition.refine import best_topics
from antmap.partition.subtopics import find_subtopics
from antmap.pipeline.constraints import Constraints
from antmap.pipeline.subjects import Subjects
from antmap.records.topics import NO_SUBTOPIC
from antmap.vectors.neighbours import nearest_among
from antmap.vectors.scents import Space

_UNSORTED = -1


def sort_constrained(
    constraints: Constraints,
    pages: Ints,
    space: Space | None,
    number: int | None,
    sort: Callable[[Ints, int | None], Subjects],
) -> Subjects:
    """The topics of these pages, with the categories first. `sort` sorts some of their rows into so many topics.

    A topic that the user made stays whole. A pinned page of any other goes where most of that topic's pages go.
    """
    categories = len(constraints.categories)
    is_held = constraints.is_held[pages]
    homes = constraints.homes[pages]
    if space and constraints.made:
        homes = _with_followers(homes, is_held, constraints.made, space)
    made = np.intersect1d(constraints.made, homes).tolist()
    free = np.flatnonzero(~np.isin(homes, made) & (~is_held | (homes < categories)))
    least = len(made) + max(categories, len(free) > 0)
    if number and number < least:
        own = counted(len(made) + categories, "topic")
        raise UsageError(f"{own} are your own, so there cannot be {number:,} in all; ask for {least} or more")

    topics = np.full(len(pages), _UNSORTED)
    subtopics = np.full(len(pages), NO_SUBTOPIC)
    found = Subjects(topics, subtopics)
    if len(free):
        found = sort(free, number and number - len(made))
        topics[free] = found.topics
        subtopics[free] = found.subtopics
    is_sorted = topics != _UNSORTED
    heirs = _heirs(
        homes[is_sorted], topics[is_sorted], np.unique(homes[~is_sorted]), [] if number else constraints.named
    )
    for home in np.unique(homes[~is_sorted]).tolist():
        if home in heirs:
            rows = np.flatnonzero((homes == home) & ~is_sorted)
            hosts = np.flatnonzero(is_sorted & (topics == heirs[home]))
            guides = nearest_among(unit_rows(space.vectors[rows]), space.vectors[hosts], 1)[0][:, 0] if space else 0
            topics[rows] = heirs[home]
            subtopics[rows] = subtopics[hosts[guides]]
    for home in np.setdiff1d(homes[~is_sorted], list(heirs)).tolist():
        rows = np.flatnonzero(homes == home)
        topics[rows] = max(topics.max() + 1, categories)
        one_topic = np.zeros(len(rows), np.int64)
        subtopics[rows] = find_subtopics(space.take(rows), one_topic, seed=0) if space else NO_SUBTOPIC
    leftovers = found.leftovers if found.leftovers in topics.tolist() else None
    return replace(found, topics=topics, subtopics=subtopics, leftovers=leftovers)


def _with_followers(homes: Ints, is_held: Bools, made: list[int], space: Space) -> Ints:
    """The pages that are nearer to a topic of the user's making than to any other old topic join it."""
    numbers, labels = np.unique(homes, return_inverse=True)
    nearest = numbers[best_topics(space.rows, labels)]
    return np.where(~is_held & ~np.isin(homes, made) & np.isin(nearest, made), nearest, homes)


def _heirs(homes: Ints, topics: Ints, wanted: Ints, named: list[int]) -> dict[int, int]:
    """For the wanted homes that have sorted pages, the new topic of most of those.

    Two homes that are `named` get no heir in common, which would cost one of them its name. The smaller then has none.
    """
    tallies = {home: np.bincount(topics[homes == home]) for home in {*wanted.tolist(), *named} if home in homes}
    heirs: dict[int, int] = {}
    taken = set()
    for home in sorted(tallies, key=lambda home: (-tallies[home].max(), home)):
        heir = int(tallies[home].argmax())
        if home in named:
            if heir in taken:
                continue
            taken.add(heir)
        heirs[home] = heir
    return heirs
