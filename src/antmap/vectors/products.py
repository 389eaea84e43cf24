"""Matrix products on every core, in fixed blocks so that the bits do not depend on the number of cores."""

from typing import Any

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.common.kernel import kernel
from antmap.parallel import map_blocks


def csr_parts(rows: Sparse) -> tuple[Ints, Ints, Floats]:
    """A sparse matrix as kernels take it: row starts, columns and values."""
    return (
        rows.indptr.astype(np.int64, copy=False),
        rows.indices.astype(np.int32, copy=False),
        rows.data.astype(np.float32, copy=False),
    )


def _add_products(starts: Ints, columns: Ints, values: Floats, dense: Floats | Ints, out: Floats) -> None:
    for row in range(len(out)):
        entry = starts[row]
        while entry + 4 <= starts[row + 1]:  # four at a time, so that their waits for memory overlap
            a, b, c, d = columns[entry], columns[entry + 1], columns[entry + 2], columns[entry + 3]
            of_a, of_b, of_c, of_d = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            for axis in range(dense.shape[1]):
                total = out[row, axis] + of_a * dense[a, axis] + of_b * dense[b, axis]
                out[row, axis] = total + of_c * dense[c, axis] + of_d * dense[d, axis]
            entry += 4
        for last in range(entry, starts[row + 1]):
            value = values[last]
            column = columns[last]
            for axis in range(dense.shape[1]):
                out[row, axis] += value * dense[column, axis]


# Exact, as is `_add_sparse_products`: which of the two a page meets depends on its batch.
_add_float_products = kernel("void(i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1])", exact=True)(_add_products)
_add_byte_products = kernel("void(i8[::1], i4[::1], f4[::1], i1[:, ::1], f4[:, ::1])")(_add_products)


def sparse_times(rows: Sparse, dense: Floats | Ints) -> Floats:
    """`rows @ dense`, in single precision."""
    starts, columns, values = csr_parts(rows)
    is_bytes = dense.dtype == np.int8
    add = _add_byte_products if is_bytes else _add_float_products
    table: Any = np.ascontiguousarray(dense, np.int8 if is_bytes else np.float32)
    out = np.zeros((rows.shape[0], dense.shape[1]), np.float32)
    map_blocks(lambda block: add(starts[block.start :], columns, values, table, out[block]), len(out), 2048)
    return out


def sum_table(sums: Sparse) -> Floats:
    """(features, groups), with zeros after the groups: whole vector registers are faster to add than a ragged end."""
    table = np.zeros((sums.shape[1], -(-sums.shape[0] // 8) * 8), np.float32)
    table[sums.indices, np.repeat(np.arange(sums.shape[0]), np.diff(sums.indptr))] = sums.data
    return table


def dense_times(tall: Floats, small: Floats) -> Floats:
    """`tall @ small`, in single precision."""
    small = small.astype(np.float32)
    out = np.empty((len(tall), small.shape[1]), np.float32)
    map_blocks(lambda block: np.matmul(tall[block], small, out=out[block]), len(tall), 2048)
    return out


def inner_products(left: Floats, right: Floats) -> Floats:
    """`left.T @ right` for two tall matrices, summed in double precision."""
    parts = map_blocks(lambda block: left[block].T @ right[block], len(left), 2048)
    total: Floats = np.sum(parts, axis=0, dtype=np.float64)
    return total


@kernel("void(i8[::1], i4[::1], f4[::1], i8[::1], i4[::1], f4[::1], f4[:, ::1])", exact=True)
def _add_sparse_products(
    starts: Ints,
    columns: Ints,
    values: Floats,
    other_starts: Ints,
    other_columns: Ints,
    other_values: Floats,
    out: Floats,
) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            for other in range(other_starts[column], other_starts[column + 1]):
                out[row, other_columns[other]] += values[entry] * other_values[other]


def sparse_products(rows: Sparse, other: tuple[Ints, Ints, Floats], width: int) -> Floats:
    """`rows @ other` as a dense array, for the `csr_parts` of a matrix of this width. No row affects another's bits."""
    out = np.zeros((rows.shape[0], width), np.float32)
    starts, columns, values = csr_parts(rows)
    map_blocks(
        lambda block: _add_sparse_products(starts[block.start :], columns, values, *other, out[block]), len(out), 2048
    )
    return out


def pair_products(rows: Sparse, one: Ints, other: Ints) -> Floats:
    """The dot product of each pair of rows. `rows` need only give sparse rows by their numbers."""
    blocks = map_blocks(lambda some: rows[one[some]].multiply(rows[other[some]]).sum(axis=1), len(one), 2048)
    return np.concatenate([[], *blocks])
