"""Arrays of gigabytes that come in small parts, without ever being in memory twice."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_FIRST_BYTES = 1 << 16
_MOST_BYTES = 1 << 26  # the system takes back a block so large when it is freed, and seldom a small one


class Slabs:
    def __init__(self, dtype: DTypeLike) -> None:
        self._slab = np.empty(0, dtype)
        self._used = 0
        self._parts: list[NDArray[Any]] = []

    def append(self, part: NDArray[Any]) -> None:
        if self._used + len(part) > len(self._slab):
            size = min(max(4 * self._slab.nbytes, _FIRST_BYTES), _MOST_BYTES) // self._slab.itemsize
            self._slab = np.empty(max(size, len(part)), self._slab.dtype)
            self._used = 0
        self._parts.append(self._slab[self._used : self._used + len(part)])
        self._parts[-1][:] = part
        self._used += len(part)

    def pop_first(self) -> NDArray[Any]:
        """A slab is freed with the last of its parts."""
        return self._parts.pop(0)

    def drain(self) -> NDArray[Any]:
        """All parts end to end. None is left."""
        whole = np.empty(sum(map(len, self._parts)), self._slab.dtype)
        start = 0
        while self._parts:
            part = self.pop_first()
            whole[start : start + len(part)] = part
            start += len(part)
        return whole
