"""Giving pages other topics, so that the model's centres follow."""

import numpy as np

from antmap.common.arrays import Ints
from antmap.edit.forgetting import outdated_by
from antmap.model.centres import TopicCentres
from antmap.model.fitting import leaves_of
from antmap.pipeline.describe import Changed
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC, TopicKey
from antmap.store.state import State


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
    return state, changed_in(state, leaves, outdated.names)


def changed_in(state: State, leaves: set[TopicKey], outdated_names: set[TopicKey]) -> Changed:
    """After pages have left or joined these leaves. A name stays for as long as it is true of some page."""
    numbers = {topic for topic, _ in leaves}
    keys = leaves | {(number, NO_SUBTOPIC) for number in numbers}
    return Changed(
        moved_pages=np.flatnonzero(np.isin(state.pages.topic, list(numbers))),
        topics=keys,
        same_names={topic.key for topic in state.topics if topic.key in keys} - outdated_names,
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
