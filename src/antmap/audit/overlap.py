"""Which pages use much the same words, and which words those are."""

from collections.abc import Sequence
from itertools import pairwise, permutations

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.parallel import map_blocks, map_threads
from antmap.store.state import State
from antmap.vectors.products import pair_products
from antmap.vectors.weights import document_frequencies

_TERMS_A_PAGE = 30  # its weightiest; pages that share most of their words share several of these
_PAGES_A_TERM = 200  # those in which it weighs most; this keeps the work linear
_CANDIDATES = 8  # for each page
_AT_ONCE = 2000  # rows; bounds the memory
_TERMS_COMPARED = 10
_PHRASES = 5  # as many as a cell shows
_CHARACTERS_READ = 20_000  # of each text, so that long ones take no longer


def _strongest(rows: Sparse, most: int) -> Sparse:
    """Each row with only its greatest entries."""
    is_kept = np.ones(rows.nnz, bool)
    for row in np.flatnonzero(np.diff(rows.indptr) > most).tolist():
        start, end = rows.indptr[row : row + 2]
        is_kept[start + np.argpartition(rows.data[start:end], -most)[:-most]] = False
    kept = sparse.csr_array((rows.data * is_kept, rows.indices.copy(), rows.indptr.copy()), rows.shape)
    kept.eliminate_zeros()
    return kept


def likely_pairs(rows: Sparse) -> tuple[Ints, Floats]:
    """(pairs, 2): each unit row with the few that share most of its weightiest terms. Also their cosines."""
    count = rows.shape[0]
    is_shared = document_frequencies(rows) > 1
    leading = map_blocks(lambda some: _strongest(rows[some][:, is_shared], _TERMS_A_PAGE), count, _AT_ONCE)
    by_term = _strongest(sparse.vstack(leading).T.tocsr(), _PAGES_A_TERM)
    near = sparse.vstack(map_threads(lambda block: _strongest(block @ by_term, _CANDIDATES + 1), leading))
    one, other = sparse.triu(near + near.T, 1).nonzero()
    rows.sort_indices()  # scipy then multiplies several times as fast
    return np.column_stack([one, other]), pair_products(rows, one, other)


def containments(rows: Sparse, pairs: Ints) -> Floats:
    """For pairs of unit rows, the share of one's weight that lies in terms which the other has; the greater of two."""
    shares = []
    for some in np.array_split(pairs, len(pairs) // _AT_ONCE + 1):
        one, other = rows[some[:, 0]], rows[some[:, 1]]
        ways = (one, other), (other, one)
        shares.append(np.maximum(*(part.power(2).multiply(whole.sign()).sum(axis=1) for part, whole in ways)))
    return np.concatenate(shares)


def shared_phrases(state: State, rows: Sparse, pair: tuple[int, int], pages: Sequence[int]) -> list[str]:
    """The words that add most to the cosine of two rows. Two of them are one phrase if both pages have that."""
    one, other = (slice(*rows.indptr[row : row + 2]) for row in pair)
    terms, here, there = np.intersect1d(rows.indices[one], rows.indices[other], True, return_indices=True)
    weights = rows.data[one][here] * rows.data[other][there] * np.where(state.index.is_plain_word[terms], 1, 0.5)
    words = [state.index.spellings[term] for term in terms[np.argsort(-weights, kind="stable")[:_TERMS_COMPARED]]]
    in_both = _neighbouring_words(state, pages[0]) & _neighbouring_words(state, pages[1])
    phrases = dict(zip(words, words, strict=True))
    for first, second in permutations(words, 2):
        is_free = phrases[first] == first and phrases[second] == second
        if is_free and (first.lower(), second.lower()) in in_both:
            phrases[first] = phrases[second] = f"{first} {second}"
    return list(dict.fromkeys(phrases.values()))[:_PHRASES]


def _neighbouring_words(state: State, page: int) -> set[tuple[str, str]]:
    pages = state.pages
    text = state.texts.read(int(pages.key[page]))[:_CHARACTERS_READ] if pages.has_text[page] else pages.excerpt[page]
    return set(pairwise(f"{pages.title[page]} . {text}".lower().split()))
