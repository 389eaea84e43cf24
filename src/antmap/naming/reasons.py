"""The words that put each page in its topic."""

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Sparse, members
from antmap.common.kernel import kernel
from antmap.vectors.products import csr_parts
from antmap.vectors.weights import column_sums

_WORDS_A_PAGE = 5  # one line of the map's panel


@kernel("void(i8[::1], i4[::1], f4[::1], i8[::1], f4[::1], f4[::1], i4[:, ::1])")
def _pick(starts: Ints, columns: Ints, values: Floats, pages: Ints, usual: Floats, sums: Floats, picks: Ints) -> None:
    """`pages` are one topic. `sums` comes and goes as zeros."""
    for page in pages:
        for entry in range(starts[page], starts[page + 1]):
            sums[columns[entry]] += values[entry]
    pulls = np.empty(picks.shape[1], np.float32)
    for page in pages:
        for place in range(len(pulls)):
            pulls[place] = 0
        for entry in range(starts[page], starts[page + 1]):
            value = values[entry]
            term = columns[entry]
            # The weight of the term in the topic's other pages, beyond its weight everywhere.
            pull = value * ((sums[term] - 0.99 * value) / len(pages) - usual[term])
            place = len(pulls)
            while place and pulls[place - 1] < pull:
                place -= 1
                if place + 1 < len(pulls):
                    pulls[place + 1] = pulls[place]
                    picks[page, place + 1] = picks[page, place]
            if place < len(pulls):
                pulls[place] = pull
                picks[page, place] = term
    for page in pages:
        for entry in range(starts[page], starts[page + 1]):
            sums[columns[entry]] = 0


def reasons(rows: Sparse, labels: Ints, chosen: Ints, spellings: list[str], is_nameable: Bools) -> list[list[str]]:
    """For each chosen row of term weights, the terms that add most to its likeness to its topic."""
    usual = column_sums(rows) / (2 * len(labels))
    usual = np.where(is_nameable, usual, np.inf).astype(np.float32)
    parts = csr_parts(rows)
    sums = np.zeros(rows.shape[1], np.float32)
    picks = np.full((len(labels), _WORDS_A_PAGE), -1, np.int32)
    groups = members(labels)
    for label in np.unique(labels[chosen]).tolist():
        _pick(*parts, groups[label], usual, sums, picks)
    spelled = np.array([*spellings, ""], object)[picks[chosen]].tolist()
    return [words if words[-1] else list(filter(None, words)) for words in spelled]
