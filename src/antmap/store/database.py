"""atlas.sqlite: the whole result, as plain tables and JSON."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, fields
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, get_origin

from antmap.errors import AntmapError
from antmap.page import Skip
from antmap.result import PlacedPage, Result, SourceRecord, Topic
from antmap.settings import PaperSettings, Settings
from antmap.version import __version__

Record = TypeVar("Record")

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"antm", "big")
_TABLES: dict[str, Any] = {"pages": PlacedPage, "topics": Topic, "skipped": Skip, "sources": SourceRecord}
_COLUMN_TYPES: dict[Any, str] = {int: "INTEGER", int | None: "INTEGER", float: "REAL"}


def _json_columns(record: Any) -> list[int]:
    return [index for index, field in enumerate(fields(record)) if get_origin(field.type) in (list, dict)]


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=int) if value else "{}" if value == {} else json.dumps(value)


def _write_table(database: sqlite3.Connection, table: str, records: Iterable[Any]) -> None:
    columns = fields(_TABLES[table])
    declared = ", ".join(f"{column.name} {_COLUMN_TYPES.get(column.type, 'TEXT')}" for column in columns)
    database.execute(f"CREATE TABLE {table} ({declared})")
    values, as_json = attrgetter(*(column.name for column in columns)), _json_columns(_TABLES[table])

    def row(record: Any) -> list[Any]:
        cells = list(values(record))
        for index in as_json:
            cells[index] = _to_json(cells[index])
        return cells

    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", map(row, records))


def _read_table(database: sqlite3.Connection, table: str) -> list[Any]:
    record = _TABLES[table]
    names, as_json = [column.name for column in fields(record)], _json_columns(record)
    records = []
    for row in database.execute(f"SELECT {', '.join(names)} FROM {table} ORDER BY rowid"):
        cells = dict(zip(names, row, strict=True))
        for index in as_json:
            cells[names[index]] = json.loads(row[index])
        records.append(record(**cells))
    return records


def write_result(path: Path, result: Result, drawn: Mapping[str, str]) -> None:
    """Write a new file. `drawn` holds the hash of each file that was drawn from this result."""
    about = {
        "antmap": __version__,
        "settings": asdict(result.settings),
        "non_pages": result.non_pages,
        "notes": result.notes,
        "drawn": drawn,
    }
    with closing(sqlite3.connect(path)) as database, database:
        # The file is renamed into place when it is whole, so it needs no journal.
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            "CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT)"
        )
        database.executemany("INSERT INTO about VALUES (?, ?)", [(key, _to_json(about[key])) for key in about])
        for table in _TABLES:
            _write_table(database, table, getattr(result, table))


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """The file, read-only, if it is an atlas that this release understands."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise AntmapError(f"{path} is not an antmap atlas")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise AntmapError(
                    f"{path} has format {version}, and this antmap reads up to {FORMAT_VERSION}; upgrade antmap"
                )
            yield database
    except (sqlite3.Error, ValueError, KeyError, TypeError) as error:
        raise AntmapError(f"{path} is damaged, or is not an antmap atlas ({error})") from error


def _about(database: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM about")}


def _settings(stored: dict[str, Any]) -> Settings:
    paper = stored.pop("paper")
    return Settings(**stored, paper=paper and PaperSettings(**paper))


def read_result(path: Path) -> Result:
    with _opened(path) as database:
        about = _about(database)
        tables = {table: _read_table(database, table) for table in _TABLES}
        return Result(
            **tables, non_pages=about["non_pages"], settings=_settings(about["settings"]), notes=about["notes"]
        )


def read_ownership(path: Path) -> tuple[list[SourceRecord], dict[str, str]]:
    """The sources of a stored atlas, and the hashes of the files that were drawn from it."""
    with _opened(path) as database:
        return _read_table(database, "sources"), _about(database)["drawn"]
