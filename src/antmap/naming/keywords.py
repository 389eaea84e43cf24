"""The terms that tell each group of pages from the others."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import compress

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Objects, Sparse, members
from antmap.common.kernel import kernel
from antmap.records.index import Index
from antmap.text.stop_words import FILLER, NAVIGATION, stop_words
from antmap.vectors.products import csr_parts
from antmap.vectors.weights import document_frequencies

# A number with its unit, a hash, a variable, or hiragana alone, which is an ending that was split off its word.
_NO_NAME = re.compile(r"\d+\w{0,2}|(?=.*\d)[0-9a-fA-Fx]{6,}|[a-z][a-z\d]|[a-z]+[A-Z]\w{3,}|[\u3040-\u309f]+")
_FEW_PAGES = 1000  # among more, a word on one page names nothing
_MAIN_LANGUAGE = 0.1  # of the pages; the stop words of a rarer language may be words of the main one


def is_nameable(index: Index, page_languages: Objects, stored_stop_words: Mapping[str, list[str]]) -> Bools:
    """Whether each term can say something in a name. No stop word of any of the pile's main languages can."""
    pages = len(page_languages)
    main = [language for language, count in Counter(page_languages).items() if count >= _MAIN_LANGUAGE * pages]
    # Pages in every language quote English.
    empty = FILLER.union(NAVIGATION, stop_words("en"), *(stored_stop_words[language] for language in main))
    is_shared = (document_frequencies(index.counts) > (pages > _FEW_PAGES)) & index.is_plain_word
    words = compress(index.spellings, is_shared.tolist())
    is_shared[is_shared] = [
        len(word) > 1 and word.lower() not in empty and not _NO_NAME.fullmatch(word) for word in words
    ]
    return is_shared


def ranked_terms(
    rows: Sparse, labels: Ints, wanted: list[int], is_allowed: Bools, count: int
) -> list[tuple[Ints, Floats]]:
    """For each wanted group, the columns of its best terms and their scores, best first.

    A good term weighs much in the group's pages, is on many of them, and is on few others.
    """
    groups = members(labels)
    tallies = _tallies(rows, groups)
    everywhere = np.zeros(rows.shape[1], np.int32)
    for used, frequencies, _ in tallies:
        everywhere[used] += frequencies
    ranked: list[tuple[Ints, Floats]] = []
    for label in wanted:
        size = len(groups[label])
        used, frequencies, sums = tallies[label]
        is_kept = frequencies >= min(2, frequencies.max(initial=1))
        if (is_kept & is_allowed[used]).any():
            is_kept &= is_allowed[used]
        terms = used[is_kept]
        inside = frequencies[is_kept] / size
        outside = (everywhere[terms] - frequencies[is_kept]) / max(len(labels) - size, 1)
        scores = sums[is_kept] / size * inside**0.25 * np.maximum(1 - outside / inside, 0.01) ** 3
        best = np.flatnonzero(scores >= np.sort(scores)[-count:][:1])
        best = best[np.lexsort((terms[best], -scores[best]))[:count]]
        ranked.append((terms[best], scores[best]))
    return ranked


@kernel("i8(i8[::1], i4[::1], f4[::1], i8[::1], i4[::1], i4[::1], i4[::1], f8[::1])")
def _tally(
    starts: Ints, columns: Ints, values: Floats, rows: Ints, places: Ints, used: Ints, frequencies: Ints, sums: Floats
) -> int:
    """Returns how many terms the rows use. `places` is by term; it comes as zeros, and is left so."""
    count = 0
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            term = columns[entry]
            if not places[term]:
                used[count] = term
                frequencies[count] = 0
                sums[count] = 0
                count += 1
                places[term] = count
            frequencies[places[term] - 1] += 1
            sums[places[term] - 1] += values[entry]
    for term in used[:count]:
        places[term] = 0
    return count


def _tallies(rows: Sparse, groups: list[Ints]) -> list[tuple[Ints, Ints, Floats]]:
    """For each group its terms, how many of its rows have each, and the sum of their weights."""
    parts = csr_parts(rows)
    places = np.zeros(rows.shape[1], np.int32)
    room = min(rows.shape[1], rows.nnz)
    used = np.empty(room, np.int32)
    frequencies = np.empty(room, np.int32)
    sums = np.empty(room)
    tallies: list[tuple[Ints, Ints, Floats]] = []
    for group in groups:
        count = _tally(*parts, group, places, used, frequencies, sums)
        tallies.append((used[:count].copy(), frequencies[:count].copy(), sums[:count].copy()))
    return tallies
