"""All that is known of each page's words, as one sparse row: terms, parts of words, and how it is addressed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from antmap import urls
from antmap.arrays import Ints, Sparse, offsets
from antmap.index import Index
from antmap.text.stems import TermRules
from antmap.vectors.weights import blend, leading_counts, page_frequencies, tuned_rows

# Each kind's share of a row's squared length, where the terms have 1.
_WORD_PARTS, _URL_WORDS, _ANCHOR_WORDS = 0.5, 0.05, 0.05
_SHORT_PAGE_TERMS = 40
_PART_LETTERS = 4
_FIRST_IDEOGRAPH = "\u3400"
_LETTERS = re.compile(r"[^\W\d_]{2,}")


def has_short_pages(counts: Sparse, terms: int = _SHORT_PAGE_TERMS) -> bool:
    return bool(np.median(np.diff(counts.indptr)) < terms)


def bag(lists: Iterable[Iterable[str]]) -> Sparse:
    """Counts of strings, with a row for each list and the columns in the order of first use."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = [[numbers[string] for string in strings if string] for strings in lists]
    columns = np.array([column for row in rows for column in row], np.int32)
    starts = offsets(np.array([len(row) for row in rows], np.int64))
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(numbers)))
    counts.sum_duplicates()
    return counts


def word_parts(counts: Sparse, vocabulary: Sequence[str]) -> Sparse:
    """Short texts seldom share words, but "dental" and "dentist" share letters, and Chinese words characters."""

    def parts(term: str) -> Iterable[str]:
        if term >= _FIRST_IDEOGRAPH:
            return term
        return (f"<{term}"[start : start + _PART_LETTERS] for start in range(max(1, len(term) + 2 - _PART_LETTERS)))

    used = np.flatnonzero(page_frequencies(counts) > (counts.shape[0] > 50_000))  # among many, spare the unique words
    return (counts[:, used] @ bag(parts(vocabulary[term]) for term in used.tolist())).tocsr()


def _word_bag(texts: Sequence[str], rules: TermRules, language: str) -> Sparse:
    found = [_LETTERS.findall(text.lower()) for text in texts]
    distinct = list({word for words in found for word in words})
    terms = dict(zip(distinct, rules.terms(distinct, language), strict=True))
    return bag(map(terms.__getitem__, words) for words in found)


def _anchor_counts(index: Index, rules: TermRules, language: str) -> Sparse:
    """Each text counts once for a page, so that a menu which repeats it adds nothing."""
    edges, texts = index.edges, index.links.anchor_texts
    used = sorted(np.unique(edges.anchors).tolist(), key=texts.__getitem__)
    columns = np.zeros(len(texts), np.int64)
    columns[used] = np.arange(len(used))
    marks = np.ones(len(edges.targets), np.float32), (edges.targets, columns[edges.anchors])
    received = sparse.csr_array(marks, (len(index.originals), len(used))).sign()
    return (received @ _word_bag([texts[i] for i in used], rules, language)).tocsr()


def page_rows(index: Index, pages: Ints, page_urls: Sequence[str] | None, rules: TermRules, language: str) -> Sparse:
    """Unit rows for some pages. Without `page_urls`, URLs and anchors are left out.

    The paths of files never count: folders are often the user's own sorting, against which topics are checked.
    """
    counts = leading_counts(index.counts, pages)
    kinds = [(counts, 1.0)]
    if has_short_pages(index.counts):
        kinds.append((word_parts(counts, index.vocabulary), _WORD_PARTS))
    if page_urls and any(page_urls):
        paths = [unquote(urls.path(page_urls[page])) for page in pages.tolist()]
        kinds.append((_word_bag(paths, rules, language), _URL_WORDS))
    if page_urls and len(index.edges.origins):
        kinds.append((_anchor_counts(index, rules, language)[pages], _ANCHOR_WORDS))
    return blend([(tuned_rows(kind), share) for kind, share in kinds])
