"""The terms that tell each group of pages from the others."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import compress

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Objects, Sparse, members
from antmap.records.index import Index
from antmap.text.stop_words import FILLER, NAVIGATION, stop_words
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
    everywhere = np.bincount(rows.indices)
    ranked: list[tuple[Ints, Floats]] = []
    for pages in map(members(labels).__getitem__, wanted):
        own = rows[pages]
        used, columns, frequencies = np.unique(own.indices, return_inverse=True, return_counts=True)
        is_shared = frequencies >= min(2, frequencies.max(initial=1))
        terms = used[is_shared]
        inside = frequencies[is_shared] / len(pages)
        outside = (everywhere[terms] - frequencies[is_shared]) / max(len(labels) - len(pages), 1)
        weight = np.bincount(columns, own.data)[is_shared] / len(pages)
        scores = weight * inside**0.25 * np.maximum(1 - outside / inside, 0.01) ** 3
        if is_allowed[terms].any():
            scores = scores[is_allowed[terms]]
            terms = terms[is_allowed[terms]]
        best = np.argsort(-scores, kind="stable")[:count]
        ranked.append((terms[best], scores[best]))
    return ranked
