"""The terms that tell each group of pages from the others."""

from collections import Counter

import numpy as np
from scipy import sparse

from antmap.arrays import Bools, Floats, Ints, Sparse, members
from antmap.result import Result
from antmap.text.stop_words import FILLER, stop_words
from antmap.vectors.weights import page_frequencies

_FEW_PAGES = 1000  # among more, a word on one page names nothing


def is_nameable(result: Result) -> Bools:
    """Whether each term can say something in a name. No stop word of any of the pile's main languages can."""
    index, languages = result.contents, Counter(page.language for page in result.pages)
    main = (index.stop_words[language] for language, pages in languages.items() if pages >= len(result.pages) / 10)
    empty = FILLER.union(stop_words("en"), *main)  # pages in every language quote English
    is_shared = page_frequencies(index.counts) > (len(result.pages) > _FEW_PAGES)
    words = [index.spellings[term] for term in np.flatnonzero(is_shared).tolist()]
    is_shared[is_shared] = [len(word) > 1 and word.lower() not in empty and not word[:-1].isdigit() for word in words]
    return is_shared


def ranked_terms(rows: Sparse, labels: Ints, is_allowed: Bools, count: int) -> list[tuple[Ints, Floats]]:
    """For each group, the columns of its best terms and their scores, best first.

    A good term weighs much in the group's pages, is on many of them, and is on few others.
    """
    used, columns = np.unique(rows.indices, return_inverse=True)
    rows, is_allowed = sparse.csr_array((rows.data, columns, rows.indptr), (len(labels), len(used))), is_allowed[used]
    everywhere = np.bincount(columns)
    ranked: list[tuple[Ints, Floats]] = []
    for pages in members(labels):
        own = rows[pages]
        holders = np.bincount(own.indices)
        terms = np.flatnonzero(holders >= min(2, holders.max(initial=1)))
        inside = holders[terms] / len(pages)
        outside = (everywhere[terms] - holders[terms]) / max(len(labels) - len(pages), 1)
        weight = np.bincount(own.indices, own.data)[terms] / len(pages)
        scores = weight * inside**0.25 * np.maximum(1 - outside / inside, 0.01) ** 3
        if is_allowed[terms].any():
            terms, scores = terms[is_allowed[terms]], scores[is_allowed[terms]]
        best = np.argsort(-scores, kind="stable")[:count]
        ranked.append((used[terms[best]], scores[best]))
    return ranked
