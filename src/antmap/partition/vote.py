"""The vote among colonies, and the number of topics."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from antmap.arrays import Ints
from antmap.parallel import map_threads
from antmap.partition.agreement import adjusted_rand
from antmap.partition.kmeans import continue_kmeans, kmeans
from antmap.partition.refine import margins, refine
from antmap.vectors.scents import Space


@dataclass(frozen=True)
class Vote:
    labels: Ints
    stability: float  # how far the colonies agreed before the vote


def vote(space: Space, layouts: list[Ints], topics: int, seed: int) -> Vote:
    """Cut each colony's grid into topics, and find the topics that most cuts share."""

    def cut(colony: int) -> tuple[Ints, Ints]:
        heaps = kmeans(layouts[colony], topics, np.random.default_rng([seed, topics, colony]))
        labels = continue_kmeans(space.scents, heaps, steps=10)
        return labels, refine(space.rows, labels)

    cuts, refined = zip(*map_threads(cut, range(len(layouts))), strict=True)
    ballots = np.hstack([np.eye(topics, dtype=np.float32)[labels] for labels in cuts + refined])
    consensus = kmeans(ballots, topics, np.random.default_rng([seed, topics, len(layouts)]), starts=3)
    stability = np.mean([adjusted_rand(one, other) for one, other in combinations(cuts, 2)])
    return Vote(refine(space.rows, consensus), float(stability))


def vote_on_number(space: Space, layouts: list[Ints], seed: int, on_done: Callable[[int, int], None]) -> Vote:
    """The vote whose topics are the most stable and the best separated, with a small cost for each topic."""
    pages = len(space.scents)
    fewest, most = (3, min(60, pages // 4)) if pages > 40 else (2, pages // 2)
    if most < fewest:
        return Vote(np.zeros(pages, np.int64), 1.0)

    def merit(topics: int) -> tuple[float, Vote]:
        outcome = vote(space, layouts, topics, seed)
        return outcome.stability * float(margins(space.rows, outcome.labels).mean()) / topics**0.2, outcome

    numbers = np.unique(np.geomspace(fewest, most, 20).round().astype(int)).tolist()
    return max(map_threads(merit, numbers, on_done), key=lambda pair: pair[0])[1]
