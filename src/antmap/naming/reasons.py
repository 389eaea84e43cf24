"""The words that put each page in its topic."""

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, distinct, in_batches, members, row_blocks
from antmap.common.kernel import kernel
from antmap.parallel import map_threads
from antmap.vectors.products import csr_parts
from antmap.vectors.term_rows import TermRows

_WORDS_A_PAGE = 5  # one line of the map's panel
_PAGES_AT_ONCE = 5000  # of a topic; they tell its words as well as all would


@kernel("void(i8[::1], i4[::1], f4[::1], f4[::1], f4[::1], i4[:, ::1])")
def _pick(starts: Ints, columns: Ints, values: Floats, usual: Floats, sums: Floats, picks: Ints) -> None:
    """The rows are of one topic. `sums` comes as zeros."""
    for entry in range(len(columns)):
        sums[columns[entry]] += values[entry]
    pulls = np.empty(picks.shape[1], np.float32)
    for page in range(len(picks)):
        for place in range(len(pulls)):
            pulls[place] = 0
        for entry in range(starts[page], starts[page + 1]):
            value = values[entry]
            term = columns[entry]
            # The weight of the term in the topic's other pages, beyond its weight everywhere.
            pull = value * ((sums[term] - 0.99 * value) / len(picks) - usual[term])
            place = len(pulls)
            while place and pulls[place - 1] < pull:
                place -= 1
                if place + 1 < len(pulls):
                    pulls[place + 1] = pulls[place]
                    picks[page, place + 1] = picks[page, place]
            if place < len(pulls):
                pulls[place] = pull
                picks[page, place] = term


def reasons(rows: TermRows, labels: Ints, chosen: Ints, spellings: list[str], is_nameable: Bools) -> list[list[str]]:
    """For each chosen row, the terms that add most to its likeness to its topic."""
    usual = np.where(is_nameable, rows.mean() / 2, np.inf).astype(np.float32)
    picks = np.full((len(labels), _WORDS_A_PAGE), -1, np.int32)

    def pick(some: Ints) -> None:
        own = picks[some]
        _pick(*csr_parts(rows[some]), usual, np.zeros(len(usual), np.float32), own)
        picks[some] = own

    is_chosen = np.zeros(len(labels), bool)
    is_chosen[chosen] = True
    batches = (some for group in members(labels) for some in in_batches(group, _PAGES_AT_ONCE))
    map_threads(pick, (some for some in batches if is_chosen[some].any()))
    terms = distinct(picks[chosen].ravel())
    spelled = np.empty(len(spellings) + 1, object)  # the last is for -1
    spelled[terms] = [spellings[term] if term >= 0 else "" for term in terms.tolist()]
    found = (words for some in row_blocks(len(chosen)) for words in spelled[picks[chosen[some]]].tolist())
    return [words if words[-1] else list(filter(None, words)) for words in found]
