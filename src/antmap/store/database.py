"""atlas.sqlite: the whole result, as plain tables and JSON."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, fields, replace
from itertools import starmap
from json.encoder import encode_basestring
from operator import attrgetter
from pathlib import Path
from typing import Any, get_origin

from antmap.errors import AntmapError, UsageError
from antmap.page import Skip
from antmap.result import ATLAS_FILE, LinkSuggestion, PlacedPage, Result, SourceRecord, Topic
from antmap.settings import PaperSettings, Settings

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"antm", "big")
_TABLES: dict[str, Any] = {
    "pages": PlacedPage,
    "topics": Topic,
    "skipped": Skip,
    "link_suggestions": LinkSuggestion,
    "sources": SourceRecord,
}
_FACTS = ("non_pages", "notes", "versions", "inputs", "changes", "topics_ever")
_COLUMN_TYPES: dict[Any, str] = {int: "INTEGER", int | None: "INTEGER", bool: "INTEGER", float: "REAL"}


@dataclass(frozen=True)
class Ownership:
    """What a writer must know about the atlas that it would replace."""

    sources: list[SourceRecord]
    changes: list[str]
    drawn: dict[str, str]  # the hash of each file that was drawn from it


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=int)


# json.dumps would spend most of its time setting itself up for each of these small cells.
_WRITERS: dict[Any, Callable[[Any], str]] = {
    list: lambda strings: f"[{','.join(map(encode_basestring, strings))}]",
    dict: lambda cells: _to_json(cells) if cells else "{}",
}


def _write_table(database: sqlite3.Connection, table: str, records: list[Any]) -> None:
    declared = fields(_TABLES[table])
    typed = ", ".join(f"{column.name} {_COLUMN_TYPES.get(column.type, 'TEXT')}" for column in declared)
    database.execute(f"CREATE TABLE {table} ({typed})")
    columns = []
    for column in declared:
        values, write = map(attrgetter(column.name), records), _WRITERS.get(get_origin(column.type))
        columns.append(map(write, values) if write else values)
    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(declared))})", zip(*columns, strict=True))


def _read_table(database: sqlite3.Connection, table: str, where: str = "1", *values: object) -> list[Any]:
    declared = fields(_TABLES[table])
    names = [column.name for column in declared]
    rows = database.execute(f"SELECT {', '.join(names)} FROM {table} WHERE {where} ORDER BY rowid", values)
    columns: list[Any] = list(zip(*rows, strict=True))
    for number, column in enumerate(declared[: len(columns)]):
        if get_origin(column.type) in _WRITERS:
            columns[number] = json.loads(f"[{','.join(columns[number])}]")
        elif column.type is bool:
            columns[number] = map(bool, columns[number])
    return list(starmap(_TABLES[table], zip(*columns, strict=True)))


def write_result(path: Path, result: Result, folder: Path, drawn: Callable[[], Mapping[str, str]]) -> None:
    """Write a new file that is to lie in `folder`. `drawn` is asked last for the hashes of the drawn files."""
    from antmap.store.arrays import write_index

    stored = replace(result, sources=[replace(source, folder=source.path_from(folder)) for source in result.sources])
    with closing(sqlite3.connect(path)) as database, database:
        # The file is renamed into place when it is whole, so it needs no journal.
        database.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            "CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT); BEGIN"
        )
        for table in _TABLES:
            _write_table(database, table, getattr(stored, table))
        write_index(database, result.contents)
        about = {name: getattr(result, name) for name in _FACTS} | {
            "settings": asdict(result.settings),
            "drawn": drawn(),
        }
        database.executemany("INSERT INTO about VALUES (?, ?)", [(key, _to_json(about[key])) for key in about])


def atlas_file(path: str | os.PathLike[str]) -> Path:
    """The file that the user means by an output folder, or by the file itself."""
    given = Path(path).expanduser()
    file = given / ATLAS_FILE if given.is_dir() else given
    if not file.exists():
        raise UsageError(f"no atlas at {given}")
    return file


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
    except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
        raise AntmapError(f"{path} is damaged, or is not an antmap atlas ({str(error)[:100]})") from error


def _about(database: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM about")}


def _settings(stored: dict[str, Any]) -> Settings:
    paper, stop_words = stored.pop("paper"), stored.pop("stop_words")
    return Settings(**stored, paper=paper and PaperSettings(**paper), stop_words=tuple(stop_words))


def read_result(path: Path) -> Result:
    from antmap.store.arrays import read_index

    with _opened(path) as database:
        about = _about(database)
        tables: dict[str, Any] = {table: _read_table(database, table) for table in _TABLES}
        result = Result(**tables, **{name: about[name] for name in _FACTS}, settings=_settings(about["settings"]))
        result.index = read_index(database, len(result.pages))
        if {(page.topic, page.subtopic) for page in result.pages} - {(t.topic, t.subtopic) for t in result.topics}:
            raise ValueError("a page is in no topic")
    here = path.parent.resolve()
    result.sources = [replace(s, folder=s.folder and os.path.normpath(here / s.folder)) for s in result.sources]
    return result


def read_topics(path: Path) -> list[Topic]:
    with _opened(path) as database:
        return _read_table(database, "topics")


def read_pages(path: Path, column: str, values: Iterable[object]) -> list[PlacedPage]:
    """The pages that have one of these values in a column, without the cost of reading all."""
    with _opened(path) as database:
        listed = list(values)
        return _read_table(database, "pages", f"{column} IN ({', '.join('?' * len(listed))})", *listed)


def read_skips(path: Path, id: str) -> list[Skip]:
    with _opened(path) as database:
        return _read_table(database, "skipped", "id = ?", id)


def read_ownership(path: Path) -> Ownership:
    with _opened(path) as database:
        about = _about(database)
        return Ownership(_read_table(database, "sources"), about["changes"], about["drawn"])
