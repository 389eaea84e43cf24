"""The number of topics, and whether there are any."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy import sparse

from antmap.common.arrays import Ints, Sparse, spread_sample
from antmap.parallel import map_threads
from antmap.partition.refine import fit_and_margin, refine
from antmap.partition.vote import agreements, consensus, cut_scents
from antmap.vectors.scents import Space

# The numbers that are tried, each about a quarter more than the last, since merit changes on a log scale.
_USUAL = (2, 3, 4, 5, 7, 9, 12, 15, 19, 24, 30, 38, 48)
_MANY = (60, 76, 96, 120, 150, 190, 240, 300)
_CUTS = 10  # for each number; their 45 pairs measure its stability
# Differences of merit. Smaller ones are taken for chance.
_CLEAR_RISE = 0.04
_NEAR_TIE = 0.03
# Halves of noisy texts look far apart in their words. A large pile gets so few topics only if neighbours agree.
_HANDFUL = 3
_LARGE_PILE = 1000
_CLEAN_SPLIT = 0.75  # of the highest possible modularity; two newsgroups have 0.96, and halves of all twenty 0.64
_SHARP = 0.6  # a page's lead over the next group, as a share of its fit; eras of release notes have under 0.5
_FEWEST_TO_TEST = 40  # pages; among fewer, real structure would fail the test
_UNLIKELY = 0.1  # the pages on which chance would put a pair
_RECURRING = 3  # pages with one pair of terms
_MORE_PAIRS = 0.25  # than by chance; among a million pages, any flaw of the shuffle would be significant


def modularity(graph: Sparse, labels: Ints) -> float:
    """The share of the neighbour graph's weight that lies within topics, less the share that chance would put there."""
    origins = np.repeat(labels, np.diff(graph.indptr))
    targets = labels[graph.indices]
    shares = graph.data / len(labels)
    chance = np.bincount(origins, shares) @ np.bincount(targets, shares)
    return float(shares[origins == targets].sum() - chance)


def _measure(space: Space, topics: int) -> tuple[float, float, float]:
    """How well this many topics keep neighbours together, stand apart in their words, and are found again."""
    cuts = cut_scents(space.scents, topics, _CUTS, seed=0)
    stability = agreements(cuts)
    labels = refine(space.rows, consensus(cuts, [cuts[stability.argmax()]]), sweeps=3)
    fit, margin = fit_and_margin(space.rows, labels)
    return modularity(space.graph, labels), margin.mean() / max(fit.mean(), 1e-6), stability.mean()


def _merits(measures: dict[int, tuple[float, float, float]]) -> dict[int, float]:
    """On a log scale, with weights fitted on labelled piles (docs/quality.md).

    Modularity rules out a split that leaves out most of the structure, however stable it is.
    """
    numbers = np.array(list(measures))
    (together, apart, stability) = np.maximum(np.array(list(measures.values())).T, 1e-3)
    merits = np.log(apart) - 2.2 * (1 - together / together.max()) ** 2 - 0.65 * np.log(1.55 - stability)
    merits -= 0.04 * np.log(numbers) + 0.04 * np.log(np.maximum(numbers / 12, 1)) ** 2
    return dict(sorted(zip(measures, merits.tolist(), strict=True)))


def choose_number(space: Space, on_done: Callable[[int, int], None], least: int = 2, limit: int | None = None) -> int:
    """The run's seed plays no part, so that the same pages always get the same number."""
    most = max(len(space.scents) // 4, min(len(space.scents) // 2, 8))
    most = min(most, limit or most)
    if most < least:
        return max(most, 1)
    measures: dict[int, tuple[float, float, float]] = {}

    def judge(numbers: Iterable[int]) -> dict[int, float]:
        new = [number for number in dict.fromkeys(numbers) if least <= number <= most and number not in measures]
        measures.update(zip(new, map_threads(partial(_measure, space), new, on_done), strict=True))
        return _merits(measures)

    merits = judge(_USUAL) if least <= _USUAL[0] else judge((least, *_USUAL))
    best = max(merits, key=merits.__getitem__)
    is_blurred = measures[best][0] < _CLEAN_SPLIT * (1 - 1 / best)
    if best <= _HANDFUL and is_blurred and limit is None and len(space.scents) >= _LARGE_PILE:
        return choose_number(space, on_done, _HANDFUL + 1)
    # More than a few dozen topics are tried only for as long as each step is clearly better than the last.
    for before, last, number in zip((*_USUAL[-2:], *_MANY), (_USUAL[-1], *_MANY), _MANY, strict=False):
        if last not in merits or merits[last] < max(merits[before] + _CLEAR_RISE, *merits.values()):
            break
        merits = judge([number])
    for _ in range(3):  # a peak is narrowed down; a plateau is not worth it
        tried = list(merits)
        best = max(merits, key=merits.__getitem__)
        sides = tried[max(tried.index(best) - 1, 0)], tried[min(tried.index(best) + 1, len(tried) - 1)]
        if merits[best] - min(map(merits.__getitem__, sides)) > 2 * _NEAR_TIE:
            merits = judge((best + side) // 2 for side in sides)
    # On a plateau the winner is chance, and the weighted mean of all that nearly tie is the steadier choice.
    best = max(merits, key=merits.__getitem__)
    near = [number for number in merits if best / 4.5 < number < best * 4.5]
    weights = [math.exp((merits[number] - merits[best]) / _NEAR_TIE) for number in near]
    return round(math.exp(np.average(np.log(near), weights=weights)))


def has_sharp_parts(space: Space) -> bool:
    """Whether the pages fall into a few groups that have few words in common."""
    numbers = [number for number in _USUAL[:4] if 4 * number <= len(space.scents)]
    return any(_measure(space, number)[1] > _SHARP for number in numbers)


def has_structure(rows: Sparse) -> bool:
    """Whether pages that are alike in one half of the terms are also alike in the other, beyond chance.

    `rows` must hold terms only: parts of words would repeat in one half what the other has.
    """
    if rows.shape[0] < _FEWEST_TO_TEST:
        return bool(rows.nnz)
    # A few pages show it in most piles. Short texts need many.
    return any(_halves_agree(rows, spread_sample(rows.shape[0], probes)) for probes in (128, 2000))


def _halves_agree(rows: Sparse, probes: Ints) -> bool:
    tables = [(half @ half[probes].T).toarray() for half in (rows[:, 0::2], rows[:, 1::2])]
    for table in tables:  # long pages and common words make some pages like all others
        table[probes, np.arange(len(probes))] = 0
        table -= table.mean(axis=1, keepdims=True)
        table -= table.mean(axis=0)
        table[probes, np.arange(len(probes))] = 0
    excess = np.take_along_axis(tables[1], np.argpartition(tables[0], -5, axis=0)[-5:], axis=0).mean(axis=0)
    return bool(excess.mean() > 4 * excess.std() / np.sqrt(len(excess)))


def has_paired_terms(counts: Sparse) -> bool:
    """Whether pairs of terms recur on more pages than if the terms were dealt out anew. For very many short texts.

    Two titles of one subject seldom share a term, let alone one in each half. But among many, its pairs recur.
    """
    dealt = np.random.default_rng(0).permutation(counts.indices)
    real, by_chance = (_recurring_pairs(counts.indptr, terms, counts.shape[1]) for terms in (counts.indices, dealt))
    return bool(real - by_chance > max(4 * math.sqrt(real + by_chance), _MORE_PAIRS * by_chance))


def _recurring_pairs(starts: Ints, terms: Ints, width: int) -> int:
    """Among the pairs that chance would seldom put on any page."""
    marks = sparse.csr_array((np.ones(len(terms), np.int32), terms, starts), (len(starts) - 1, width), copy=True)
    marks.sum_duplicates()
    marks = marks.sign()
    pairs = sparse.triu(marks.T @ marks, 1)
    frequencies = np.bincount(terms, minlength=width).astype(np.float64)
    is_unlikely = frequencies[pairs.row] * frequencies[pairs.col] < _UNLIKELY * marks.shape[0]
    return int((pairs.data[is_unlikely] >= _RECURRING).sum())
