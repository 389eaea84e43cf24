"""New subjects among added pages. The model gains centres and words for them, and keeps all that it had."""

import numpy as np

from antmap.common.arrays import Ints, distinct
from antmap.model.fitting import sample_to_fit, with_new_topics, with_terms_of
from antmap.partition.newcomers import LEAST_NEW_TOPIC, find_new_topics
from antmap.pipeline.predict import label_by_model
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State


def found_topics(state: State, newcomers: Ints) -> State:
    """Give those `newcomers` that fit no topic, and are alike, topics of their own. None of them is a copy."""
    if len(newcomers) < LEAST_NEW_TOPIC:
        return state
    assert state.model is not None
    pages = state.pages
    index = state.index
    others = np.setdiff1d(distinct(index.originals[~pages.is_listing | index.is_fitted]), newcomers, assume_unique=True)
    # Of a huge atlas, a sample and the fitted pages, which stand for the smallest topics too.
    others = distinct(np.concatenate([sample_to_fit(index, others, 1), others[index.is_fitted[others]]]))
    rows = with_terms_of(state.model, index, newcomers).transform(pages, index, np.concatenate([others, newcomers]))
    found = find_new_topics(rows.joined, np.unique(pages.topic[others], return_inverse=True)[1], state.settings.seed)
    founders = newcomers[found >= 0]
    if not len(founders):
        return state

    topics = state.topics_ever + found[found >= 0]
    model = with_new_topics(state.model, pages, index, founders, topics)
    pages = pages.with_values(founders, topic=topics, subtopic=NO_SUBTOPIC)
    if (found < 0).any():
        pages = label_by_model(state.replace(pages=pages), model, pages, index, newcomers[found < 0])
    is_fitted = index.is_fitted.copy()
    is_fitted[founders] = True
    # The old pages have nothing in the dimensions of the new words.
    old_width = len(state.model.basis.mean)
    vectors = np.insert(index.vectors, [old_width] * (len(model.basis.mean) - old_width), 0, axis=1)
    index = index.replace(is_fitted=is_fitted, vectors=vectors)
    return state.replace(pages=pages, index=index, model=model, topics_ever=int(topics.max()) + 1)
