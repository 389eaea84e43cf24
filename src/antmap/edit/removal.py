"""Removing pages by hand. They do not come back with their source."""

from dataclasses import replace

import numpy as np

from antmap.common.errors import UsageError
from antmap.edit.commit import commit
from antmap.edit.forgetting import without_pages
from antmap.edit.relabel import changed_by, keys_of, with_centres_of
from antmap.pipeline.grouping import with_model
from antmap.records.history import Change
from antmap.records.sources import with_all_captures
from antmap.records.topics import NO_SUBTOPIC, find_topic
from antmap.store.state import State


def remove(old: State, ids: list[str], numbers: list[int | str]) -> State:
    """Remove these pages, and these topics or subtopics with all of theirs."""
    if not ids and not numbers:
        raise UsageError("give the ids of the pages to remove, or a topic")
    doomed = {find_topic([*old.topics, *old.gaps], number).key for number in numbers}
    by_id = np.array([old.row_of(id) for id in ids], np.int64)
    rows = np.unique(np.concatenate([by_id, *map(old.pages.rows_in, doomed)]))
    if len(rows) == len(old.pages):
        raise UsageError("that would remove every page, and an atlas cannot be empty")
    old = with_model(old)
    state, outdated = without_pages(old, rows)
    state = with_centres_of(state, keys_of(old.pages, rows)).replace(
        topics=[topic for topic in old.topics if topic.key not in doomed and (topic.topic, NO_SUBTOPIC) not in doomed],
        gaps=[gap for gap in old.gaps if gap.key not in doomed],
        removals=old.removals.with_pages(old.pages, old.index, rows, with_all_captures(old.sources)),
    )
    changed = changed_by(old.pages.take(rows), state, np.zeros(0, np.int64), outdated)
    removed = old.pages.take(rows).as_given().id.tolist()
    change = Change("remove", {"pages": removed}, removed=removed)
    return commit(old, state, change, replace(changed, has_lost_pages=len(rows) > 0))
