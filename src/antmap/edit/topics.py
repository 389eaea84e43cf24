"""Renaming and merging topics. Neither moves a page on the map."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from antmap.common.errors import AntmapWarning, UsageError
from antmap.edit.commit import commit
from antmap.pipeline.describe import Changed
from antmap.pipeline.grouping import with_model
from antmap.records.history import Change
from antmap.records.topics import NO_SUBTOPIC, Topic, find_topic
from antmap.store.state import State

_LONGEST_NAME = 200  # ample for a heading; more is likely a text that was pasted by mistake


def rename(state: State, number: int | str, name: str) -> State:
    topic = find_topic(state.topics, number)
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(f"a name must have 1 to {_LONGEST_NAME} characters")
    topics = [replace(topic, name=name, is_renamed=True) if other is topic else other for other in state.topics]
    change = Change("rename", {"topic": topic.number, "name": name})
    return commit(state, state.replace(topics=topics), change, Changed())


def merge(state: State, numbers: Sequence[int | str]) -> tuple[State, int]:
    """Also returns the merged topic's number, which is the lowest of them. The parts live on as its subtopics."""
    chosen = {find_topic(state.topics, number).key for number in numbers}
    parts = [topic for topic in state.topics if topic.key in chosen]
    if len(parts) < 2 or any(part.subtopic is not None for part in parts):
        raise UsageError("merge takes two or more different topics, and no subtopics")
    old = state = with_model(state)
    assert state.model is not None
    joined = [part.topic for part in parts]
    number = joined[0]
    leaves = sorted(key for key in state.model.centres.leaf_keys if key[0] in joined)
    new_keys = {leaf: (number, subtopic) for subtopic, leaf in enumerate(leaves)}

    named = [part for part in parts if part.is_renamed]
    merged = Topic(number, name=named[0].name, is_renamed=True) if named else Topic(number)
    merged = replace(merged, colour=parts[0].colour)
    for part in named[1:]:
        if part.key not in new_keys:
            message = f"topic {part.number} is now part of {merged.name!r}, so the name {part.name!r} is gone"
            warnings.warn(message, AntmapWarning, stacklevel=3)
    others = [topic for topic in state.topics if topic.topic not in joined]
    subtopics = [
        replace(topic, topic=number, subtopic=new_keys[topic.key][1], colour="")
        for topic in state.topics
        if topic.key in new_keys
    ]

    pages = state.pages
    moved = np.flatnonzero(np.isin(pages.topic, joined))
    old_keys = zip(pages.topic[moved].tolist(), pages.subtopic[moved].tolist(), strict=True)
    state = state.replace(
        pages=pages.with_values(moved, topic=number, subtopic=[new_keys[key][1] for key in old_keys]),
        topics=[*others, merged, *subtopics],
        model=state.model.replace(centres=state.model.centres.renumbered(new_keys)),
        leftovers=None if state.leftovers in joined else state.leftovers,
        listings=None if state.listings in joined else state.listings,
    )
    changed = Changed(moved_pages=moved, topics=[(number, NO_SUBTOPIC)])
    return commit(old, state, Change("merge", {"topics": joined}), changed), number
