"""The index, the rules of reading and the model within atlas.sqlite: arrays as raw bytes, all else as JSON.

A dataclass is stored field by field, under names such as `model.centres.sums.data`. Nothing is pickled.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_type_hints

import numpy as np
from scipy import sparse

from antmap.common.lazy import Lazy
from antmap.store.snapshot import Snapshot
from antmap.store.tables import to_json

_PART_BYTES = 1 << 20  # when an array grows at its end, only its last parts are written
_MATRIX_PARTS = ("data", "indices", "indptr")
_JSON = "json"
_WRITE_IF_CHANGED = """
INSERT INTO arrays VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name, part) DO UPDATE
SET type = excluded.type, shape = excluded.shape, crc32 = excluded.crc32, data = excluded.data
WHERE (type, shape, crc32, data) != (excluded.type, excluded.shape, excluded.crc32, excluded.data)
"""


def _fields_of(value: Any) -> Iterator[tuple[str, object]]:
    """What a value is stored as, if not as one array or one piece of JSON. What is still as loaded is left out."""
    if isinstance(value, Lazy):
        yield from value.assigned().items()
    elif is_dataclass(value):
        yield from ((field.name, getattr(value, field.name)) for field in fields(value))
    else:
        yield from ((part, getattr(value, part)) for part in (*_MATRIX_PARTS, "shape"))


def write_value(database: sqlite3.Connection, name: str, value: object) -> None:
    if is_dataclass(value) or sparse.issparse(value):
        database.execute("DELETE FROM arrays WHERE name = ?", [name])
        for field, inner in _fields_of(value):
            write_value(database, f"{name}.{field}", inner)
        return
    database.execute("DELETE FROM arrays WHERE name GLOB ?", [f"{name}.*"])
    if isinstance(value, np.ndarray):
        kind = value.dtype.str
        shape = value.shape
        data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    else:
        kind = _JSON
        shape = ()
        data = memoryview(to_json(value).encode())
    starts = range(0, max(len(data), 1), _PART_BYTES)
    for number, start in enumerate(starts):
        part = data[start : start + _PART_BYTES]
        stated_shape = json.dumps(shape) if start == starts[-1] else None
        database.execute(_WRITE_IF_CHANGED, (name, number, kind, stated_shape, zlib.crc32(part), part))
    database.execute("DELETE FROM arrays WHERE name = ? AND part >= ?", (name, len(starts)))


def read_value(snapshot: Snapshot, name: str, annotation: Any) -> Any:
    """The value of this name and type. The fields of a `Lazy` one are read when they are used."""
    with snapshot.reading() as database:
        if database.execute("SELECT 1 FROM arrays WHERE name = ?", [name]).fetchone():
            return _read_parts(database, name)
        kind = get_args(annotation)[0] if isinstance(annotation, UnionType) else annotation  # of `X | None`
        if not (isinstance(kind, type) and is_dataclass(kind)):
            parts = tuple(_read_parts(database, f"{name}.{part}") for part in _MATRIX_PARTS)
            matrix = sparse.csr_array(parts, tuple(_read_parts(database, f"{name}.shape")))
            matrix.check_format()  # kernels do not check their bounds
            return matrix
    annotations = get_type_hints(kind)

    def read_field(field: str) -> Any:
        return read_value(snapshot, f"{name}.{field}", annotations[field])

    if issubclass(kind, Lazy):
        return kind.deferred(read_field)
    return kind(**{field.name: read_field(field.name) for field in fields(kind)})


def _read_parts(database: sqlite3.Connection, name: str) -> Any:
    data = bytearray()
    last = None
    query = "SELECT type, shape, crc32, data FROM arrays WHERE name = ? ORDER BY part"
    for kind, shape, crc, part in database.execute(query, [name]):
        if zlib.crc32(part) != crc:
            raise ValueError(f"the checksum of {name} is wrong")
        data += part
        last = kind, shape
    if last is None:
        raise ValueError(f"{name} is missing")
    kind, shape = last
    return json.loads(data) if kind == _JSON else np.frombuffer(data, kind).reshape(json.loads(shape))
