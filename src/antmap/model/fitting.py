"""Fitting a model, in two steps: the vectors before the topics are found, and the centres after."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Sparse, distinct, spread_sample
from antmap.common.settings import Settings
from antmap.model.centres import TopicCentres
from antmap.model.features import Familiarity, Features
from antmap.model.model import Model, Rows
from antmap.model.projection import Meaning, WordBasis
from antmap.model.sections import Sections
from antmap.model.thresholds import Thresholds
from antmap.reading.rules import ReadingRules
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC
from antmap.text.language import main_languages
from antmap.text.stems import term_rules
from antmap.vectors.bags import Bag, anchor_counts, has_short_pages
from antmap.vectors.lsi import word_vectors
from antmap.vectors.weights import blend, leading_counts, most_terms, subject_rows

_ANCHOR_WORDS = 0.05  # their share of a row's squared length, as for the words of URLs
# The share of the encoder's vectors. It sees only the opening of a long page, whose words say enough by themselves.
_SHARE_IF_LONG = 0.25
_SHARE_IF_ESTIMATED = 0.21  # estimates come from the words, and so partly count those twice
_SHARE_IF_DECISIVE = 0.9  # short texts and other languages share few words, and own vectors are meant to decide
_LEAST_CONTENT = 0.1  # of a pile; a directory whose pages are all lists is to be sorted by them
# With 50,000 pages a subject of a thousandth still has fifty. Short ones share so few words that it takes more.
_LEAST_FITTED = 50_000
_MOST_FITTED = 250_000
_FITTED_TERMS = 5_000_000
_FITTED_A_TOPIC = 100
_PAGES_FOR_LIMITS = 5000  # for a curve of three coefficients, and a median


@dataclass(frozen=True)
class Vectoriser:
    """The half of a model that needs no topics, with the rows of the pages that it was fitted on."""

    features: Features
    basis: WordBasis
    meaning: Meaning | None
    fitted: Ints  # see `shaping_pages`
    rows: Rows
    # The words with the anchor text of the links to each page. The model has none, as a page alone has none.
    with_anchors: Sparse

    def joined(self, words: Sparse, vectors: Floats, rows: Ints | slice) -> tuple[Sparse, Floats]:
        """The words of some of the fitted pages and the vectors of those words, each with the pages' meaning."""
        if self.meaning is None or self.rows.meaning is None:
            return words, vectors
        reduced = self.rows.meaning[rows]
        return self.meaning.join_rows(words, reduced), self.meaning.join_vectors(vectors, reduced)


def shaping_pages(pages: Pages, index: Index, least: int) -> Ints:
    """All but copies, translations and listings; or with the listings, where there would be too few without them."""
    originals = index.leaders
    content = originals[~pages.is_listing[originals]]
    return content if len(content) >= max(least, _LEAST_CONTENT * len(originals)) else originals


def sample_to_fit(index: Index, pages: Ints, topics: int) -> Ints:
    """All of these pages, or in a huge pile enough of them to know its words and the centres of its topics."""
    terms_a_page = max(index.counts.nnz / index.counts.shape[0], 1)
    most = np.clip(_FITTED_TERMS / terms_a_page, _LEAST_FITTED, _MOST_FITTED)
    return pages[spread_sample(len(pages), max(int(most), _FITTED_A_TOPIC * topics))]


def fit_vectoriser(
    pages: Pages, index: Index, fitted: Ints, settings: Settings, rules: ReadingRules
) -> tuple[Vectoriser, Floats]:
    """Also returns the dense unit vectors of the pages' words."""
    language = Counter(pages.language[fitted]).most_common(1)[0][0]
    rules_of_terms = term_rules(settings, {language: rules.stop_words[language]})
    is_short = has_short_pages(index.counts)
    features, word_rows = Features.fit(
        Bag(leading_counts(index.counts, fitted), index.vocabulary),
        pages.url[fitted].tolist() if settings.links else [],
        rules_of_terms,
        language,
        with_parts=is_short,
        most=most_terms(index.counts, len(fitted)),
    )
    meaning = None
    if index.encoded is not None:
        languages = main_languages(pages.language[fitted])
        if_long = _SHARE_IF_ESTIMATED if rules.regression else _SHARE_IF_LONG
        share = _SHARE_IF_DECISIVE if is_short or settings.own_vectors or len(languages) > 1 else if_long
        centred = languages if len(languages) > 1 and not settings.own_vectors else []
        meaning = Meaning.fit(index.encoded[fitted], pages.language[fitted], centred, share)
    rows = Rows.of(word_rows, meaning, pages, index, fitted, np.diff(index.counts.indptr)[fitted])

    with_anchors = rows.words
    if settings.links and len(index.edges.origins):
        anchors = subject_rows(anchor_counts(index, rules_of_terms, language)[fitted])
        with_anchors = blend([*word_rows.kinds, (anchors, _ANCHOR_WORDS)])
    vectors, basis, mean = word_vectors(with_anchors)
    word_basis = WordBasis.of(basis[: rows.words.shape[1]], mean)
    return Vectoriser(features, word_basis, meaning, fitted, rows, with_anchors), vectors


def fit_model(vectoriser: Vectoriser, pages: Pages, has_several_sources: bool, is_isolated: Bools) -> Model:
    """The model of pages that have their topics. A topic that has only listings gets an empty centre."""
    rows = vectoriser.rows
    fitted = vectoriser.fitted
    keys, leaves = leaves_of(pages)
    centres = TopicCentres.fit(rows.joined, leaves[fitted], keys, rows.words.shape[1])
    sample = spread_sample(len(fitted), _PAGES_FOR_LIMITS)
    homes = centres.numbers.searchsorted(pages.topic[fitted[sample]])
    _, fit = centres.of_topics_by_words.nearest(rows.words[sample], homes)
    familiarity = Familiarity(rows.familiarity.known_length[sample], rows.familiarity.common_fit[sample])
    word_counts = pages.word_count[~pages.is_listing] if not pages.is_listing.all() else pages.word_count
    return Model(
        features=vectoriser.features,
        basis=vectoriser.basis,
        meaning=vectoriser.meaning,
        centres=centres,
        lessons=None,
        sections=Sections.fit(pages.take(fitted), rows.terms, has_several_sources),
        thresholds=Thresholds.fit(
            word_counts,
            familiarity.fit_of_all_words(fit),
            rows.distinct_terms[sample],
            bool(is_isolated[fitted].mean() < 0.5),
        ),
    )


def leaves_of(pages: Pages) -> tuple[Ints, Ints]:
    """(leaves, 2): each topic and subtopic that has a page, in order; and for each page its leaf."""
    return leaves_in(pages.topic, pages.subtopic)


def leaves_in(topics: Ints, subtopics: Ints) -> tuple[Ints, Ints]:
    width = int(subtopics.max()) + 2
    codes, leaves = np.unique(topics * width + subtopics + 1, return_inverse=True)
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
        centres=model.centres.widened(place, count).followed_by(new_centres),
        lessons=model.lessons and model.lessons.widened(place, count),
        sections=model.sections.with_new_terms(count),
    )


def with_terms_of(model: Model, index: Index, pages: Ints) -> Model:
    """A model that can only `transform`, and that also knows the shared terms of these pages."""
    counted = distinct(np.concatenate([sample_to_fit(index, index.leaders, 1), index.originals[pages]]))
    terms = Bag(index.counts[counted], index.vocabulary)
    return model.replace(features=model.features.with_terms_of(terms, np.unique(index.counts[pages].indices)))
