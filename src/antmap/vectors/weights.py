"""Term counts to weighted rows."""

import numpy as np

from antmap.arrays import Floats, Sparse


def page_frequencies(counts: Sparse) -> Floats:
    """For each term, the number of pages that hold it."""
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.float64)


def term_weights(counts: Sparse) -> Floats:
    """How much each term says about a subject; 0 for terms on one page only, or on most pages."""
    pages = counts.shape[0]
    holders = page_frequencies(counts)
    # In a handful of pages, a word on more than half of them may still be all that one subject shares.
    most = max(pages / 2, min(pages - 1, 0.4 * pages + 4))
    useful = (holders >= 2) & (holders <= most)
    totals = np.bincount(counts.indices, counts.data, counts.shape[1])
    rarity = np.log((1 + pages) / (1 + holders)) + 1
    # Words that carry a subject recur within a page; words that do not are spread thin.
    burstiness = (totals / np.maximum(holders, 1)) ** 0.25
    weights: Floats = np.where(useful, rarity * burstiness, 0)
    return weights


def weighted_rows(counts: Sparse, weights: Floats) -> Sparse:
    """(1 + ln count) x weight, in rows of unit length, with a column for each term whose weight is not 0."""
    used = np.flatnonzero(weights)
    rows = counts[:, used].astype(np.float32)
    rows.data = (1 + np.log(rows.data)) * weights[used].astype(np.float32)[rows.indices]
    return unit_length(rows)


def unit_length(rows: Sparse) -> Sparse:
    """Sparse rows scaled to unit length. Empty rows stay empty."""
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    scaled = rows.copy()
    scaled.data /= np.repeat(lengths, np.diff(rows.indptr))
    return scaled


def naming_rows(counts: Sparse) -> Sparse:
    """Rows with a column for every term, since the name of a tiny topic may be a word on one page."""
    holders = page_frequencies(counts)
    rows = counts.astype(np.float32)
    rarity = np.log((1 + counts.shape[0]) / (1 + holders)) + 1
    rows.data = (1 + np.log(rows.data)) * rarity.astype(np.float32)[rows.indices]
    return unit_length(rows)


def boolean(counts: Sparse) -> Sparse:
    """1 where a page holds a term (the paper's section 2.1.1)."""
    return (counts > 0).astype(np.float64)


def term_frequency(counts: Sparse) -> Sparse:
    """Equation 1: each count as a share of its page's words."""
    rows = counts.astype(np.float64)
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows


def inverse_document_frequency(counts: Sparse) -> Floats:
    """Equation 3: log((1 + pages) / pages that hold the term)."""
    rarity: Floats = np.log((1 + counts.shape[0]) / np.maximum(page_frequencies(counts), 1))
    return rarity


def tf_idf(counts: Sparse) -> Sparse:
    """Equation 2."""
    rows = term_frequency(counts)
    rows.data *= inverse_document_frequency(counts)[rows.indices]
    return rows
