"""The scent field, which makes the density of equation 7 one dot product at any radius.

For unit vectors and d = 1 - cosine, the sum over the pages j around a cell of 1 - d(i, j) / alpha equals
(x_i . S - (1 - alpha) m) / alpha, where S is the sum of their vectors and m is their number.
"""

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import kernel


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], i8)")
def _box_sums(source: Floats, target: Floats, radius: int) -> None:
    """Running sums along the middle axis, over `radius` places to each side."""
    _, length, depth = source.shape
    for line in range(len(source)):
        for axis in range(depth):
            target[line, 0, axis] = 0
        for place in range(min(radius + 1, length)):
            for axis in range(depth):
                target[line, 0, axis] += source[line, place, axis]
        for place in range(1, length):
            entering = min(place + radius, length - 1)
            leaving = max(place - radius - 1, 0)
            enters = np.float32(place + radius < length)
            leaves = np.float32(place > radius)
            for axis in range(depth):
                change = enters * source[line, entering, axis] - leaves * source[line, leaving, axis]
                target[line, place, axis] = target[line, place - 1, axis] + change


class ScentField:
    """For each cell, the weighted sums S and m. Two box sums an axis weigh near cells more than far ones."""

    def __init__(self, scents: Floats, side: int) -> None:
        self._side = side
        self._marks = np.hstack([scents, np.ones((len(scents), 1))], dtype=np.float32)
        self._probes = np.empty_like(self._marks)
        self.sums = np.empty((side * side, self._marks.shape[1]), np.float32)
        self._spare = np.empty_like(self.sums)

    def spread(self, cells: Ints, radius: int) -> None:
        """Lay the field anew from the cell of each page, numbered row by row."""
        self.sums.fill(0)
        self.sums[cells] = self._marks
        for shape in (self._side, self._side, -1), (1, self._side, -1):
            _box_sums(self.sums.reshape(shape), self._spare.reshape(shape), radius)
            _box_sums(self._spare.reshape(shape), self.sums.reshape(shape), radius)

    def probes(self, radius: int, alpha: float) -> Floats:
        """For each page, the vector whose dot product with a cell's sums is its density there. The array is reused."""
        scale = 1 / (alpha * (2 * radius + 1) ** 4)
        np.multiply(self._marks, scale, out=self._probes)
        self._probes[:, -1] = (alpha - 1) * scale
        return self._probes
