"""The fitted model: pages to rows, rows to topics, and how well each page fits."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Sparse
from antmap.common.lazy import Lazy
from antmap.model.centres import TopicCentres
from antmap.model.features import Familiarity, Features, WordRows
from antmap.model.projection import Meaning, WordBasis
from antmap.model.sections import Sections
from antmap.model.thresholds import Thresholds, confidence
from antmap.partition.refine import lead_over_others
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.vectors.bags import Bag
from antmap.vectors.weights import blend

PAGES_AT_ONCE = 4000  # to transform, on each core; the rows of more would not stay in the cache


@dataclass(frozen=True)
class Rows:
    """Some pages in the model's terms. Every matrix has unit rows."""

    terms: Sparse
    words: Sparse  # the terms, with the parts of words and the words of URLs
    joined: Sparse  # the words, with the meaning
    meaning: Floats | None  # the encoder's or the user's vectors, reduced
    familiarity: Familiarity
    distinct_terms: Ints  # of each page, known or not

    @classmethod
    def of(
        cls, rows: WordRows, meaning: Meaning | None, pages: Pages, index: Index, chosen: Ints, distinct_terms: Ints
    ) -> "Rows":
        words = blend(rows.kinds)
        joined = words
        reduced = None
        if meaning and index.encoded is not None:
            reduced = meaning.transform(index.encoded[chosen], pages.language[chosen])
            joined = meaning.join_rows(words, reduced)
        return cls(rows.kinds[0][0], words, joined, reduced, rows.familiarity, distinct_terms)


@dataclass(frozen=True)
class Assessment:
    fit: Floats  # each page's cosine to its topic
    confidence: Floats
    strangeness: Floats  # see `Thresholds`


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model(Lazy):
    """Takes pages that were read by the atlas's `ReadingRules`. What it says of a page depends on that page alone."""

    features: Features
    basis: WordBasis
    meaning: Meaning | None
    centres: TopicCentres
    lessons: TopicCentres | None  # see `lessons.py`; a topic may have many
    sections: Sections
    thresholds: Thresholds

    def transform(self, pages: Pages, index: Index, chosen: Ints) -> Rows:
        """The rows of the `chosen` pages. The index may have any vocabulary."""
        counts = index.counts_of(chosen)
        rows = self.features.transform(Bag(counts, index.vocabulary), pages.url[chosen].tolist())
        return Rows.of(rows, self.meaning, pages, index, chosen, np.diff(counts.indptr))

    def vectors(self, rows: Rows) -> Floats:
        """A dense unit vector for each page, comparable with those of the fitted pages."""
        vectors = self.basis.transform(rows.words)
        if self.meaning and rows.meaning is not None:
            return self.meaning.join_vectors(vectors, rows.meaning)
        return vectors

    def predict(self, rows: Rows) -> Ints:
        """The topic with the nearest centre or lesson, for each page."""
        groups = np.empty(rows.joined.shape[0], np.int64)
        for block, cosines in self.centres.of_topics.cosines(rows.joined):
            groups[block] = self._with_lessons(cosines, rows.joined, block).argmax(axis=1)
        return self.centres.numbers[groups]

    def _with_lessons(self, cosines: Floats, rows: Sparse, block: slice) -> Floats:
        """A block's cosines to the topics, each raised to that to the topic's nearest lesson."""
        if self.lessons is None:
            return cosines
        taught, starts = np.unique(self.lessons.topics, return_index=True)
        columns = self.centres.numbers.searchsorted(taught)
        raised = cosines.copy()
        for some, to_lessons in self.lessons.of_leaves.cosines(rows[block]):
            raised[some, columns] = np.maximum(raised[some, columns], np.maximum.reduceat(to_lessons, starts, axis=1))
        return raised

    def assess(self, rows: Rows, topics: Ints, is_fitted: Bools, is_isolated: Bools) -> Assessment:
        """How well pages fit these topics. One that `is_fitted` is left out of its centre, as a new page would be."""
        groups = self.centres.numbers.searchsorted(topics)
        homes = np.where(is_fitted, groups, -1)
        fit = np.empty(len(topics))
        sureness = np.empty(len(topics))
        best_fit: Floats = np.empty(len(topics))
        for block, cosines in self.centres.of_topics.cosines(rows.joined, homes):
            best_fit[block] = cosines.max(axis=1)
            fit[block] = cosines[np.arange(len(cosines)), groups[block]]
            taught = self._with_lessons(cosines, rows.joined, block)
            sureness[block] = confidence(*lead_over_others(taught, groups[block]))
        if self.meaning:  # the part that all encoded vectors have in common would hide every stray
            _, best_fit = self.centres.of_topics_by_words.nearest(rows.words, homes)
        familiarity = rows.familiarity
        strangeness = self.thresholds.strangeness(
            familiarity.fit_of_all_words(best_fit), rows.distinct_terms, familiarity.known_length, is_isolated
        )
        return Assessment(fit, sureness, strangeness)
