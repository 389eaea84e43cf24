"""Similarity search, by words and by meaning."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antmap.arrays import Floats, Ints, unit_rows
from antmap.errors import AntmapError, AntmapWarning, UsageError
from antmap.result import Result
from antmap.text.stems import lowered_words, term_rules
from antmap.vectors.encoder import Encoder, load_encoder
from antmap.vectors.weights import full_rows, rarity

_FEEDBACK_PAGES = 10
_TERMS_OF_A_PAGE = 60
_WORDS_SHARE = 0.6
_LEAST_SCORE = 0.1


@dataclass(frozen=True, slots=True)
class Hit:
    rank: int  # from 1
    score: float  # at most 1
    id: str
    title: str
    topic: int


class Searcher:
    """Built on the first search, and quick from then on."""

    def __init__(self, result: Result) -> None:
        self._result, index = result, result.contents
        assert index.vectors is not None
        self._by_term = full_rows(index.counts).tocsc()
        self._rarity = rarity(index.counts)
        self._vectors = unit_rows(index.vectors)
        self._rules = term_rules(result.settings, index.stop_words)

    @cached_property
    def _term_numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self._result.contents.vocabulary)}

    @cached_property
    def _page_numbers(self) -> dict[str, int]:
        return {page.id: number for number, page in enumerate(self._result.pages)}

    @cached_property
    def _encoder(self) -> tuple[Encoder, Floats] | None:
        model, encoded = self._result.settings.model, self._result.contents.encoded
        try:
            return (
                (load_encoder(model, may_connect=False), unit_rows(encoded)) if model and encoded is not None else None
            )
        except AntmapError as error:
            warnings.warn(f"searching without the atlas's model: {error}", AntmapWarning, stacklevel=5)
            return None

    def _word_cosines(self, terms: Ints, weights: Floats) -> Floats:
        cosines: Floats = self._by_term[:, terms] @ (weights / max(float(np.linalg.norm(weights)), 1e-9)).astype(
            np.float32
        )
        return cosines

    def by_words(self, text: str, limit: int) -> list[Hit]:
        words = lowered_words([text])
        if not words:
            raise UsageError("there is no word to search for")
        found = {term for language in self._result.contents.stop_words for term in self._rules.terms(words, language)}
        terms = np.array(sorted(self._term_numbers[term] for term in found if term in self._term_numbers), int)
        matches = self._word_cosines(terms, self._rarity[terms])
        # What the words mean is what the pages mean that match them best. That finds pages which lack the words.
        best = _top(matches, _FEEDBACK_PAGES)
        meaning = self._vectors @ unit_rows(matches[None, best] @ self._vectors[best])[0]
        if self._encoder:
            encoder, encoded = self._encoder
            meaning = (meaning + 2 * encoded @ encoder.encode([text])[0]) / (3 if matches.any() else 2)
        scores = _WORDS_SHARE * matches / max(matches.max(), 1e-9) + (1 - _WORDS_SHARE) * meaning
        return self._hits(np.where((matches > 0) | (scores >= _LEAST_SCORE), np.maximum(scores, 1e-3), 0), limit)

    def like(self, id: str, limit: int) -> list[Hit]:
        """The page itself and its copies are left out."""
        if id not in self._page_numbers:
            raise UsageError(f"no page has the id {id!r}")
        index, page = self._result.contents, self._page_numbers[id]
        row = index.counts[page : page + 1]
        weights = (1 + np.log(row.data, dtype=np.float32)) * self._rarity[row.indices]
        best = _top(weights, _TERMS_OF_A_PAGE)
        scores = (self._word_cosines(row.indices[best], weights[best]) + self._vectors @ self._vectors[page]) / 2
        return self._hits(scores * (index.originals != index.originals[page]), limit)

    def _hits(self, scores: Floats, limit: int) -> list[Hit]:
        found = ((self._result.pages[page], float(scores[page])) for page in _top(scores, limit))
        return [
            Hit(rank, round(score, 4), page.id, page.title, page.topic) for rank, (page, score) in enumerate(found, 1)
        ]


def _top(scores: Floats, count: int) -> Ints:
    """The places of the highest scores above 0, best first. A sample gives a floor, so that few need sorting."""
    sample = scores[:: max(len(scores) // (200 * count), 1)]
    best = np.flatnonzero(scores >= max(np.sort(sample)[-count:][0], 1e-9))
    return best[np.argsort(-scores[best], kind="stable")[:count]]
