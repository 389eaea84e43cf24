"""The vote among colonies."""

import math
from functools import partial
from itertools import combinations
from operator import itemgetter

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints
from antmap.parallel import map_threads
from antmap.partition.agreement import adjusted_rand
from antmap.partition.kmeans import continue_kmeans, kmeans
from antmap.partition.refine import refine, refine_with_cohesion
from antmap.vectors.scents import Space

PLAIN_CUTS = 28  # they are cheap beside colonies, and steady the vote (docs/quality.md)
_FULL_VOTE = 5000 * 100  # pages times topics


def cut_scents(scents: Floats, topics: int, count: int, seed: int) -> list[Ints]:
    """Plain k-means on the scents, from `count` different starts."""
    return map_threads(
        lambda n: kmeans(scents, topics, np.random.default_rng([seed, topics, n]), steps=12), range(count)
    )


def cut_grids(scents: Floats, layouts: list[Ints], topics: int, seed: int) -> list[Ints]:
    """Each colony's grid, cut by k-means on its cells as in the paper, with the borders then redrawn by scent."""

    def cut(colony: int) -> Ints:
        heaps = kmeans(layouts[colony], topics, np.random.default_rng([seed, topics, colony]), steps=10)
        return continue_kmeans(scents, heaps, steps=8)

    return map_threads(cut, range(len(layouts)))


def agreements(cuts: list[Ints]) -> Floats:
    """For each cut, its mean adjusted Rand index with the others."""
    table = np.zeros((len(cuts), len(cuts)))
    for one, other in combinations(range(len(cuts)), 2):
        table[one, other] = table[other, one] = adjusted_rand(cuts[one], cuts[other])
    means: Floats = table.sum(axis=1) / max(len(cuts) - 1, 1)
    return means


def consensus(cuts: list[Ints], starts: list[Ints]) -> Ints:
    """The topics that most cuts share: pages are clustered by their ballots, which say where each cut put them."""
    topics = int(cuts[0].max()) + 1
    columns = (np.column_stack(cuts) + topics * np.arange(len(cuts))).astype(np.int32).ravel()
    entries = np.full(len(columns), len(cuts) ** -0.5, np.float32), columns, np.arange(0, len(columns) + 1, len(cuts))
    ballots = sparse.csr_array(entries)
    return max(map_threads(partial(refine_with_cohesion, ballots), starts), key=itemgetter(1))[0]


def share_of_voters(pages: int, topics: int) -> float:
    """How much of the full vote can be afforded. A cut takes time by the pages times the topics."""
    return min(_FULL_VOTE / (pages * topics), 1)


def vote(space: Space, layouts: list[Ints], topics: int, seed: int) -> Ints:
    """The colonies' cuts and some plain ones are each refined on the words, and the better half of them vote."""
    plain_cuts = math.ceil(PLAIN_CUTS * share_of_voters(len(space.scents), topics))
    cuts = cut_grids(space.scents, layouts, topics, seed) + cut_scents(space.scents, topics, plain_cuts, seed)
    refined = map_threads(partial(refine_with_cohesion, space.rows, sweeps=6), cuts)
    best = [cut for cut, _ in sorted(refined, key=lambda pair: -pair[1])[: (len(refined) + 1) // 2]]
    return refine(space.rows, consensus(best, best[::2])) if len(best) > 1 else best[0]
