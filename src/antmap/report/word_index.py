"""The offline map's search index: which pages have each term.

It holds no positions and no counts, so that the text cannot be rebuilt from a mailed map.
"""

import base64
from typing import Any

import numpy as np

from antmap.common.arrays import Ints
from antmap.store.state import State

MOST_ENTRIES = 4_000_000  # pairs of a page and a term; about 10 MB of the file
_BITS_A_BYTE = 7  # the eighth says that another byte follows
_HAS_MORE = 1 << _BITS_A_BYTE


def _varints(numbers: Ints) -> bytes:
    """Unsigned LEB128: the lowest seven bits come first."""
    width = max(-(-int(numbers.max(initial=0)).bit_length() // _BITS_A_BYTE), 1)
    digits = np.empty((len(numbers), width), np.uint8)
    is_written = np.ones(digits.shape, bool)
    for place in range(width):
        rest = numbers >> (_BITS_A_BYTE * place)
        digits[:, place] = rest.astype(np.uint8) | (rest >= _HAS_MORE).view(np.uint8) << _BITS_A_BYTE
        if place:
            is_written[:, place] = rest > 0
    return digits[is_written].tobytes()


def _other_spellings(state: State) -> dict[str, str]:
    """The term of each usual spelling on pages that are not in English. The map itself can stem only English."""
    index = state.index
    terms = np.unique(index.counts[np.flatnonzero(state.pages.language != "en")].indices).tolist()
    pairs = ((index.spellings[term].lower(), index.vocabulary[term]) for term in terms)
    return {spelling: term for spelling, term in pairs if spelling != term}


def word_index(state: State) -> dict[str, Any] | None:
    """None for an atlas that is too large.

    `pages` has a run for each term: the steps from one of its pages to the next, starting from -1, and then a 0.
    """
    if state.index.view("counts").nnz > MOST_ENTRIES:
        return None
    by_term = state.index.counts.tocsc()
    used = np.flatnonzero(np.diff(by_term.indptr))  # the terms of removed pages stay in the vocabulary
    starts = by_term.indptr[used]
    steps = np.diff(by_term.indices, prepend=np.int32(0))
    steps[starts] = by_term.indices[starts] + 1
    runs = np.insert(steps, by_term.indptr[used + 1], 0)
    return {
        "terms": "\n".join(map(state.index.vocabulary.__getitem__, used.tolist())),
        "pages": base64.b64encode(_varints(runs)).decode(),
        "spellings": list(_other_spellings(state).items()),
        "stopWords": sorted(state.rules.stop_words.items()),
        "isStemmed": state.settings.paper is None,
    }
