"""What the model learns from the pages that the user placed.

A few pages hardly move the centre of a large topic. So those that the centres would put elsewhere get small centres of
their own, the lessons, and a page that is nearer to a lesson than to any topic goes where the lesson's pages are.
"""

import numpy as np

from antmap.common.arrays import Ints, Sparse, members, spread_sample
from antmap.model.centres import TopicCentres, group_sums
from antmap.model.model import Model
from antmap.partition.linkage import merge_groups
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC

_MOST_PINNED = 20_000  # bounds the time that each edit spends on them
_MOST_A_TOPIC = 500  # average link takes time by the cube


def with_lessons(model: Model, pages: Pages, index: Index) -> Model:
    pinned = np.flatnonzero(pages.is_pinned)
    if not len(pinned):
        return model.replace(lessons=None) if model.lessons else model
    pinned = pinned[~pages.is_listing[pinned]]  # they follow their links, not their words
    pinned = np.unique(index.originals[pinned])
    if not len(pinned):
        return model.replace(lessons=None)
    pinned = pinned[spread_sample(len(pinned), _MOST_PINNED)]
    rows = model.transform(pages, index, pinned).joined
    centres = model.centres
    homes = centres.numbers.searchsorted(pages.topic[pinned])
    nearest, fit = centres.of_topics.nearest(rows, np.where(index.is_fitted[pinned], homes, -1))
    missed = np.flatnonzero(nearest != homes)
    if not len(missed):
        return model.replace(lessons=None)

    taught = []
    lessons = []
    topics: list[int] = []
    for group in members(np.unique(homes[missed], return_inverse=True)[1]):
        own = missed[group[spread_sample(len(group), _MOST_A_TOPIC)]]
        # Pages share a lesson if they are as alike as those of a topic, which is about the square of their fit to it.
        labels = _alike(rows[own], float(np.median(fit[own])) ** 2)
        taught.append(own)
        lessons.append(len(topics) + labels)
        topics += [int(pages.topic[pinned[own[0]]])] * (int(labels.max()) + 1)
    sums = group_sums(rows[np.concatenate(taught)], np.concatenate(lessons), len(topics))
    no_subtopics = np.full(len(topics), NO_SUBTOPIC)
    return model.replace(lessons=TopicCentres(np.array(topics), no_subtopics, sums, centres.word_features))


def _alike(rows: Sparse, least_cosine: float) -> Ints:
    return merge_groups((rows @ rows.T).toarray(), np.ones(rows.shape[0]), least_cosine)
