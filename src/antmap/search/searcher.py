"""Ranking pages for a query, by words, titles, phrases and meaning; or by their likeness to a page."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse, distinct, row_blocks, rows_of_entries, spread_sample, unit_rows
from antmap.common.errors import AntmapError, AntmapWarning
from antmap.search.bm25 import Bm25
from antmap.search.cosines import cosines
from antmap.search.query import parse_query
from antmap.search.rerank import Reranker
from antmap.search.titles import Titles
from antmap.store.state import State
from antmap.vectors.encoder import Encoder, load_encoder
from antmap.vectors.weights import document_frequencies, log_weighted, smooth_idf, unit_length

_FEEDBACK_PAGES = 10  # the usual number for pseudo-relevance feedback
_TERMS_OF_A_PAGE = 60  # its weightiest; the others cost time and barely change the order
_PAGES_COUNTED_AT_ONCE = 10_000  # each block also costs a pass over the vocabulary
_BLOCKS_COUNTED = 5  # tell how common a word is
_WORDS_SHARE = 0.6  # more than half, so that a page with the very words comes before one that is only like them
_LEAST_SCORE = 0.1  # for a page that has none of the words; below it, likeness is noise
_LEAST_SCORE_OF_A_MATCH = 1e-3  # a page that has a word is listed, however unlike the others it is
# Words and meaning give at most 1, and these are added.
_TITLE_WEIGHT = 0.3  # twice: for how much of the title is the query, and for how much of the query is in the title
_PROXIMITY_WEIGHT = 1.0  # as much as words and meaning, so that a phrase outranks its words said apart
_EXACT_TITLE_WEIGHT = 1 + 2 * _TITLE_WEIGHT + _PROXIMITY_WEIGHT  # all the rest, so that such a page comes first
_RERANKED_PAGES = 100  # ten screens of results; each costs the reading of its text
_LEAST_RERANKED_PAGES = 20
_WORDS_OF_A_LONG_PAGE = 1500  # a manual's pages are often ten times that, and would make each search as much slower
_RERANKED_PAGES_WITHOUT_TERMS = 5000  # nearly every page has the words of "to be or not to be"; only the order tells


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int  # from 1
    score: float  # at most 1
    id: str
    title: str
    topic: int


class Searcher:
    """Each of its indexes is built by the first search that needs it."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._is_first = True

    def _rows_of(self, name: str) -> Any:
        """An array of the index. It is held in memory only from the second search on."""
        return self._state.index.view(name) if self._is_first else getattr(self._state.index, name)

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(self._state)

    @cached_property
    def _titles(self) -> Titles:
        return Titles(self._state.pages.title, self._state.own_titles())

    @cached_property
    def _idf(self) -> Floats:
        counts = self._rows_of("counts")
        blocks = row_blocks(counts.shape[0], _PAGES_COUNTED_AT_ONCE)
        frequencies = np.zeros(counts.shape[1])
        pages = 0
        for number in spread_sample(len(blocks), _BLOCKS_COUNTED).tolist():
            block = counts[blocks[number]]
            frequencies += document_frequencies(block)
            pages += block.shape[0]
        return smooth_idf(pages, frequencies).astype(np.float32)

    def _tf_idf(self, counts: Sparse) -> Sparse:
        return unit_length(log_weighted(counts, self._idf))

    @cached_property
    def _tf_idf_by_term(self) -> Sparse:
        return self._tf_idf(self._state.index.counts).tocsc()

    @cached_property
    def _encoder(self) -> Encoder | None:
        """The atlas's encoder, if it has one that is on this machine."""
        name = self._state.rules.encoder
        if not name or self._rows_of("encoded") is None:
            return None
        try:
            return load_encoder(name, may_connect=False)
        except AntmapError as error:
            warnings.warn(f"searching without the atlas's model: {error}", AntmapWarning, stacklevel=6)
            return None

    def by_words(self, text: str, limit: int) -> list[Hit]:
        """Every page is scored from the indexes, and the best are then read. No score depends on the limit."""
        query = parse_query(text)
        matches = self._bm25.match(query.words, [word for phrase in query.phrases for word in phrase])
        coverage = self._titles.coverage(query)
        titled = self._titles.equal_to(query)

        scores = self._with_meaning(query.text, matches.scores) + _TITLE_WEIGHT * np.sqrt(coverage)
        if query.phrases:
            scores = np.maximum(scores, _LEAST_SCORE_OF_A_MATCH) * matches.may_have_phrases
        scores[titled] += _EXACT_TITLE_WEIGHT

        reranker = Reranker(self._state, self._bm25.rules, query, matches.idf)
        needs_order = not matches.has_terms and len(query.words) > 1
        for page in self._to_read(scores, _RERANKED_PAGES_WITHOUT_TERMS if needs_order else _RERANKED_PAGES):
            scores[page] += _PROXIMITY_WEIGHT * reranker.proximity(page)
            scores[page] += _TITLE_WEIGHT * reranker.share_in_title(page, self._titles.own[page])

        ranked = _top(scores, len(scores) if query.phrases else limit).tolist()
        found = list(islice(filter(reranker.has_phrases, ranked), min(limit, len(ranked))))
        return self._hits(found, scores / scores[found].max(initial=1))

    def _to_read(self, scores: Floats, most_pages: int) -> list[int]:
        """The best pages; fewer of them where they are long."""
        best = _top(scores, most_pages)
        words = np.cumsum(self._state.pages.word_count[best])
        affordable = int(np.searchsorted(words, most_pages * _WORDS_OF_A_LONG_PAGE))
        pages: list[int] = best[: max(affordable, _LEAST_RERANKED_PAGES)].tolist()
        return pages

    def _with_meaning(self, text: str, matches: Floats) -> Floats:
        """From 0 to 1 for each page: its BM25 score in `matches`, blended with its likeness to what the words mean."""
        matches = matches / max(matches.max(), 1e-9)
        # What the words mean is what the pages mean that match them best. That finds pages which lack the words.
        best = _top(matches, _FEEDBACK_PAGES)
        vectors = self._rows_of("vectors")
        meaning = cosines(vectors, unit_rows(matches[None, best] @ unit_rows(vectors[best]))[0])
        if self._encoder:
            to_query = cosines(self._rows_of("encoded"), self._encoder.encode_query(text))
            meaning = (meaning + 2 * to_query) / (3 if matches.any() else 2)
        scores = _WORDS_SHARE * matches + (1 - _WORDS_SHARE) * meaning
        return np.where((matches > 0) | (scores >= _LEAST_SCORE), np.maximum(scores, _LEAST_SCORE_OF_A_MATCH), 0)

    def like(self, id: str, limit: int) -> list[Hit]:
        """The page itself and its copies are left out."""
        index = self._state.index
        page = self._state.row_of(id)
        own = slice(page, page + 1)
        row = self._rows_of("counts")[own]
        weights = log_weighted(row, self._idf).data
        best = _top(weights, _TERMS_OF_A_PAGE)
        vectors = self._rows_of("vectors")
        meaning = cosines(vectors, unit_rows(vectors[own])[0])
        scores = (self._word_cosines(row.indices[best], weights[best]) + meaning) / 2
        scores *= index.originals != index.originals[page]
        return self._hits(_top(scores, limit).tolist(), scores)

    def _word_cosines(self, terms: Ints, weights: Floats) -> Floats:
        weights = unit_rows(weights[None])[0]
        if not self._is_first:
            return np.asarray(self._tf_idf_by_term[:, terms] @ weights)
        counts = self._rows_of("counts")
        direction = np.zeros(counts.shape[1], np.float32)
        direction[terms] = weights
        is_wanted = direction > 0
        found = np.zeros(counts.shape[0], np.float32)
        for rows in row_blocks(len(found)):
            block = counts[rows]
            entries = np.flatnonzero(is_wanted.take(block.indices))
            holders = distinct(rows_of_entries(block, entries))
            found[rows.start + holders] = self._tf_idf(block[holders]) @ direction
        return found

    def _hits(self, ranked: list[int], scores: Floats) -> list[Hit]:
        self._is_first = False
        pages = self._state.pages.take(np.array(ranked, np.int64))
        return [
            Hit(place + 1, round(float(scores[page]), 4), pages.id[place], pages.title[place], int(pages.topic[place]))
            for place, page in enumerate(ranked)
        ]


def _top(scores: Floats, count: int) -> Ints:
    """The places of the highest scores above 0, best first. A sample gives a floor, so that few need sorting."""
    sample = scores[:: max(len(scores) // (200 * count), 1)]
    best = np.flatnonzero(scores >= max(np.sort(sample)[-count:][0], 1e-9))
    return best[np.argsort(-scores[best], kind="stable")[:count]]
