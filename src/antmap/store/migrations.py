"""The tables of atlas.sqlite, and the steps that bring an older file up to them. docs/atlas-format.md describes both.

Released steps never change. A new format adds a function to `_STEPS`, which new files pass through as well.
"""

import json
import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any

from antmap.common import urls
from antmap.text.scripts import main_script

APPLICATION_ID = int.from_bytes(b"antm", "big")

_TOPIC_COLUMNS = """
    topic INTEGER, subtopic INTEGER, name TEXT, pages INTEGER, keywords JSON TEXT, typical_pages JSON TEXT,
    is_renamed BOOLEAN, links_inside INTEGER, links_outside INTEGER, orphans INTEGER, colour TEXT,
    description TEXT, is_category BOOLEAN, is_made_by_hand BOOLEAN
"""
_FORMAT_2 = f"""
CREATE TABLE page_data (
    key INTEGER PRIMARY KEY, id TEXT, url TEXT, title TEXT, topic INTEGER, subtopic INTEGER, confidence REAL,
    x INTEGER, y INTEGER, language TEXT, date TEXT, word_count INTEGER, duplicate_of TEXT, flags JSON TEXT,
    source TEXT, excerpt TEXT, words JSON TEXT, similar JSON TEXT, links_in INTEGER, links_out INTEGER,
    fits_section TEXT, file TEXT, kept JSON TEXT, position INTEGER, has_text BOOLEAN,
    site TEXT, published TEXT, kind TEXT, translation_of TEXT, why TEXT, flag_strength REAL, is_pinned BOOLEAN
);
CREATE TABLE topics ({_TOPIC_COLUMNS});
CREATE TABLE gaps ({_TOPIC_COLUMNS});
CREATE VIEW pages AS
    SELECT page_data.*, main.name AS topic_name, coalesce(part.name, '') AS subtopic_name FROM page_data
    LEFT JOIN topics AS main ON main.topic = page_data.topic AND main.subtopic IS NULL
    LEFT JOIN topics AS part ON part.topic = page_data.topic AND part.subtopic = page_data.subtopic;
CREATE TABLE texts (key INTEGER PRIMARY KEY, zstd BLOB);
CREATE TABLE skipped (id TEXT, reason TEXT, source TEXT, status INTEGER, leads_to TEXT, date TEXT);
CREATE TABLE link_suggestions (page TEXT, other TEXT, similarity REAL);
CREATE TABLE sources (name TEXT, key TEXT, locations JSON TEXT, folder TEXT, file TEXT, choices JSON TEXT);
CREATE TABLE history (
    command TEXT, details JSON TEXT, time TEXT, added JSON TEXT, updated JSON TEXT, removed JSON TEXT,
    revision INTEGER
);
CREATE TABLE steps (revision INTEGER, zstd BLOB);
CREATE TABLE about (key TEXT PRIMARY KEY, value JSON TEXT);
CREATE TABLE arrays (
    name TEXT, part INTEGER, type TEXT, shape JSON TEXT, crc32 INTEGER, data BLOB, PRIMARY KEY (name, part)
);
"""

_TABLES_OF_FORMAT_1 = ("pages", "topics", "skipped", "link_suggestions", "sources", "about", "arrays")
_COPY_FORMAT_1 = """
INSERT INTO page_data SELECT
    rowid, id, url, title, topic, subtopic, confidence, x, y, language, date, word_count, duplicate_of, flags,
    source, excerpt, words, similar, links_in, links_out, fits_section, file, kept, position, 0,
    site_of(url, source), '', 'content', '', '', 0, 0 FROM old_pages;
INSERT INTO topics SELECT *, '', '', 0, 0 FROM old_topics ORDER BY rowid;
INSERT INTO skipped SELECT *, 0, '', '' FROM old_skipped ORDER BY rowid;
INSERT INTO link_suggestions SELECT * FROM old_link_suggestions ORDER BY rowid;
INSERT INTO arrays SELECT
    CASE name WHEN 'templates' THEN 'rules.templates.keys' WHEN 'stop_words' THEN 'rules.stop_words'
        ELSE 'index.' || name END,
    rowid - (SELECT min(rowid) FROM old_arrays AS first WHERE first.name = old_arrays.name),
    type, shape, crc32, data FROM old_arrays;
INSERT INTO arrays SELECT 'index.copies', part, type, shape, crc32, data FROM arrays WHERE name = 'index.originals';
"""
_NO_STRUCTURE_IN_FORMAT_1 = "These pages show no topic structure: they share words no more than by chance."


def index_pages(database: sqlite3.Connection) -> None:
    """Once the table has its first rows, which is quicker than to keep up with each."""
    database.execute("CREATE INDEX IF NOT EXISTS page_ids ON page_data (id)")
    for event in "insert", "update", "delete":
        database.execute(
            f"CREATE TRIGGER IF NOT EXISTS page_{event} AFTER {event} ON page_data "
            "BEGIN DELETE FROM about WHERE key = 'has_column_copies'; END"
        )


def _from_1_to_2(database: sqlite3.Connection) -> None:
    """Format 1 has neither a model nor texts. All that it has is carried over as it is."""
    for table in _TABLES_OF_FORMAT_1:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    database.create_function("site_of", 2, lambda url, source: urls.site(url) or source)
    database.executescript(f"{_FORMAT_2} {_COPY_FORMAT_1}")
    index_pages(database)
    about = {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM old_about")}
    for revision, sentence in enumerate(about.pop("changes"), 1):
        command, details = _change_of(sentence)
        change = command, json.dumps(details), revision
        database.execute("INSERT INTO history VALUES (?, ?, '', '[]', '[]', '[]', ?)", change)

    for name, key, folder in database.execute("SELECT * FROM old_sources ORDER BY rowid").fetchall():
        last_name = re.sub(r" \(\d+\)$", "", name).rpartition("/")[2]
        is_file = folder and "." in last_name and last_name != folder.rpartition("/")[2]
        row = name, key, json.dumps([key]), folder, last_name if is_file else ""
        database.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?, '{}')", row)

    about["undo"] = "0"
    about["listings"] = None
    settings = about["settings"]
    _add_arrays_of_format_2(database, settings["model"] or "", about.pop("versions"))
    settings |= {"embed": settings["model"] is not None, "keep_text": True}
    about["has_structure"] = _NO_STRUCTURE_IN_FORMAT_1 not in about["notes"]
    about["notes"] = [note for note in about["notes"] if note != _NO_STRUCTURE_IN_FORMAT_1]
    other = database.execute("SELECT topic FROM topics WHERE name = 'Other results' AND subtopic IS NULL").fetchone()
    about["leftovers"] = other[0] if other and settings["query"] is not None else None
    database.executemany("INSERT INTO about VALUES (?, ?)", [(key, json.dumps(about[key])) for key in about])
    for table in _TABLES_OF_FORMAT_1:
        database.execute(f"DROP TABLE old_{table}")


def _change_of(sentence: str) -> tuple[str, dict[str, Any]]:
    """Format 1 kept each change as one of four sentences."""
    if found := re.fullmatch(r"topic (\S+) renamed to (.*)", sentence):
        return "rename", {"topic": found[1], "name": found[2]}
    if found := re.fullmatch(r"topics (.*) merged", sentence):
        return "merge", {"topics": [int(number) for number in found[1].split(", ")]}
    if found := re.fullmatch(r"regrouped into (\d+) topics", sentence):
        return "regroup", {"topics": int(found[1])}
    if found := re.fullmatch(r"(\d+) pages added or updated and (\d+) removed #(\w+)", sentence):
        return "add", {"incoming": int(found[1]), "removed": int(found[2]), "stamp": found[3]}
    raise ValueError(f"an unknown change: {sentence}")


def _add_arrays_of_format_2(database: sqlite3.Connection, encoder: str, versions: dict[str, str]) -> None:
    def add(name: str, kind: str, shape: list[int], data: bytes) -> None:
        row = name, kind, json.dumps(shape), zlib.crc32(data), data
        database.execute("INSERT INTO arrays VALUES (?, 0, ?, ?, ?, ?)", row)

    pages = database.execute("SELECT url, title || ' ' || excerpt, language FROM page_data").fetchall()
    parts = database.execute("SELECT data FROM arrays WHERE name = 'index.vocabulary' ORDER BY part")
    terms = len(json.loads(b"".join(data for (data,) in parts)))
    [keys] = json.loads(database.execute("SELECT shape FROM arrays WHERE name = 'rules.templates.keys'").fetchone()[0])
    hosts = Counter(urls.host(url) for url, _, _ in pages)
    votes = Counter((main_script(text), language) for _, text, language in pages)
    values = {
        "index.counts.shape": [len(pages), terms],
        "rules.templates.sites": sorted(host for host, count in hosts.items() if count >= 3),
        "rules.languages.usual": {script: language for (script, language), _ in reversed(votes.most_common())},
        "rules.languages.found": sorted({language for _, language in votes}),
        "rules.encoder": encoder,
        "rules.regression": None,
        "rules.versions": versions,
        "model": None,
        "dead_links.texts": [],
    }
    for name, value in values.items():
        add(name, "json", [], json.dumps(value).encode())
    add("removals.marks", "<i8", [0], b"")
    for name, kind in ("keys", "<i8"), ("targets", "<i4"), ("anchors", "<i4"), ("in_menu", "|b1"):
        add(f"dead_links.{name}", kind, [0], b"")
    add("rules.widgets", "<u8", [0], b"")
    add("index.is_plain_word", "|b1", [terms], b"\x01" * terms)
    add("index.structure.is_code", "|b1", [len(pages)], bytes(len(pages)))
    for links in "listed", "crumbs", "alternates":
        add(f"index.structure.{links}.counts", "<i8", [len(pages)], bytes(8 * len(pages)))
        add(f"index.structure.{links}.targets", "<i8", [0], b"")
        add(f"index.structure.{links}.anchors", "<i4", [0], b"")
        add(f"index.structure.{links}.anchor_texts", "json", [], b'[""]')
    add("index.is_fitted", "|b1", [len(pages)], bytes(len(pages)))
    # Format 1 took each of its templates to be on all pages.
    add("rules.templates.frequencies", "<i8", [keys], (len(pages) + 10).to_bytes(8, "little") * keys)
    add("rules.templates.is_site_wide", "|b1", [keys], b"\x01" * keys)


_STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_1_to_2}  # by the format that each starts from
FORMAT_VERSION = max(_STEPS) + 1


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Bring a database that nobody else uses from a format to the present one."""
    for step in range(version, FORMAT_VERSION):
        _STEPS[step](database)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def create_tables(database: sqlite3.Connection) -> None:
    # Large pages suit the arrays and the texts, which are most of the file.
    database.executescript(f"PRAGMA page_size = 16384; PRAGMA application_id = {APPLICATION_ID}; {_FORMAT_2}")
    migrate(database, 2)
