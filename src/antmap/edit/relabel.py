"""Giving pages other topics, so that the model's centres follow."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from antmap.common.arrays import Ints
from antmap.edit.forgetting import Outdated, outdated_by
from antmap.model.centres import TopicCentres
from antmap.model.fitting import leaves_of
from antmap.pipeline.describe import Changed
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC, TopicKey
from antmap.store.state import State

# A topic is described again when this share of its pages changes at once, and when its size passes a step.
_NOTICEABLE = 0.05
_STEP = 1.1


def keys_of(pages: Pages, rows: Ints) -> set[TopicKey]:
    """The leaves in which some pages lie."""
    return set(zip(pages.topic[rows].tolist(), pages.subtopic[rows].tolist(), strict=True))


def relabelled(old: State, rows: Ints, topics: Ints, subtopics: Ints) -> tuple[State, Changed]:
    """These pages, and no others, in these topics and subtopics. Their cells are left to the caller."""
    pages = old.pages.with_values(rows, topic=topics, subtopic=subtopics)
    index = old.index.with_families_parted(leaves_of(pages)[1])
    is_fitted = index.is_fitted.copy()
    is_fitted[rows] |= ~pages.is_listing[rows]
    leaves = keys_of(old.pages, rows) | keys_of(pages, rows)
    state = with_centres_of(old.replace(pages=pages, index=index.replace(is_fitted=is_fitted)), leaves)
    state = state.replace(topics_ever=max(old.topics_ever, int(pages.topic.max()) + 1))

    is_unmoved = (pages.topic == old.pages.topic) & (pages.subtopic == old.pages.subtopic)
    outdated = outdated_by(old, stay_in_topic=pages.topic == old.pages.topic, stay_in_subtopic=is_unmoved)
    moved = np.flatnonzero(~is_unmoved)
    changed = changed_by(old.pages.take(moved), state, moved, outdated)
    kin = np.flatnonzero(np.isin(old.index.originals, old.index.originals[rows]))
    return state, replace(changed, moved_pages=np.union1d(changed.moved_pages, kin))


def _sizes(pages: Pages) -> Counter[TopicKey]:
    """Of each topic and subtopic."""
    if not len(pages):
        return Counter()
    keys, leaves = leaves_of(pages)
    sizes = Counter[TopicKey]()
    for (topic, subtopic), size in zip(keys.tolist(), np.bincount(leaves).tolist(), strict=True):
        sizes.update(dict.fromkeys({(topic, subtopic), (topic, NO_SUBTOPIC)}, size))
    return sizes


def changed_by(left: Pages, state: State, joined: Ints, outdated: Outdated) -> Changed:
    """What must be worked out again after some pages have `left` their places, and some rows have `joined` others.

    A few pages change next to nothing in a large topic. A name stays for as long as it is true of some page.
    """
    sizes = _sizes(state.pages)
    losses = _sizes(left)
    gains = _sizes(state.pages.take(joined))
    keys = {key for key in outdated.keywords if sizes[key]}
    for key in (key for key in losses | gains if sizes[key]):
        before = sizes[key] - gains[key] + losses[key]
        is_past_a_step = not before or int(math.log(before, _STEP)) != int(math.log(sizes[key], _STEP))
        if is_past_a_step or gains[key] + losses[key] >= _NOTICEABLE * sizes[key]:
            keys.add(key)
    return Changed(
        moved_pages=np.unique(np.concatenate([joined, *map(state.pages.rows_in, keys)])),
        topics=keys,
        same_names={topic.key for topic in state.topics if topic.key in keys} - outdated.names,
    )


def with_centres_of(state: State, leaves: set[TopicKey]) -> State:
    """With the centres of these leaves summed again. One that has lost all its fitted pages is fitted to the others."""
    assert state.model is not None
    pages = state.pages
    index = state.index
    is_fitted = index.is_fitted.copy()
    keys = []
    groups = []
    for topic, subtopic in sorted(leaves):
        rows = np.flatnonzero((pages.topic == topic) & (pages.subtopic == subtopic))
        if len(rows):
            if not is_fitted[rows].any():
                is_fitted[rows] = ~pages.is_listing[rows]
            keys.append((topic, subtopic))
            groups.append(rows[is_fitted[rows] & (index.originals[rows] == rows)])
    centres = state.model.centres
    centres = centres.only(np.array([key not in leaves for key in centres.leaf_keys]))
    if keys:
        joined = state.model.transform(pages, index, np.concatenate(groups)).joined
        labels = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        centres = centres.followed_by(TopicCentres.fit(joined, labels, np.array(keys), centres.word_features))
    return state.replace(index=index.replace(is_fitted=is_fitted), model=state.model.replace(centres=centres))
