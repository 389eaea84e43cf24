"""Records and columns to and from the plain tables of atlas.sqlite. A column's declared type says how."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from itertools import chain, islice
from typing import Any, TypeVar

Record = TypeVar("Record")

JSON = "JSON TEXT"
BOOLEAN = "BOOLEAN"
_ROWS_A_STATEMENT = 250  # longer statements take longer to compile than they save


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=int)


def column_types(database: sqlite3.Connection, table: str) -> dict[str, str]:
    return {name: kind for _, name, kind, *_ in database.execute(f"PRAGMA table_info({table})")}


def decoded(cells: Sequence[Any], kind: str) -> Sequence[Any]:
    if kind == JSON:
        values: list[Any] = json.loads(f"[{','.join(cells)}]")
        return values
    return list(map(bool, cells)) if kind == BOOLEAN else cells


def _json_cells(values: Sequence[Any]) -> list[str]:
    """Lists of strings are spelled all at once, with newlines to cut at. No string in JSON has one."""
    if set(map(type, values)) == {list} and set(map(type, chain.from_iterable(values))) <= {str}:
        text = json.dumps(values, ensure_ascii=False, separators=("\n", ":"), check_circular=False)
        return text[1:-1].replace("]\n[", "]\r[").replace("\n", ",").split("\r")
    return ["{}" if value == {} else to_json(value) for value in values]


def encoded(values: Sequence[Any], kind: str) -> Sequence[Any]:
    if kind == BOOLEAN:
        return list(map(int, values))  # which sqlite3 takes without a search for an adapter
    return _json_cells(values) if kind == JSON else values


def insert_rows(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    """Many in each statement. After every statement this thread must wait for Python's lock, if another is at work."""
    rest = iter(rows)
    width = len(column_types(database, table))
    most = min(_ROWS_A_STATEMENT, database.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // width)
    row = f"({','.join('?' * width)})"
    while some := list(islice(rest, most)):
        database.execute(f"REPLACE INTO {table} VALUES {','.join([row] * len(some))}", list(chain.from_iterable(some)))


def read_records(
    database: sqlite3.Connection,
    table: str,
    record: Callable[..., Record],
    clauses: str = "ORDER BY rowid",
    *values: Any,
) -> list[Record]:
    """Rows as instances of a dataclass, whose fields are named as the columns are."""
    names = [field.name for field in fields(record)]  # type: ignore[arg-type]
    types = column_types(database, table)
    rows = database.execute(f"SELECT {', '.join(names)} FROM {table} {clauses}", values).fetchall()
    if not rows:
        return []
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return list(map(record, *(decoded(cells, types[name]) for name, cells in columns)))


def write_records(database: sqlite3.Connection, table: str, records: Sequence[object]) -> None:
    """Make a table hold these records, in order. Only rows that differ are written."""
    types = column_types(database, table)
    columns = [encoded([getattr(record, name) for record in records], kind) for name, kind in types.items()]
    rows = list(zip(range(1, len(records) + 1), *columns, strict=True))
    stored = set(database.execute(f"SELECT rowid, * FROM {table}"))
    database.executemany(
        f"REPLACE INTO {table} (rowid, {', '.join(types)}) VALUES (?{', ?' * len(types)})",
        (row for row in rows if row not in stored),
    )
    database.execute(f"DELETE FROM {table} WHERE rowid > ?", [len(records)])


def read_fact(database: sqlite3.Connection, key: str) -> Any:
    return json.loads(database.execute("SELECT value FROM about WHERE key = ?", [key]).fetchone()[0])


def write_fact(database: sqlite3.Connection, key: str, value: object) -> None:
    database.execute(
        "INSERT INTO about VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE value != ?2",
        (key, to_json(value)),
    )
