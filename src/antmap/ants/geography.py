"""Where topics lie: discs of their sizes, packed so that how far apart two are follows how unlike they are."""

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import kernel

ASPECT = 1.45  # of the land's width to its height: it suits screens, and leaves unlike topics room to be far apart

_STEPS = 240
_FEWEST_STEPS = 10
_MOST_MOVES = 30_000_000  # of one start; hundreds of topics get fewer steps
_PAIRS_IN_ALL = 40_000  # of all starts together; bounds the time, so many topics get few starts
_LOOSENESS = 1.12  # discs cannot fill a plane, and need this much more room than their areas


@kernel("void(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8)", exact=True)
def _settle(places: Floats, wanted: Floats, radii: Floats, reach: Floats, steps: int) -> None:
    """Pairs are drawn to their `wanted` distance. At first discs pass through each other; in the end they do not."""
    count = len(places)
    for step in range(steps):
        progress = step / steps
        pull = min(0.9 * (1 - progress) ** 2 + 0.1, 1) * 2 / count
        push = 0.5 * min(max(3 * progress - 0.6, 0), 1)
        for one in range(count):
            for other in range(one):
                right = places[one, 0] - places[other, 0]
                down = places[one, 1] - places[other, 1]
                distance = np.sqrt(right * right + down * down) + 1e-9
                move = pull * (wanted[one, other] - distance) + push * max(radii[one] + radii[other] - distance, 0)
                move /= 2 * distance
                places[one, 0] += move * right
                places[one, 1] += move * down
                places[other, 0] -= move * right
                places[other, 1] -= move * down
            for axis in range(2):
                limit = max(reach[axis] - radii[one], 0)
                places[one, axis] -= 2 * push * (places[one, axis] - min(max(places[one, axis], -limit), limit))


def pair_ranks(values: Floats) -> Floats:
    """A symmetric table with each pair's rank among the pairs, from 0 to 1."""
    pairs = np.triu_indices(len(values), 1)
    ranks = np.zeros(values.shape)
    ranks[pairs] = np.argsort(np.argsort(values[pairs], kind="stable")) / max(len(pairs[0]) - 1, 1)
    return ranks + ranks.T


def faithfulness(places: Floats, unlikeness: Floats) -> float:
    """Higher the better the order of the distances follows the ranks in `unlikeness`."""
    return float((pair_ranks(np.linalg.norm(places[:, None] - places, axis=2)) * unlikeness).sum())


def place_topics(unlikeness: Floats, shares: Floats, most_starts: int) -> list[Floats]:
    """Arrangements of (topics, 2) centres on a land of area 1, the most faithful first.

    `unlikeness` is from `pair_ranks`. No seed plays a part, so that the same topics always lie the same way.
    """
    count = len(shares)
    random = np.random.default_rng(0)
    reach = np.sqrt([ASPECT, 1 / ASPECT]) / 2
    radii = np.sqrt(shares / np.pi / _LOOSENESS)
    # The nth most unlike pair should be as far apart as the nth farthest pair of points on the land is.
    ends = random.uniform(-1, 1, (2, 4000, 2)) * (reach - radii.mean() / 2)
    distances = np.sort(np.linalg.norm(ends[0] - ends[1], axis=1))
    wanted = distances[((0.04 + 0.94 * unlikeness) * len(distances)).astype(int)]
    arrangements = []
    for _ in range(int(np.clip(_PAIRS_IN_ALL // count**2, 1, most_starts))):
        places = random.uniform(-1, 1, (count, 2)) * reach
        _settle(places, wanted, radii, reach, int(np.clip(_MOST_MOVES // count**2, _FEWEST_STEPS, _STEPS)))
        arrangements.append(places)
    return sorted(arrangements, key=lambda places: -faithfulness(places, unlikeness))


def divide(places: Floats, plan: Floats, sizes: Ints) -> Ints:
    """Which part each of these cells goes to. They are halved across their longer side, and the parts by `plan`."""
    owners = np.zeros(len(places), np.int64)
    waiting = [(np.arange(len(places)), np.arange(len(sizes)))]
    for cells, parts in waiting:
        if len(parts) == 1:
            owners[cells] = parts[0]
            continue
        axis = places[cells].std(axis=0).argmax()
        parts = parts[np.argsort(plan[parts, axis], kind="stable")]
        cells = cells[np.argsort(places[cells, axis], kind="stable")]
        ends = np.cumsum(sizes[parts])
        last = int(np.abs(ends[:-1] - ends[-1] / 2).argmin())
        waiting += [(cells[: ends[last]], parts[: last + 1]), (cells[ends[last] :], parts[last + 1 :])]
    return owners
