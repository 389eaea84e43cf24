"""The index, the rules of reading and the model within atlas.sqlite: arrays as raw bytes, all else as JSON.

A dataclass is stored field by field, under names such as `model.centres.sums.data`. Nothing is pickled.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_type_hints

from scipy import sparse

from antmap.common.lazy import Lazy
from antmap.store.parts import JSON, Parts, write_parts
from antmap.store.snapshot import Snapshot
from antmap.store.stored_arrays import StoredArray, StoredMatrix, StoredStrings

_MATRIX_PARTS = ("data", "indices", "indptr")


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
    write_parts(database, name, value)


def read_value(snapshot: Snapshot, name: str, annotation: Any) -> Any:
    """The value of this name and type. The fields of a `Lazy` one are read when they are used."""
    with snapshot.reading() as database:
        if _is_single(database, name):
            return Parts(database, name).value()
        kind = get_args(annotation)[0] if isinstance(annotation, UnionType) else annotation  # of `X | None`
        if not (isinstance(kind, type) and is_dataclass(kind)):
            parts = tuple(Parts(database, f"{name}.{part}").value() for part in _MATRIX_PARTS)
            matrix = sparse.csr_array(parts, tuple(Parts(database, f"{name}.shape").value()))
            matrix.check_format()  # kernels do not check their bounds
            return matrix
    annotations = get_type_hints(kind)

    def read_field(field: str) -> Any:
        return read_value(snapshot, f"{name}.{field}", annotations[field])

    if issubclass(kind, Lazy):
        return kind.deferred(read_field, lambda field: _view(snapshot, f"{name}.{field}", annotations[field]))
    return kind(**{field.name: read_field(field.name) for field in fields(kind)})


def _view(snapshot: Snapshot, name: str, annotation: Any) -> object:
    """See `Lazy.view`."""
    with snapshot.reading() as database:
        if not _is_single(database, name):
            data, indices, indptr, shape = (Parts(database, f"{name}.{part}") for part in (*_MATRIX_PARTS, "shape"))
            return StoredMatrix(snapshot, data, indices, indptr.value(), shape.value())
        parts = Parts(database, name)
        if parts.type != JSON:
            return StoredArray(snapshot, parts)
        text = parts.read().tobytes()
        return StoredStrings(text) if annotation == list[str] and b"\\" not in text else None


def _is_single(database: sqlite3.Connection, name: str) -> bool:
    return database.execute("SELECT 1 FROM arrays WHERE name = ?", [name]).fetchone() is not None
