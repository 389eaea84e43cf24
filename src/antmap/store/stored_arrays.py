"""Stand-ins for the values in the table `arrays`, which read only the parts that are asked for."""

import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from antmap.common.arrays import Ints, Sparse, offsets, spans
from antmap.store.parts import Parts
from antmap.store.snapshot import Snapshot

_MANY_ROWS = 10_000  # they lie in every part, so it is as quick to read all
_NEAR_ROWS = 1 << 18  # a part or less


class StoredArray:
    def __init__(self, snapshot: Snapshot, parts: Parts) -> None:
        self._snapshot = snapshot
        self._parts = parts
        self.shape = tuple(parts.shape)
        self._row_bytes = np.dtype(parts.type).itemsize * math.prod(self.shape[1:])

    def __getitem__(self, rows: slice | Ints) -> NDArray[Any]:
        if isinstance(rows, slice):
            return self._range(*rows.indices(self.shape[0])[:2])
        if len(rows) > _MANY_ROWS:
            return self[:][rows]
        distinct, places = np.unique(rows, return_inverse=True)
        return np.concatenate([self._range(0, 0), *(self._range(row, row + 1) for row in distinct.tolist())])[places]

    def runs(self, starts: Ints, lengths: Ints) -> NDArray[Any]:
        """End to end. The starts rise, and runs that lie near each other are read together."""
        found = [self._range(0, 0)]
        for some in np.split(np.arange(len(starts)), np.flatnonzero(np.diff(starts // _NEAR_ROWS)) + 1):
            if len(some):
                first = int(starts[some[0]])
                stretch = self._range(first, int(starts[some[-1]] + lengths[some[-1]]))
                found.append(stretch[spans(starts[some] - first, lengths[some])])
        return np.concatenate(found)

    def _range(self, start: int, stop: int) -> NDArray[Any]:
        with self._snapshot.reading():
            data = self._parts.read(start * self._row_bytes, stop * self._row_bytes)
            return data.view(self._parts.type).reshape(stop - start, *self.shape[1:])


class StoredMatrix:
    def __init__(self, snapshot: Snapshot, data: Parts, indices: Parts, indptr: Ints, shape: list[int]) -> None:
        self._snapshot = snapshot
        self._data = StoredArray(snapshot, data)
        self._indices = StoredArray(snapshot, indices)
        self._indptr = indptr
        self.shape = tuple(shape)
        self.nnz = data.shape[0]

    def __getitem__(self, rows: slice | Ints) -> Sparse:
        if not isinstance(rows, slice):
            return self._scattered(rows)
        start, stop, _ = rows.indices(self.shape[0])
        starts = self._indptr[start : stop + 1]
        entries = slice(int(starts[0]), int(starts[-1]))
        parts = self._data[entries], self._indices[entries], starts - starts[0]
        return sparse.csr_array(parts, (stop - start, self.shape[1]))

    def _scattered(self, rows: Ints) -> Sparse:
        """Each part of the file is read once, and only if it holds one of the rows."""
        rising, places = np.unique(rows, return_inverse=True)
        starts = self._indptr[rising]
        lengths = self._indptr[rising + 1] - starts
        entries = self._data.runs(starts, lengths), self._indices.runs(starts, lengths)
        matrix = sparse.csr_array((*entries, offsets(lengths).astype(starts.dtype)), (len(rising), self.shape[1]))
        with self._snapshot.reading():
            matrix.check_format()  # kernels do not check their bounds
        return matrix[places]


class StoredStrings:
    """Finds words in a JSON list without parsing it. With no escape in it, each quotation mark starts or ends one."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._is_quote = np.frombuffer(text, np.uint8) == ord('"')

    def index(self, string: str) -> int:
        start = self._text.index(json.dumps(string, ensure_ascii=False).encode())
        return int(np.count_nonzero(self._is_quote[:start])) // 2
