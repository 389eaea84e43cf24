"""An array that grows at its end, and that moves to a temporary file when it gets large."""

import os
import tempfile
import threading
import weakref
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from antmap.common.arrays import Ints

_BYTES_IN_MEMORY = 1 << 26  # the words of about 50,000 pages
_NEAR = 4096  # entries; to read past so many takes no longer than to seek


class SpooledArray:
    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self._seeking = threading.Lock()

    def append(self, part: NDArray[Any]) -> None:
        data = np.ascontiguousarray(part, self._dtype).data
        if self._file is None and len(self._memory) + data.nbytes > _BYTES_IN_MEMORY:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the array
            weakref.finalize(self, self._file.close)
            self._file.write(self._memory)
            self._memory = bytearray()
        if self._file is None:
            self._memory += data
        else:
            self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()

    def view(self) -> NDArray[Any]:
        """The file is mapped anew each time, so what is read of it stays in memory only for as long as the view."""
        if self._file is None:
            return np.frombuffer(self._memory, self._dtype)
        with self._seeking:  # numpy moves to the end of the file, to learn its size
            return np.asarray(np.memmap(self._file, self._dtype, "r+"))

    def __getitem__(self, places: Ints) -> NDArray[Any]:
        """For short runs from all over. A view would bring megabytes into memory around each."""
        if self._file is None or not len(places):
            return np.frombuffer(self._memory, self._dtype)[places]
        size = self._dtype.itemsize
        found = []
        with self._seeking:
            for run in np.split(places, np.flatnonzero(np.abs(np.diff(places)) > _NEAR) + 1):
                first = int(run.min())
                self._file.seek(first * size)
                found.append(np.frombuffer(self._file.read((run.max() + 1 - first) * size), self._dtype)[run - first])
        return np.concatenate(found)


def on_disk_if_large(array: NDArray[Any]) -> NDArray[Any]:
    """For an array that is not needed for a long while. It comes back into memory as it is used."""
    if array.nbytes <= _BYTES_IN_MEMORY:
        return array
    spooled = SpooledArray(array.dtype)
    spooled.append(array.ravel())
    return spooled.view().reshape(array.shape)
