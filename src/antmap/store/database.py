"""A state to and from atlas.sqlite. Parts are read as they are used, and only assigned ones are written."""

import sqlite3
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from antmap.common.page import Skip
from antmap.common.settings import PaperSettings, Settings
from antmap.records.history import Change
from antmap.records.outcomes import LinkSuggestion
from antmap.records.pages import Pages
from antmap.records.revisions import Step
from antmap.records.sources import SourceRecord
from antmap.records.texts import Texts
from antmap.records.topics import Topic
from antmap.store.arrays import read_value, write_value
from antmap.store.page_rows import write_pages
from antmap.store.queries import read_columns, read_text, read_topics
from antmap.store.snapshot import Snapshot
from antmap.store.state import State
from antmap.store.tables import read_fact, read_records, write_fact, write_records

# Where each plain field of a state is stored: in a table of its own, in `arrays`, or in `about`.
_RECORDS = {
    "topics": Topic,
    "gaps": Topic,
    "skipped": Skip,
    "link_suggestions": LinkSuggestion,
    "history": Change,
    "steps": Step,
}
_ARRAYS = ("index", "rules", "model", "removals", "dead_links")
_FACTS = ("non_pages", "notes", "has_structure", "leftovers", "listings", "inputs", "topics_ever")


def load_state(snapshot: Snapshot) -> State:
    return State.deferred(partial(_read_field, snapshot, snapshot.path.parent.resolve()))


def _read_field(snapshot: Snapshot, folder: Path, name: str) -> Any:
    if name in _ARRAYS:
        return read_value(snapshot, name, get_type_hints(State)[name])
    with snapshot.reading() as database:
        match name:
            case "origin":
                return snapshot
            case "texts":
                return Texts(partial(read_text, snapshot))
            case "pages":
                return _checked(snapshot, read_columns(snapshot))
            case "sources":
                return [source.loaded_from(folder) for source in read_records(database, name, SourceRecord)]
            case "settings":
                values = read_fact(database, name)
                paper = values["paper"] and PaperSettings(**values["paper"])
                return Settings(**values | {"paper": paper, "stop_words": tuple(values["stop_words"])})
        return read_records(database, name, _RECORDS[name]) if name in _RECORDS else read_fact(database, name)


def _checked(snapshot: Snapshot, pages: Pages) -> Pages:
    keys = np.array([topic.key for topic in read_topics(snapshot)], np.int64).reshape(-1, 2)
    width = max(keys[:, 1].max(initial=0), pages.subtopic.max(initial=0)) + 2
    if not np.isin(pages.topic * width + pages.subtopic, keys @ [width, 1]).all():
        raise ValueError("a page is in no topic")
    if read_value(snapshot, "index.counts.shape", list)[0] != len(pages):
        raise ValueError("its index does not have a row for each page")
    return pages


def write_changes(database: sqlite3.Connection, state: State, folder: Path, stored: State | None = None) -> None:
    """Write a state into a database that holds one which it comes from, or a new state into an empty one.

    The file is to lie in `folder`. `stored` is the state that the database holds, if that is at hand.
    """
    sources = [source.stored_in(folder) for source in state.sources]
    changed = state.assigned()
    write_records(database, "sources", sources)
    for name, value in changed.items():
        if name in _RECORDS:
            write_records(database, name, value)
        elif name in _ARRAYS:
            write_value(database, name, value)
        elif name in _FACTS:
            write_fact(database, name, value)
        elif name == "settings":
            write_fact(database, name, asdict(value))
    # Last, since rows need Python, and so does the drawing that goes on beside the arrays.
    if "pages" in changed:
        write_pages(database, state.pages, state.texts, stored.pages if stored else None)
