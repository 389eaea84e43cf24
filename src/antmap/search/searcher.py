"""Similarity search, by words and by meaning."""

import re
import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.store.state import State
from antmap.text.pieces import words_in
from antmap.text.stems import term_rules
from antmap.vectors.encoder import Encoder, load_encoder
from antmap.vectors.weights import full_rows, idf

_FEEDBACK_PAGES = 10  # the usual number for pseudo-relevance feedback
_TERMS_OF_A_PAGE = 60  # its weightiest; the others cost time and barely change the order
_WORDS_SHARE = 0.6  # more than half, so that a page with the very words comes before one that is only like them
_LEAST_SCORE = 0.1  # for a page that has none of the words; below it, likeness is noise


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int  # from 1
    score: float  # at most 1
    id: str
    title: str
    topic: int


class Searcher:
    """Built on the first search, and quick from then on."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._by_term = full_rows(state.index.counts).tocsc()
        self._idf = idf(state.index.counts)
        self._vectors = unit_rows(state.index.vectors)
        self._rules = term_rules(state.settings, state.rules.stop_words)

    @cached_property
    def _term_numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self._state.index.vocabulary)}

    @cached_property
    def _encoder(self) -> tuple[Encoder, Floats] | None:
        """The atlas's encoder and its vectors of the pages, if it has one that is on this machine."""
        name = self._state.rules.encoder
        if not name or self._state.index.encoded is None:
            return None
        try:
            return load_encoder(name, may_connect=False), unit_rows(self._state.index.encoded)
        except AntmapError as error:
            warnings.warn(f"searching without the atlas's model: {error}", AntmapWarning, stacklevel=5)
            return None

    def _word_cosines(self, terms: Ints, weights: Floats) -> Floats:
        length = max(float(np.linalg.norm(weights)), 1e-9)
        cosines: Floats = self._by_term[:, terms] @ (weights / length).astype(np.float32)
        return cosines

    def _found_in_texts(self, words: list[str]) -> Floats:
        """How often each page has these words in a row. For numbers and function words, which are not terms."""
        pages = self._state.pages
        phrase = re.compile(r"(?<!\w)" + r"\W*".join(map(re.escape, words)) + r"(?!\w)", re.IGNORECASE)
        counts = np.zeros(len(pages), np.float32)
        for page, key in enumerate(pages.key.tolist()):
            text = self._state.texts.read(key) if pages.has_text[page] else pages.excerpt[page]
            counts[page] = np.log1p(len(phrase.findall(text))) + len(phrase.findall(pages.title[page]))
        return counts

    def by_words(self, text: str, limit: int) -> list[Hit]:
        words = words_in([text])
        if not words:
            raise UsageError("there is no word to search for")
        found = {term for language in self._state.rules.stop_words for term in self._rules.terms(words, language)}
        terms = np.array(sorted(self._term_numbers[term] for term in found if term in self._term_numbers), int)
        matches = self._word_cosines(terms, self._idf[terms]) if any(found) else self._found_in_texts(words)
        # What the words mean is what the pages mean that match them best. That finds pages which lack the words.
        best = _top(matches, _FEEDBACK_PAGES)
        meaning = self._vectors @ unit_rows(matches[None, best] @ self._vectors[best])[0]
        if self._encoder:
            encoder, encoded = self._encoder
            meaning = (meaning + 2 * encoded @ encoder.encode_query(text)) / (3 if matches.any() else 2)
        scores = _WORDS_SHARE * matches / max(matches.max(), 1e-9) + (1 - _WORDS_SHARE) * meaning
        return self._hits(np.where((matches > 0) | (scores >= _LEAST_SCORE), np.maximum(scores, 1e-3), 0), limit)

    def like(self, id: str, limit: int) -> list[Hit]:
        """The page itself and its copies are left out."""
        index = self._state.index
        page = self._state.row_of(id)
        row = index.counts[page : page + 1]
        weights = (1 + np.log(row.data, dtype=np.float32)) * self._idf[row.indices]
        best = _top(weights, _TERMS_OF_A_PAGE)
        scores = (self._word_cosines(row.indices[best], weights[best]) + self._vectors @ self._vectors[page]) / 2
        return self._hits(scores * (index.originals != index.originals[page]), limit)

    def _hits(self, scores: Floats, limit: int) -> list[Hit]:
        pages = self._state.pages
        return [
            Hit(rank, round(float(scores[page]), 4), pages.id[page], pages.title[page], int(pages.topic[page]))
            for rank, page in enumerate(_top(scores, limit).tolist(), 1)
        ]


def _top(scores: Floats, count: int) -> Ints:
    """The places of the highest scores above 0, best first. A sample gives a floor, so that few need sorting."""
    sample = scores[:: max(len(scores) // (200 * count), 1)]
    best = np.flatnonzero(scores >= max(np.sort(sample)[-count:][0], 1e-9))
    return best[np.argsort(-scores[best], kind="stable")[:count]]
