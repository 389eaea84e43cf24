"""The index within atlas.sqlite: named arrays as raw bytes, and named lists as JSON."""

import json
import sqlite3
import zlib
from typing import Any

import numpy as np
from scipy import sparse

from antmap.index import PAGE_ARRAYS, Index, Links

_PART_BYTES = 1 << 26  # SQLite holds at most a gigabyte in a cell
_MATRIX_PARTS = ("data", "indices", "indptr")
_LINK_PARTS = ("counts", "targets", "anchors")
_LISTS = ("vocabulary", "spellings", "stop_words")
_JSON = "json"


def write_index(database: sqlite3.Connection, index: Index) -> None:
    named: dict[str, Any] = {name: getattr(index, name) for name in (*PAGE_ARRAYS, "templates", *_LISTS)}
    counts = named.pop("counts")
    named |= {f"counts.{part}": getattr(counts, part) for part in _MATRIX_PARTS}
    named |= {f"links.{part}": getattr(index.links, part) for part in (*_LINK_PARTS, "anchor_texts")}
    database.execute("CREATE TABLE arrays (name TEXT, type TEXT, shape TEXT, crc32 INTEGER, data BLOB)")
    for name, value in named.items():
        if isinstance(value, np.ndarray):
            kind, shape = value.dtype.str, value.shape
            data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        else:
            kind, shape, data = _JSON, (), memoryview(json.dumps(value, ensure_ascii=False).encode())
        for start in range(0, max(len(data), 1), _PART_BYTES):
            part = data[start : start + _PART_BYTES]
            database.execute(
                "INSERT INTO arrays VALUES (?, ?, ?, ?, ?)", (name, kind, json.dumps(shape), zlib.crc32(part), part)
            )


def read_index(database: sqlite3.Connection, pages: int) -> Index:
    """Raises ValueError for an index that is not whole, since kernels do not check their bounds."""
    stored: dict[str, tuple[str, str, bytearray]] = {}
    for name, kind, shape, crc, data in database.execute(
        "SELECT name, type, shape, crc32, data FROM arrays ORDER BY rowid"
    ):
        if zlib.crc32(data) != crc:
            raise ValueError(f"the checksum of {name} is wrong")
        stored.setdefault(name, (kind, shape, bytearray()))[2].extend(data)
    named: dict[str, Any] = {
        name: json.loads(data) if kind == _JSON else np.frombuffer(data, kind).reshape(json.loads(shape))
        for name, (kind, shape, data) in stored.items()
    }
    parts = tuple(named.pop(f"counts.{part}") for part in _MATRIX_PARTS)
    named["counts"] = sparse.csr_array(parts, (pages, len(named["vocabulary"])))
    named["counts"].check_format()
    links = Links(*(named.pop(f"links.{part}") for part in (*_LINK_PARTS, "anchor_texts")))
    if any(named[name] is not None and named[name].shape[0] != pages for name in PAGE_ARRAYS):
        raise ValueError("it does not have a row for each page")
    return Index(**named, links=links)
