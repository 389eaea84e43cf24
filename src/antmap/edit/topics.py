"""Renaming and merging topics and subtopics."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from antmap.common.errors import AntmapWarning, UsageError
from antmap.edit.commit import commit
from antmap.edit.moves import with_moves
from antmap.pipeline.describe import Changed
from antmap.pipeline.grouping import with_model
from antmap.records.history import Change
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey, checked_name, find_topic
from antmap.store.state import State


def with_name(state: State, topic: Topic, name: str) -> State:
    """The state with the user's name for one of its topics, subtopics or gaps."""
    named = replace(topic, name=checked_name(name), is_renamed=True)
    if topic in state.gaps:
        return state.replace(gaps=[named if gap.key == topic.key else gap for gap in state.gaps])
    return state.replace(topics=[named if other.key == topic.key else other for other in state.topics])


def rename(state: State, number: int | str, name: str) -> State:
    topic = find_topic([*state.topics, *state.gaps], number)
    change = Change("rename", {"topic": topic.number, "name": checked_name(name)})
    return commit(state, with_name(state, topic, name), change, Changed())


def merge(old: State, numbers: Sequence[int | str]) -> tuple[State, TopicKey]:
    """Also returns the key of what they have become: the first of the topics, or else the first of the subtopics."""
    chosen = {find_topic(old.topics, number).key for number in numbers}
    topics = [topic for topic in old.main_topics if topic.key in chosen]
    subtopics = [topic for topic in old.topics if topic.key in chosen and topic.subtopic is not None]
    if len(chosen) < 2:
        raise UsageError("merge takes two or more different topics or subtopics")
    for part in subtopics:
        if (part.topic, NO_SUBTOPIC) in chosen:
            raise UsageError(f"{part.number} is part of topic {part.topic} already")
    old = state = with_model(old)
    target = (topics or subtopics)[0].key
    steps = []
    if len(topics) > 1:
        state, changed = _join_topics(state, topics)
        steps.append(changed)
    if subtopics:
        state, changed = _join_subtopics(state, target, subtopics)
        steps.append(changed)
    changed = Changed(
        moved_pages=np.unique(np.concatenate([state.pages.rows_in(target), *(step.moved_pages for step in steps)])),
        topics={target, *(key for step in steps for key in step.topics)},
        same_names=set(steps[-1].same_names) - {target},
    )
    joined = [*(topic.topic for topic in topics), *(part.number for part in subtopics)]
    return commit(old, state, Change("merge", {"topics": joined}), changed), target


def _with_first_name(merged: Topic, parts: list[Topic], surviving: Collection[TopicKey] = ()) -> Topic:
    """With the first name that the user gave to one of the parts. Those that are `surviving` keep theirs too."""
    named = [part for part in parts if part.is_renamed]
    if not named:
        return merged
    first = next((part for part in named if part.is_category), named[0])
    for part in named:
        if part is not first and part.key not in surviving:
            message = f"topic {part.number} is now part of {first.name!r}, so the name {part.name!r} is gone"
            warnings.warn(message, AntmapWarning, stacklevel=5)
    return replace(
        merged, name=first.name, is_renamed=True, description=first.description, is_category=first.is_category
    )


def _join_subtopics(state: State, target: TopicKey, parts: list[Topic]) -> tuple[State, Changed]:
    """Siblings stay on their cells. Pages of another topic go to free cells in the target."""
    leaving = [part for part in parts if part.key != target]
    records = {topic.key: topic for topic in state.topics}
    if target[1] == NO_SUBTOPIC:
        return _adopt_subtopics(state, records[target], leaving)
    records[target] = _with_first_name(records[target], parts)
    rows = np.concatenate([state.pages.rows_in(part.key) for part in leaving])
    topics = [topic for topic in records.values() if topic not in leaving]
    return with_moves(state.replace(topics=topics), {target: rows}, is_by_hand=False)


def _adopt_subtopics(state: State, topic: Topic, parts: list[Topic]) -> tuple[State, Changed]:
    """They live on as subtopics of another topic. If that had none, its own pages become the first."""
    last = int(state.pages.subtopic[state.pages.rows_in(topic.key)].max())
    adopted = [topic, *parts] if last == NO_SUBTOPIC else parts
    records = [_as_subtopic(part, (topic.topic, last + place)) for place, part in enumerate(adopted, 1)]
    rows = [state.pages.rows_in(part.key) for part in adopted]
    state = state.replace(topics=[*(other for other in state.topics if other not in parts), *records])
    return with_moves(state, dict(zip((record.key for record in records), rows, strict=True)), is_by_hand=False)


def _as_subtopic(topic: Topic, key: TopicKey) -> Topic:
    return replace(topic, topic=key[0], subtopic=key[1], colour="", is_category=False, is_made_by_hand=False)


def _join_topics(state: State, parts: list[Topic]) -> tuple[State, Changed]:
    """They take the lowest of their numbers, and live on as its subtopics. No page moves."""
    assert state.model is not None
    joined = [part.topic for part in parts]
    number = joined[0]
    leaves = sorted(key for key in state.model.centres.leaf_keys if key[0] in joined)
    new_keys = {leaf: (number, subtopic) for subtopic, leaf in enumerate(leaves)}

    merged = _with_first_name(Topic(number, colour=parts[0].colour), parts, surviving=new_keys)
    others = [topic for topic in state.topics if topic.topic not in joined]
    subtopics = [_as_subtopic(topic, new_keys[topic.key]) for topic in state.topics if topic.key in new_keys]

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
    return state, Changed(moved_pages=moved, topics=[(number, NO_SUBTOPIC)])
