"""From the topics that a method finds to a whole atlas, with its model."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Ints, to_bytes
from antmap.model.fitting import Vectoriser, fit_model, fit_vectoriser, leaves_of
from antmap.pipeline.describe import AtHand, Changed, describe
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State


@dataclass(frozen=True)
class Grouping:
    """What a method finds, for each page."""

    topics: Ints  # from 0, without gaps
    subtopics: Ints
    vectors: Ints  # a byte a dimension
    leftovers: int | None = None  # the topic that only gathers pages which are like no other
    has_structure: bool = True


def _with_fitted_model(state: State, vectoriser: Vectoriser, vectors: Ints) -> State:
    index = state.index.replace(vectors=vectors, is_fitted=np.ones(len(vectors), bool))
    return state.replace(index=index, model=fit_model(vectoriser, state.pages, len(state.sources) > 1))


def with_topics(state: State, grouping: Grouping, vectoriser: Vectoriser, at_hand: AtHand) -> State:
    """The state with new topics, a model fitted to them, and all that follows from those."""
    state = state.replace(
        pages=state.pages.replace(topic=grouping.topics, subtopic=grouping.subtopics),
        topics=[],
        topics_ever=int(grouping.topics.max()) + 1,
        leftovers=grouping.leftovers,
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
    vectoriser, _, vectors = fit_vectoriser(state.pages, state.index, state.settings, state.rules)
    row_of = vectoriser.originals.searchsorted(state.index.originals)
    return _with_fitted_model(state, vectoriser, to_bytes(vectors)[row_of])
