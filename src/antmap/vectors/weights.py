"""Term counts to weighted rows."""

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Floats, Ints, Sparse, offsets, row_blocks, spans

_ENTRIES_AT_ONCE = 1 << 21  # numpy copies their columns at twice the width
_MOST_ENTRIES = 60_000_000  # half a gigabyte for each matrix of weights
_LEAST_TERMS = 50  # that a page keeps, however large its pile
_COMMON = 0.25  # the share of pages past which a term is not worth its room
_PAGES_AT_ONCE = 20_000  # bounds the copy that cutting makes


def _with_values(counts: Sparse, values: Floats) -> Sparse:
    """With columns of its own, since scipy may sort them in place."""
    return sparse.csr_array((values, counts.indices.copy(), counts.indptr), counts.shape)


def column_sums(rows: Sparse, *, of_values: bool = True) -> Floats:
    sums = np.zeros(rows.shape[1])
    for some in row_blocks(rows.nnz, _ENTRIES_AT_ONCE):
        sums += np.bincount(rows.indices[some], rows.data[some] if of_values else None, rows.shape[1])
    return sums


def document_frequencies(counts: Sparse) -> Floats:
    """For each term, the number of pages that hold it."""
    return column_sums(counts, of_values=False)


def _least_shared(pages: int) -> int:
    return max(2, pages // 50_000)


def shared_columns(rows: Sparse) -> Bools:
    """The terms that are on enough pages to tie any together: two, and in a huge pile one in 50,000."""
    return document_frequencies(rows) >= _least_shared(rows.shape[0])


def most_terms(counts: Sparse, pages: int) -> int | None:
    """How many terms each of so many pages may keep; None unless the pile is huge."""
    entries = counts.nnz * pages / counts.shape[0]
    return max(_MOST_ENTRIES // pages, _LEAST_TERMS) if entries > _MOST_ENTRIES else None


def first_entries(rows: Sparse, most: int) -> Sparse:
    """Each row cut to its first entries. In counts, those are the terms that the page uses first."""
    lengths = np.minimum(np.diff(rows.indptr), most)
    entries = spans(rows.indptr[:-1], lengths)
    starts = offsets(lengths).astype(rows.indices.dtype)
    return sparse.csr_array((rows.data[entries], rows.indices[entries], starts), rows.shape)


def without_empty_columns(rows: Sparse) -> Sparse:
    """For some of a pile's rows. Tables with a line for each column are then far smaller."""
    is_used = np.zeros(rows.shape[1], bool)
    is_used[rows.indices] = True
    columns = np.cumsum(is_used, dtype=np.int32) - np.int32(1)
    return sparse.csr_array(
        (rows.data, columns[rows.indices], rows.indptr), (rows.shape[0], max(int(is_used.sum()), 1))
    )


def leading_counts(counts: Sparse, pages: Ints) -> Sparse:
    """The counts of some pages. In a huge pile each page keeps only its first terms that can be of use."""
    most = most_terms(counts, len(pages))
    if most is None:
        return counts[pages]
    is_useful = shared_columns(counts) & (document_frequencies(counts) <= _COMMON * counts.shape[0])

    def cut(some: Ints) -> Sparse:
        rows = counts[some]
        rows.data *= is_useful[rows.indices]
        rows.eliminate_zeros()
        return first_entries(rows, most)

    return sparse.vstack([cut(some) for some in np.array_split(pages, len(pages) // _PAGES_AT_ONCE + 1)], "csr")


def subject_weights(counts: Sparse, *, keep_common: bool = False) -> tuple[Floats, Bools]:
    """IDF x burstiness for each term, and which terms are on most pages.

    Terms that no two pages share weigh 0, and so do the common ones unless they are to be kept.
    """
    pages = counts.shape[0]
    frequencies = document_frequencies(counts)
    # In a handful of pages, a word on more than half of them may still be all that one subject shares.
    is_common = frequencies > max(pages / 2, min(pages - 1, 0.4 * pages + 4))
    # Words that carry a subject recur within a page; words that do not are spread thin.
    burstiness = (column_sums(counts) / np.maximum(frequencies, 1)) ** 0.25
    is_useful = (frequencies >= _least_shared(pages)) & (keep_common | ~is_common)
    return np.where(is_useful, smooth_idf(pages, frequencies) * burstiness, 0), is_common


def log_counts(counts: Sparse) -> Sparse:
    """1 + ln count."""
    values = np.log(counts.data, dtype=np.float32)
    values += 1
    return _with_values(counts, values)


def log_weighted(counts: Sparse, weights: Floats) -> Sparse:
    """(1 + ln count) x weight."""
    rows = log_counts(counts)
    weights = weights.astype(np.float32, copy=False)
    for some in row_blocks(rows.nnz, _ENTRIES_AT_ONCE):
        rows.data[some] *= weights.take(rows.indices[some])
    return rows


def subject_rows(counts: Sparse) -> Sparse:
    """Unit rows with a column for each term that can tie pages together."""
    weights, _ = subject_weights(counts)
    used = np.flatnonzero(weights)
    return unit_length(log_weighted(counts[:, used], weights[used]))


def smooth_idf(pages: int, frequencies: Floats | int) -> Floats:
    """As scikit-learn has it: no term's weight is 0."""
    weights: Floats = np.log((1 + pages) / (1 + frequencies)) + 1
    return weights


def idf(counts: Sparse) -> Floats:
    return smooth_idf(counts.shape[0], document_frequencies(counts))


def full_rows(counts: Sparse) -> Sparse:
    """Unit rows with a column for every term, since a name or a search may turn on a word that one page has."""
    return unit_length(log_weighted(counts, idf(counts)))


def row_sums(values: Floats, starts: Ints) -> Floats:
    sums = np.zeros(len(starts) - 1, values.dtype)
    is_filled = np.diff(starts) > 0
    sums[is_filled] = np.add.reduceat(values, starts[:-1][is_filled])
    return sums


def row_squares(rows: Sparse) -> Floats:
    """The squared length of each row."""
    return row_sums(np.square(rows.data), rows.indptr)


def unit_length(rows: Sparse) -> Sparse:
    """Scale sparse rows to unit length, in place. Empty rows stay empty."""
    rows.data /= np.repeat(np.sqrt(row_squares(rows)), np.diff(rows.indptr))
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
    weights: Floats = np.log((1 + counts.shape[0]) / np.maximum(document_frequencies(counts), 1))
    return weights


def tf_idf(counts: Sparse) -> Sparse:
    """Equation 2."""
    rows = term_frequency(counts)
    rows.data *= inverse_document_frequency(counts)[rows.indices]
    return rows


def blend(parts: list[tuple[Sparse, float]]) -> Sparse:
    """Unit rows side by side, each with its share of the squared length."""
    if len(parts) == 1:
        return parts[0][0]
    scaled = [
        sparse.csr_array((rows.data * np.float32(np.sqrt(share)), rows.indices, rows.indptr), rows.shape)
        for rows, share in parts
    ]
    return unit_length(sparse.hstack(scaled, "csr"))
