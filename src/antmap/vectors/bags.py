"""What can be counted of a page: its terms, parts of its words, and the words by which it is addressed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from antmap.common import urls
from antmap.common.arrays import Ints, Sparse, offsets
from antmap.records.index import Index
from antmap.text.stems import FIRST_IDEOGRAPH, TermRules

_SHORT_PAGE_TERMS = 40  # a title and a sentence or two
_PART_LETTERS = 4  # the length that retrieves best in European languages (McNamee and Mayfield, 2004)
_LETTERS = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Bag:
    counts: Sparse  # (pages, names)
    names: Sequence[str]


def has_short_pages(counts: Sparse, pages: Ints | slice = slice(None)) -> bool:
    return bool(np.median(np.diff(counts.indptr)[pages]) < _SHORT_PAGE_TERMS)


def _bag_of(lists: Iterable[Iterable[str]]) -> Bag:
    """A row for each list, with the columns in the order of first use."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = [[numbers[string] for string in strings if string] for strings in lists]
    columns = np.array([column for row in rows for column in row], np.int32)
    starts = offsets(np.array([len(row) for row in rows], np.int64))
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(numbers)))
    counts.sum_duplicates()
    return Bag(counts, list(numbers))


def parts_of(term: str) -> Iterable[str]:
    """Runs of letters, with a mark for the word's start; in Chinese and Japanese, single characters."""
    if term >= FIRST_IDEOGRAPH:
        return term
    marked = f"<{term}"
    return (marked[start : start + _PART_LETTERS] for start in range(max(1, len(marked) + 1 - _PART_LETTERS)))


def word_parts(terms: Bag, used: Ints) -> Bag:
    """The parts of the `used` terms. Short texts seldom share words, but "dental" and "dentist" share letters."""
    parts = _bag_of(parts_of(terms.names[term]) for term in used.tolist())
    return Bag((terms.counts[:, used] @ parts.counts).tocsr(), parts.names)


def word_bag(texts: Sequence[str], rules: TermRules, language: str) -> Bag:
    found = [_LETTERS.findall(text.lower()) for text in texts]
    distinct = list({word for words in found for word in words})
    terms = dict(zip(distinct, rules.terms(distinct, language), strict=True))
    return _bag_of(map(terms.__getitem__, words) for words in found)


def url_words(page_urls: Iterable[str], rules: TermRules, language: str) -> Bag:
    """The paths of files never count: folders are often the user's own sorting, against which topics are checked."""
    return word_bag([unquote(urls.path(url)) for url in page_urls], rules, language)


def anchor_counts(index: Index, rules: TermRules, language: str) -> Sparse:
    """The words of the links to each page. Each text counts once, so that a menu which repeats it adds nothing."""
    edges = index.edges
    texts = index.links.anchor_texts
    used = sorted(np.unique(edges.anchors).tolist(), key=texts.__getitem__)
    columns = np.zeros(len(texts), np.int64)
    columns[used] = np.arange(len(used))
    marks = np.ones(len(edges.targets), np.float32), (edges.targets, columns[edges.anchors])
    received = sparse.csr_array(marks, (len(index.originals), len(used))).sign()
    return (received @ word_bag([texts[number] for number in used], rules, language).counts).tocsr()
