"""How far two labellings of the same rows agree."""

import numpy as np

from antmap.common.arrays import Ints, crosstab


def adjusted_rand(one: Ints, other: Ints) -> float:
    """1 for the same groups under any names, and about 0 for groups drawn by chance."""
    table = crosstab(one, other).astype(np.float64)
    counts = table, table.sum(axis=1), table.sum(axis=0), table.sum()
    both, first, second, every = (np.sum(count * (count - 1) / 2) for count in counts)
    chance = first * second / max(every, 1)
    room = (first + second) / 2 - chance
    return float((both - chance) / room) if room else 1.0
