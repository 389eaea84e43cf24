"""One array or one piece of JSON in the table `arrays`, in parts that each have a checksum."""

import json
import sqlite3
import zlib
from bisect import bisect_right
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antmap.store.tables import to_json

JSON = "json"
_PART_BYTES = 1 << 20  # when an array grows at its end, only its last parts are written
_WRITE_IF_CHANGED = """
INSERT INTO arrays VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name, part) DO UPDATE
SET type = excluded.type, shape = excluded.shape, crc32 = excluded.crc32, data = excluded.data
WHERE (type, shape, crc32, data) != (excluded.type, excluded.shape, excluded.crc32, excluded.data)
"""


def write_parts(database: sqlite3.Connection, name: str, value: object) -> None:
    if isinstance(value, np.ndarray):
        kind = value.dtype.str
        shape = value.shape
        data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    else:
        kind = JSON
        shape = ()
        data = memoryview(to_json(value).encode())
    starts = range(0, max(len(data), 1), _PART_BYTES)
    for number, start in enumerate(starts):
        part = data[start : start + _PART_BYTES]
        stated_shape = json.dumps(shape) if start == starts[-1] else None
        database.execute(_WRITE_IF_CHANGED, (name, number, kind, stated_shape, zlib.crc32(part), part))
    database.execute("DELETE FROM arrays WHERE name = ? AND part >= ?", (name, len(starts)))


class Parts:
    """The bytes of one value."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database = database
        self._name = name
        query = "SELECT rowid, crc32, length(data), type, shape FROM arrays WHERE name = ? ORDER BY part"
        self._parts = database.execute(query, [name]).fetchall()
        if not self._parts:
            raise ValueError(f"{name} is missing")
        self._starts = list(accumulate((part[2] for part in self._parts), initial=0))
        self._last = -1, b""  # ranges in a row mostly share a part
        self.type: str = self._parts[-1][3]
        self.shape: list[int] = json.loads(self._parts[-1][4])

    def _part(self, number: int) -> bytes:
        if self._last[0] != number:
            row, crc, *_ = self._parts[number]
            with self._database.blobopen("arrays", "data", row, readonly=True) as blob:
                data = blob.read()
            if zlib.crc32(data) != crc:
                raise ValueError(f"the checksum of {self._name} is wrong")
            self._last = number, data
        return self._last[1]

    def read(self, start: int = 0, stop: int | None = None) -> NDArray[np.uint8]:
        stop = self._starts[-1] if stop is None else stop
        if not 0 <= start <= stop <= self._starts[-1]:
            self._part(len(self._parts) - 1)  # a wrong checksum says more
            raise ValueError(f"{self._name} is too short")
        data = np.empty(stop - start, np.uint8)
        place = start
        while place < stop:
            number = bisect_right(self._starts, place) - 1
            piece = np.frombuffer(self._part(number), np.uint8)[place - self._starts[number] :][: stop - place]
            data[place - start :][: len(piece)] = piece
            place += len(piece)
        return data

    def value(self) -> Any:
        data = self.read()
        return json.loads(str(data.data, "utf-8")) if self.type == JSON else data.view(self.type).reshape(self.shape)
