"""Names for the array types, and the few array idioms that numpy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # scipy.sparse.csr_array, which ships no types


def offsets(lengths: Ints) -> Ints:
    """Where each run starts when runs of these lengths lie end to end, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, of each length, end to end."""
    ends = offsets(lengths)
    return np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])


def unit_rows(vectors: Floats) -> Floats:
    """Rows of unit length. A row of zeros, or of rounding noise, becomes zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Floats = np.divide(vectors, lengths, out=np.zeros(vectors.shape, np.float32), where=lengths > 1e-5)
    return scaled


def members(labels: Ints, groups: int = 0) -> list[Ints]:
    """The rows that have each label from 0 up, in rising order."""
    ends = np.cumsum(np.bincount(labels, minlength=groups))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def crosstab(rows: Ints, columns: Ints) -> Ints:
    """How often each pair of labels occurs."""
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    return np.bincount(rows.astype(np.int64) * width + columns, minlength=height * width).reshape(height, width)
