"""Fitting a model, in two steps: the vectors before the topics are found, and the centres after."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.common.settings import Settings
from antmap.model.centres import TopicCentres
from antmap.model.features import Features
from antmap.model.model import Model, Rows
from antmap.model.projection import Meaning, WordBasis
from antmap.model.sections import Sections
from antmap.model.thresholds import Thresholds
from antmap.reading.rules import ReadingRules
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC
from antmap.text.stems import term_rules
from antmap.vectors.bags import Bag, anchor_counts, has_short_pages
from antmap.vectors.lsi import word_vectors
from antmap.vectors.weights import blend, leading_counts, most_terms, subject_rows

_ANCHOR_WORDS = 0.05  # their share of a row's squared length, as for the words of URLs
# The share of the encoder's vectors. It sees only the opening of a long page, whose words say enough by themselves.
_SHARE_IF_LONG = 0.25
_SHARE_IF_SHORT = 0.7
_SHARE_IF_OWN = 0.9  # whoever passes vectors means them to decide


@dataclass(frozen=True)
class Vectoriser:
    """The half of a model that needs no topics, with the rows of the pages that it was fitted on."""

    features: Features
    basis: WordBasis
    meaning: Meaning | None
    originals: Ints  # the fitted pages: all but the copies
    rows: Rows


def fit_vectoriser(
    pages: Pages, index: Index, settings: Settings, rules: ReadingRules
) -> tuple[Vectoriser, Sparse, Floats]:
    """Also returns the sparse rows and the dense unit vectors in which to look for topics.

    Those hold the anchor text of the links to each page. The model does not, as a page alone has none.
    """
    originals = np.unique(index.originals)
    language = Counter(pages.language).most_common(1)[0][0]
    rules_of_terms = term_rules(settings, {language: rules.stop_words[language]})
    is_short = has_short_pages(index.counts)
    features, word_rows = Features.fit(
        Bag(leading_counts(index.counts, originals), index.vocabulary),
        pages.url[originals].tolist() if settings.links else [],
        rules_of_terms,
        language,
        with_parts=is_short,
        most=most_terms(index.counts, len(originals)),
    )
    meaning = None
    if index.encoded is not None:
        share = _SHARE_IF_OWN if settings.own_vectors else _SHARE_IF_SHORT if is_short else _SHARE_IF_LONG
        meaning = Meaning.fit(index.encoded[originals], share)
    rows = Rows.of(word_rows, meaning, index, originals)

    with_anchors = rows.words
    if settings.links and len(index.edges.origins):
        anchors = subject_rows(anchor_counts(index, rules_of_terms, language)[originals])
        with_anchors = blend([*word_rows.kinds, (anchors, _ANCHOR_WORDS)])
    vectors, basis, mean = word_vectors(with_anchors)
    if meaning and rows.meaning is not None:
        with_anchors = meaning.join_rows(with_anchors, rows.meaning)
        vectors = meaning.join_vectors(vectors, rows.meaning)
    word_basis = WordBasis.of(basis[: rows.words.shape[1]], mean)
    return Vectoriser(features, word_basis, meaning, originals, rows), with_anchors, vectors


def fit_model(vectoriser: Vectoriser, pages: Pages, has_several_sources: bool) -> Model:
    """The model of pages that have their topics."""
    rows = vectoriser.rows
    originals = vectoriser.originals
    keys, leaves = leaves_of(pages)
    centres = TopicCentres.fit(rows.joined, leaves[originals], keys, rows.words.shape[1])
    homes = centres.numbers.searchsorted(pages.topic[originals])
    _, fit = centres.of_topics_by_words.nearest(rows.words, homes)
    return Model(
        features=vectoriser.features,
        basis=vectoriser.basis,
        meaning=vectoriser.meaning,
        centres=centres,
        sections=Sections.fit(pages.take(originals), rows.terms, has_several_sources),
        thresholds=Thresholds.fit(pages.word_count, rows.familiarity.fit_of_all_words(fit), rows.distinct_terms),
    )


def leaves_of(pages: Pages) -> tuple[Ints, Ints]:
    """(leaves, 2): each topic and subtopic that has a page, in order; and for each page its leaf."""
    width = int(pages.subtopic.max()) + 2
    codes, leaves = np.unique(pages.topic * width + pages.subtopic + 1, return_inverse=True)
    return np.column_stack([codes // width, codes % width - 1]), leaves


def with_new_topics(model: Model, pages: Pages, index: Index, founders: Ints, topics: Ints) -> Model:
    """The model with centres for the new `topics` of some pages, and with features and dimensions for their words."""
    place = len(model.features.terms.names)
    features = with_terms_of(model, index, founders).features
    count = len(features.terms.names) - place
    rows = model.replace(features=features).transform(pages, index, founders)
    numbers, leaves = np.unique(topics, return_inverse=True)
    keys = np.column_stack([numbers, np.full(len(numbers), NO_SUBTOPIC)])
    new_centres = TopicCentres.fit(rows.joined, leaves, keys, rows.words.shape[1])
    return model.replace(
        features=features,
        basis=model.basis.extended(place, rows.words[:, place : place + count], len(numbers)),
        centres=model.centres.followed_by(new_centres, place),
        sections=model.sections.with_new_terms(count),
    )


def with_terms_of(model: Model, index: Index, pages: Ints) -> Model:
    """A model that can only `transform`, and that also knows the shared terms of these pages."""
    terms = Bag(index.counts[np.unique(index.originals)], index.vocabulary)
    return model.replace(features=model.features.with_terms_of(terms, np.unique(index.counts[pages].indices)))
