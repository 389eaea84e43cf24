"""What only reading a page can tell: whether it has the query's words in a row, and which are in its title."""

from itertools import pairwise

from antmap.common.folding import fold
from antmap.search.page_text import kept_text
from antmap.search.query import BETWEEN_TEXTS, Query, phrase_pattern
from antmap.store.state import State
from antmap.text.pieces import words_in
from antmap.text.stems import TermRules

_HALF_SATURATION = 0.25  # one occurrence of a phrase earns four fifths of what any number can
_MOST_PAIRS = 12  # each costs a pass over the text, and a longer query has little need of them


class Reranker:
    def __init__(self, state: State, rules: TermRules, query: Query, idf: dict[str, float]) -> None:
        self._state = state
        self._rules = rules
        self._idf = idf
        self._phrases = [phrase_pattern(phrase) for phrase in query.phrases]
        runs: list[tuple[str, ...]] = list(pairwise(query.words[: _MOST_PAIRS + 1]))
        weights = [idf[first] + idf[second] for first, second in runs]
        if len(query.words) > 2:  # the whole query counts as much as all its pairs
            runs.append(tuple(query.words))
            weights.append(sum(weights))
        self._runs = [(phrase_pattern(run), weight / sum(weights)) for run, weight in zip(runs, weights, strict=True)]

    def has_phrases(self, page: int) -> bool:
        """Whether the page has all that the query quotes."""
        if not self._phrases:
            return True
        text = self._text(page)
        return all(phrase.search(text) for phrase in self._phrases)

    def proximity(self, page: int) -> float:
        """From 0 to 1: how often the page has each pair of the query's words, and all of them, in a row."""
        if not self._runs:
            return 0.0
        text = self._text(page)
        score = 0.0
        for pattern, weight in self._runs:
            count = len(pattern.findall(text))
            score += weight * count / (count + _HALF_SATURATION)
        return score

    def share_in_title(self, page: int, title: str) -> float:
        """From 0 to 1: the share of the query's IDF that is in the title, in any order and any form."""
        if not title:
            return 0.0
        language = self._state.pages.language[page]
        in_title = set(self._stems(words_in([title]), language))
        stems = self._stems(list(self._idf), language)
        found = sum(idf for stem, idf in zip(stems, self._idf.values(), strict=True) if stem in in_title)
        return found / sum(self._idf.values())

    def _stems(self, words: list[str], language: str) -> list[str]:
        return [fold(term or word) for word, term in zip(words, self._rules.terms(words, language), strict=True)]

    def _text(self, page: int) -> str:
        return fold(self._state.pages.title[page] + BETWEEN_TEXTS + kept_text(self._state, page))
