"""An array that grows at its end, and that moves to a temporary file when it gets large."""

import tempfile
import weakref
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_BYTES_IN_MEMORY = 1 << 26  # the words of about 50,000 pages


class SpooledArray:
    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._memory = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, part: NDArray[Any]) -> None:
        self._memory += np.ascontiguousarray(part, self._dtype).data
        if self._file is None and len(self._memory) > _BYTES_IN_MEMORY:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the array
            weakref.finalize(self, self._file.close)
        if self._file:
            self._file.write(self._memory)
            self._file.flush()
            self._memory.clear()

    def view(self) -> NDArray[Any]:
        """The file is mapped anew each time, so what is read of it stays in memory only for as long as the view."""
        if self._file is None:
            return np.frombuffer(self._memory, self._dtype)
        return np.asarray(np.memmap(self._file, self._dtype, "r+"))
