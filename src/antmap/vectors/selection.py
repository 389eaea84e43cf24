"""Taking some columns of sparse rows, with a weight for each."""

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.common.kernel import kernel
from antmap.vectors.products import csr_parts


@kernel("void(i8[::1], i4[::1], f4[::1], i4[::1], f4[::1], i4[:, ::1], i4[:, ::1], f4[:, ::1])")
def _part(
    starts: Ints,
    columns: Ints,
    values: Floats,
    new_columns: Ints,
    weights: Floats,
    out_starts: Ints,
    out_columns: Ints,
    out_values: Floats,
) -> None:
    """Each output has a row for the entries that are taken, and one for the others."""
    taken = 0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            # Written to both and kept in one, since no processor could foresee which.
            out_columns[0, taken] = new_columns[columns[entry]]
            out_columns[1, entry - taken] = columns[entry]
            out_values[0, taken] = out_values[1, entry - taken] = values[entry]
            taken += new_columns[columns[entry]] >= 0
        out_starts[0, row + 1] = taken
        out_starts[1, row + 1] = starts[row + 1] - taken
    for entry in range(taken):
        out_values[0, entry] *= weights[out_columns[0, entry]]


def take_columns(rows: Sparse, new_columns: Ints, weights: Floats) -> tuple[Sparse, Sparse]:
    """The weighted entries whose column has a new one of 0 or more; and the others, as they were."""
    starts = np.zeros((2, rows.shape[0] + 1), np.int32)
    columns = np.empty((2, rows.nnz), np.int32)
    values = np.empty((2, rows.nnz), np.float32)
    _part(*csr_parts(rows), new_columns, weights, starts, columns, values)

    def matrix(side: int, width: int) -> Sparse:
        size = starts[side, -1]
        return sparse.csr_array((values[side, :size], columns[side, :size], starts[side]), (rows.shape[0], width))

    return matrix(0, len(weights)), matrix(1, rows.shape[1])
