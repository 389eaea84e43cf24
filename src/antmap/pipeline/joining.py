"""The pages that did not shape the topics: listings, and in a huge pile all but a sample. They join the others."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from antmap.common.arrays import Floats, Ints, in_batches, largest_first, members, spread_sample, to_bytes, unit_rows
from antmap.model.centres import TopicCentres
from antmap.model.fitting import Vectoriser, leaves_in
from antmap.model.model import PAGES_AT_ONCE, Model
from antmap.parallel import map_threads
from antmap.partition.kmeans import group_sums
from antmap.partition.subtopics import MOST_SAMPLED, find_subtopics
from antmap.pipeline.subjects import Subjects
from antmap.records.topics import NO_SUBTOPIC
from antmap.sites.groups import listed_pages
from antmap.sites.listings import NO_TOPIC, listed_topics
from antmap.store.state import State
from antmap.vectors.neighbours import nearest_among, nearest_others
from antmap.vectors.scents import build_space

_NEIGHBOURS_AMONG = 4000  # pages of a subtopic; more would take time by the square


@dataclass(frozen=True)
class Joined:
    """For every page. Copies and translations have the values of their originals."""

    topics: Ints
    subtopics: Ints
    vectors: Ints  # a byte a dimension
    guides: Ints  # a row of the fitted pages: the page itself, or the most similar one of its topic
    homeless: Ints  # the listings that list no one topic


def join(state: State, vectoriser: Vectoriser, subjects: Subjects, fitted_vectors: Floats) -> Joined:
    """A page goes to the nearest centre, and a listing to the topic that it lists."""
    index = state.index
    fitted = vectoriser.fitted
    topics = np.full(len(state.pages), NO_TOPIC)
    subtopics = np.full(len(topics), NO_SUBTOPIC)
    guides = np.zeros(len(topics), np.int64)
    vectors = np.zeros((len(topics), fitted_vectors.shape[1]), np.int8)
    topics[fitted] = subjects.topics
    subtopics[fitted] = subjects.subtopics
    guides[fitted] = np.arange(len(fitted))
    vectors[fitted] = to_bytes(fitted_vectors)

    others = np.setdiff1d(index.leaders, fitted, assume_unique=True)
    listings = others[state.pages.is_listing[others]]
    rest = others[~state.pages.is_listing[others]]
    model = Model.deferred(partial(getattr, vectoriser))  # the half of it that gives vectors
    if len(rest):
        keys, leaves = leaves_in(subjects.topics, subjects.subtopics)
        centres = TopicCentres.fit(vectoriser.rows.joined, leaves, keys, vectoriser.rows.words.shape[1])
        model = model.replace(centres=centres, lessons=None)

        def label(pages: Ints) -> None:
            rows = model.transform(state.pages, index, pages)
            topics[pages] = model.predict(rows)
            vectors[pages] = to_bytes(model.vectors(rows))

        map_threads(label, in_batches(rest, PAGES_AT_ONCE))

    homeless = np.zeros(0, np.int64)
    if len(listings):
        vectors[listings] = to_bytes(model.vectors(model.transform(state.pages, index, listings)))
        origins, targets, _ = listed_pages(index)
        topics[listings] = listed_topics(listings, origins, topics[targets])
        homeless = listings[topics[listings] == NO_TOPIC]
    for topic in np.unique(topics[others]).tolist():
        pages = others[topics[others] == topic]
        hosts = np.flatnonzero((subjects.topics == topic) | (topic == NO_TOPIC))
        guides[pages] = hosts[nearest_among(unit_rows(vectors[pages]), fitted_vectors[hosts], 1)[0][:, 0]]
    topics[others] = subjects.topics[guides[others]]
    if len(rest):
        content = np.sort(np.concatenate([fitted, rest]))
        groups = [content[rows] for rows in members(topics[content]) if len(rows)]
        subtopics[np.concatenate(groups)] = np.concatenate(map_threads(partial(_divide, state, model, vectors), groups))
    subtopics[listings] = subtopics[fitted[guides[listings]]]
    originals = index.originals
    followers = np.flatnonzero(originals != np.arange(len(originals)))
    vectors[followers] = vectors[originals[followers]]
    return Joined(topics[originals], subtopics[originals], vectors, guides[originals], homeless)


def _divide(state: State, model: Model, vectors: Ints, pages: Ints) -> Ints:
    """A topic's subtopics, from a sample of its own. That of the pile has too few pages of a small topic."""
    sample = spread_sample(len(pages), MOST_SAMPLED)
    own = unit_rows(vectors[pages[sample]])
    space = build_space(model.transform(state.pages, state.index, pages[sample]).joined, own)
    parts = find_subtopics(space, np.zeros(len(sample), np.int64), state.settings.seed)
    if parts[0] == NO_SUBTOPIC:
        return np.full(len(pages), NO_SUBTOPIC)
    centres = unit_rows(group_sums(own, parts, int(parts.max()) + 1))
    found = nearest_among(unit_rows(vectors[pages]), centres, 1)[0][:, 0]
    found[sample] = parts
    return largest_first(found)


def neighbours_within_subtopics(state: State, joined: Joined, fallback: Ints) -> Ints:
    """For each page the most similar others, where a sample's neighbours would miss most of them.

    Pages of a subtopic that is too small keep their row of `fallback`.
    """
    originals = state.index.leaders
    count = fallback.shape[1]
    _, leaves = leaves_in(joined.topics[originals], joined.subtopics[originals])
    neighbours = fallback.copy()

    def search(pages: Ints) -> None:
        neighbours[pages] = pages[nearest_others(unit_rows(joined.vectors[pages]), np.arange(len(pages)), count)]

    groups = [originals[rows] for rows in members(leaves) if len(rows) > count]
    map_threads(search, [part for pages in groups for part in _in_parts(pages, joined)])
    return neighbours[state.index.originals]


def _in_parts(pages: Ints, joined: Joined) -> list[Ints]:
    """Pages with one guide stay together."""
    return in_batches(pages[np.argsort(joined.guides[pages], kind="stable")], _NEIGHBOURS_AMONG)
