"""Names for the array types, and the few array idioms that numpy lacks."""

import hashlib
import zlib
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Objects: TypeAlias = NDArray[np.object_]  # of strings, lists or dicts
Sparse: TypeAlias = Any  # scipy.sparse.csr_array, which ships no types

SHORTEST_ROW = 1e-5  # a shorter one is rounding noise


def objects(values: Iterable[object]) -> Objects:
    """An array with one entry for each value, even where the values are lists of one length."""
    return np.fromiter(values, object)


def factorise(strings: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct strings in order, and the number of each string. numpy would pad them all to the longest."""
    listed = list(strings)
    names = sorted(set(listed))
    numbers = {string: number for number, string in enumerate(names)}
    return names, np.fromiter(map(numbers.__getitem__, listed), np.int64, len(listed))


def factorise_distinct(strings: Objects) -> tuple[list[str], Ints]:
    """As `factorise`, in half the time and memory where few strings repeat."""
    # An order by the first letters leaves Python's sort little to do.
    letters = np.minimum(strings.astype("U8").view(np.uint32), 255).astype(np.uint8)
    rough = np.argsort(letters.view(">u8").astype(np.uint64))
    listed = strings[rough].tolist()
    order = rough[sorted(range(len(listed)), key=listed.__getitem__)]
    ranked = strings[order]
    is_first = np.append(True, ranked[1:] != ranked[:-1])
    numbers = np.empty(len(strings), np.int64)
    numbers[order] = np.cumsum(is_first) - 1
    return ranked[is_first].tolist(), numbers


def distinct(numbers: Ints) -> Ints:
    """As `np.unique`, whose hash table takes fifty times as long as this on a million rows."""
    rising = np.sort(numbers)
    is_first = np.ones(len(rising), bool)
    is_first[1:] = rising[1:] != rising[:-1]
    return rising[is_first]


def offsets(lengths: Ints) -> Ints:
    """Where each run starts when runs of these lengths lie end to end, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, of each length, end to end."""
    ends = offsets(lengths)
    return np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])


def row_blocks(rows: int, size: int = 2048) -> list[slice]:
    """By default so few that a block of most arrays stays in the processor's cache."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def rows_of_entries(matrix: Sparse, entries: Ints) -> Ints:
    """The row in which each of these entries of a sparse matrix lies."""
    rows: Ints = matrix.indptr.searchsorted(entries, "right") - 1
    return rows


def unit_rows(vectors: Floats | Ints) -> Floats:
    """Rows of unit length. A row of zeros, or of rounding noise, becomes zeros."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Floats = np.divide(vectors, lengths, out=np.zeros(vectors.shape, np.float32), where=lengths > SHORTEST_ROW)
    return scaled


def members(labels: Ints, groups: int = 0) -> list[Ints]:
    """The rows that have each label from 0 up, in rising order."""
    ends = np.cumsum(np.bincount(labels, minlength=groups))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def connect(roots: Ints, one: Ints, other: Ints) -> Ints:
    """Union-find for all pairs at once. Each row's root is the least row that it is connected with."""
    roots = roots.copy()
    while (roots[one] != roots[other]).any():
        np.minimum.at(roots, np.maximum(roots[one], roots[other]), np.minimum(roots[one], roots[other]))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return roots


def crosstab(rows: Ints, columns: Ints) -> Ints:
    """How often each pair of labels occurs."""
    height = int(rows.max()) + 1
    width = int(columns.max()) + 1
    return np.bincount(rows.astype(np.int64) * width + columns, minlength=height * width).reshape(height, width)


def mix(values: Ints) -> Ints:
    """The finishing step of SplitMix64, so that sums of hashes collide no more than chance has it."""
    mixed: Ints = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def quick_hashes(strings: Iterable[str]) -> Ints:
    """A number for each string that is the same in every run. Of many strings, a few will share one."""
    return mix(np.fromiter(map(zlib.crc32, map(str.encode, strings)), np.uint64))


def unique_hashes(strings: Iterable[str]) -> Ints:
    """The same, but slower, and with all 64 bits to tell strings apart."""
    return np.frombuffer(b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in strings), np.int64)


def largest_first(labels: Ints) -> Ints:
    """The same groups, numbered from the largest down, and equal ones in the order of their first rows."""
    _, first, numbers, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    renumbered: Ints = np.argsort(np.lexsort((first, -sizes)))[numbers]
    return renumbered


def spread_sample(count: int, most: int) -> Ints:
    """At most `most` of `count` rows, evenly spread. Pages lie in the order of a hash, so this is a fair sample."""
    return np.arange(min(count, most)) * count // min(count, most)


def in_batches(rows: Ints, most: int) -> list[Ints]:
    """As few as hold at most so many rows each, of about one size."""
    return np.array_split(rows, -(-len(rows) // most)) if len(rows) else []


def to_bytes(vectors: Floats) -> Ints:
    """The directions of rows in a quarter of the room. `unit_rows` gives them back."""
    parts = np.array_split(vectors, len(vectors) // 10_000 + 1)  # so that no full-size copy is made
    scaled = (part * (127 / np.maximum(np.abs(part).max(axis=1, keepdims=True, initial=0), 1e-12)) for part in parts)
    return np.vstack([np.rint(part).astype(np.int8) for part in scaled])
