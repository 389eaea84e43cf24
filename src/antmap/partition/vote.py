"""The vote among colonies."""

from itertools import combinations

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints
from antmap.parallel import map_threads
from antmap.partition.agreement import adjusted_rand
from antmap.partition.kmeans import continue_kmeans, kmeans
from antmap.partition.refine import cohesion, refine
from antmap.vectors.scents import Space

PLAIN_CUTS = 28  # they are cheap beside colonies, and steady the vote (docs/quality.md)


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
    return max(map_threads(lambda start: refine(ballots, start), starts), key=lambda labels: cohesion(ballots, labels))


def vote(space: Space, layouts: list[Ints], topics: int, seed: int) -> Ints:
    """The colonies' cuts and some plain ones are each refined on the words, and the better half of them vote."""
    cuts = cut_grids(space.scents, layouts, topics, seed) + cut_scents(space.scents, topics, PLAIN_CUTS, seed)
    refined = map_threads(lambda cut: refine(space.rows, cut, sweeps=6), cuts)
    best = sorted(refined, key=lambda cut: -cohesion(space.rows, cut))[: (len(refined) + 1) // 2]
    return refine(space.rows, consensus(best, best[::2]))
