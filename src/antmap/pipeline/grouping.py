"""From the topics that a method finds to a whole atlas, with its model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Ints, to_bytes
from antmap.model.fitting import Vectoriser, fit_model, fit_vectoriser, leaves_of
from antmap.pipeline.describe import AtHand, Changed, describe
from antmap.records.topics import NO_SUBTOPIC, Topic
from antmap.sites.groups import find_isolated
from antmap.store.state import State


@dataclass(frozen=True)
class Grouping:
    """What a method finds, for each page."""

    topics: Ints  # from 0; only the number of a category may be left out
    subtopics: Ints
    vectors: Ints  # a byte a dimension
    leftovers: int | None = None  # the topic that only gathers pages which are like no other
    listings: int | None = None  # the topic of the listings that list no one topic
    has_structure: bool = True
    categories: Sequence[Topic] = ()  # numbered from 0


def _with_fitted_model(state: State, vectoriser: Vectoriser, vectors: Ints) -> State:
    index = state.index.replace(vectors=vectors, is_fitted=np.isin(state.index.originals, vectoriser.fitted))
    return state.replace(
        index=index, model=fit_model(vectoriser, state.pages, len(state.sources) > 1, find_isolated(index))
    )


def with_topics(state: State, grouping: Grouping, vectoriser: Vectoriser, at_hand: AtHand) -> State:
    """The state with new topics, a model fitted to them, and all that follows from those."""
    filled = set(np.unique(grouping.topics).tolist())
    state = state.replace(
        pages=state.pages.replace(topic=grouping.topics, subtopic=grouping.subtopics),
        topics=[category for category in grouping.categories if category.topic in filled],
        gaps=[category for category in grouping.categories if category.topic not in filled],
        topics_ever=max(max(filled) + 1, len(grouping.categories)),
        leftovers=grouping.leftovers,
        listings=grouping.listings,
        has_structure=grouping.has_structure,
    )
    state = _with_fitted_model(state, vectoriser, grouping.vectors)
    leaves = [(topic, subtopic) for topic, subtopic in leaves_of(state.pages)[0].tolist()]
    keys = {*leaves, *((topic, NO_SUBTOPIC) for topic, _ in leaves)}
    return describe(state, Changed(new_pages=np.arange(len(state.pages)), topics=keys), at_hand)


def with_model(state: State) -> State:
    """The state itself, or for an atlas of format 1 one with a model fitted to its topics as they are."""
    if state.model:
        return state
    fitted = state.index.leaders
    vectoriser, vectors = fit_vectoriser(state.pages, state.index, fitted, state.settings, state.rules)
    _, vectors = vectoriser.joined(vectoriser.with_anchors, vectors, slice(None))
    return _with_fitted_model(state, vectoriser, to_bytes(vectors)[fitted.searchsorted(state.index.originals)])
