"""Term counts to weighted rows."""

import numpy as np
from scipy import sparse

from antmap.arrays import Bools, Floats, Ints, Sparse, offsets, spans

_ENTRIES_AT_ONCE = 1 << 24
_MOST_ENTRIES, _LEAST_TERMS = 60_000_000, 50
_COMMON = 0.25  # the share of pages past which a term is not worth its room


def _with_values(counts: Sparse, values: Floats) -> Sparse:
    """With columns of its own, since scipy may sort them in place."""
    return sparse.csr_array((values, counts.indices.copy(), counts.indptr), counts.shape)


def column_sums(rows: Sparse, *, of_values: bool = True) -> Floats:
    """In pieces, since bincount would first copy the whole matrix at twice its width."""
    sums = np.zeros(rows.shape[1])
    for start in range(0, rows.nnz, _ENTRIES_AT_ONCE):
        some = slice(start, start + _ENTRIES_AT_ONCE)
        sums += np.bincount(rows.indices[some], rows.data[some] if of_values else None, rows.shape[1])
    return sums


def page_frequencies(counts: Sparse) -> Floats:
    """For each term, the number of pages that hold it."""
    return column_sums(counts, of_values=False)


def shared_columns(rows: Sparse) -> Bools:
    """The terms that are on enough pages to tie any together: two, and in a huge pile one in 50,000."""
    return page_frequencies(rows) >= max(2, rows.shape[0] // 50_000)


def leading_counts(counts: Sparse, pages: Ints) -> Sparse:
    """The counts of some pages. In a huge pile each page keeps only its first terms that can be of use."""
    if counts.nnz <= _MOST_ENTRIES:
        return counts[pages]
    most, holders = max(_MOST_ENTRIES // len(pages), _LEAST_TERMS), page_frequencies(counts)
    is_useful = shared_columns(counts) & (holders <= _COMMON * counts.shape[0])

    def cut(some: Ints) -> Sparse:
        rows = counts[some]
        rows.data *= is_useful[rows.indices]
        rows.eliminate_zeros()
        lengths = np.minimum(np.diff(rows.indptr), most)
        entries = spans(rows.indptr[:-1], lengths)
        parts = rows.data[entries], rows.indices[entries], offsets(lengths).astype(rows.indices.dtype)
        return sparse.csr_array(parts, rows.shape)

    return sparse.vstack([cut(some) for some in np.array_split(pages, len(pages) // 20_000 + 1)], "csr")


def _subject_weights(counts: Sparse) -> Floats:
    """How much each term says about a subject; 0 for terms on one page only, or on most pages."""
    pages = counts.shape[0]
    holders = page_frequencies(counts)
    # In a handful of pages, a word on more than half of them may still be all that one subject shares.
    most = max(pages / 2, min(pages - 1, 0.4 * pages + 4))
    useful = shared_columns(counts) & (holders <= most)
    totals = column_sums(counts)
    # Words that carry a subject recur within a page; words that do not are spread thin.
    burstiness = (totals / np.maximum(holders, 1)) ** 0.25
    weights: Floats = np.where(useful, _rarity(pages, holders) * burstiness, 0)
    return weights


def log_weighted(counts: Sparse, weights: Floats) -> Sparse:
    """(1 + ln count) x weight, in rows of unit length."""
    values = np.log(counts.data, dtype=np.float32)
    values += 1
    values *= weights.astype(np.float32)[counts.indices]
    return unit_length(_with_values(counts, values))


def tuned_rows(counts: Sparse) -> Sparse:
    """The default method's rows, with a column for each term that can tie pages together."""
    weights = _subject_weights(counts)
    used = np.flatnonzero(weights)
    return log_weighted(counts[:, used], weights[used])


def _rarity(pages: int, holders: Floats) -> Floats:
    weights: Floats = np.log((1 + pages) / (1 + holders)) + 1
    return weights


def rarity(counts: Sparse) -> Floats:
    return _rarity(counts.shape[0], page_frequencies(counts))


def full_rows(counts: Sparse) -> Sparse:
    """Rows with a column for every term, since a name or a search may turn on a word that one page has."""
    return log_weighted(counts, rarity(counts))


def row_sums(values: Floats, starts: Ints) -> Floats:
    sums = np.zeros(len(starts) - 1, values.dtype)
    is_filled = np.diff(starts) > 0
    sums[is_filled] = np.add.reduceat(values, starts[:-1][is_filled])
    return sums


def unit_length(rows: Sparse) -> Sparse:
    """Scale sparse rows to unit length, in place. Empty rows stay empty."""
    rows.data /= np.repeat(np.sqrt(row_sums(np.square(rows.data), rows.indptr)), np.diff(rows.indptr))
    return rows


def boolean(counts: Sparse) -> Sparse:
    """1 where a page holds a term (the paper's section 2.1.1)."""
    return _with_values(counts, np.ones(counts.nnz))


def term_frequency(counts: Sparse) -> Sparse:
    """Equation 1: each count as a share of its page's words."""
    values = counts.data.astype(np.float64)
    return _with_values(counts, values / np.repeat(row_sums(values, counts.indptr), np.diff(counts.indptr)))


def inverse_document_frequency(counts: Sparse) -> Floats:
    """Equation 3: log((1 + pages) / pages that hold the term)."""
    rarity: Floats = np.log((1 + counts.shape[0]) / np.maximum(page_frequencies(counts), 1))
    return rarity


def tf_idf(counts: Sparse) -> Sparse:
    """Equation 2."""
    rows = term_frequency(counts)
    rows.data *= inverse_document_frequency(counts)[rows.indices]
    return rows


def blend(parts: list[tuple[Sparse, float]]) -> Sparse:
    """Unit rows side by side, each with its share of the squared length. The parts are used up."""
    if len(parts) == 1:
        return parts[0][0]
    for rows, share in parts:
        rows.data *= np.float32(np.sqrt(share))
    return unit_length(sparse.hstack([rows for rows, _ in parts], "csr"))
