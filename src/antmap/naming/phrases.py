"""From a term to the phrase in which a group's pages use it, in their own spelling."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.text.terms import NO_TERM, Terms
from antmap.text.words import GAP_TEXT, STOP

_TOKENS_A_PAGE = 600  # from its start, so that long pages take no longer
_LONGEST_PHRASE = 4  # words, as in "Bank of England governor"
_USES_SPELLED = 40  # enough to tell the commonest spelling
_LEAST_SHARE = 0.4  # of a term's uses, for a longer phrase to stand for it


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: frozenset[int]


class Sample:
    """The running text of some pages of one group."""

    def __init__(self, terms: Terms, is_plain_word: Bools) -> None:
        pages = np.arange(len(terms.page_languages))
        self._tokens, gaps, found, lengths = terms.openings(pages, _TOKENS_A_PAGE)
        margin = _LONGEST_PHRASE + 2  # so that looking past either end finds a stop
        self._spellings = terms.words.spellings
        self._terms = np.append(found, [NO_TERM] * margin)
        self._gaps = np.append(gaps, [STOP] * margin)
        places = np.flatnonzero(found != NO_TERM)
        code = places[~is_plain_word[found[places]]]
        self._gaps[code] = self._gaps[code + 1] = STOP  # no phrase grows into code
        self._pages = np.repeat(pages, lengths)

    def phrase(self, term: int) -> Phrase | None:
        """The term with the words that mostly stand beside it; None if the sample lacks the term."""
        starts = np.flatnonzero(self._terms == term)
        length = 1
        if not len(starts):
            return None
        # Every page has one vote, however often it repeats the term.
        votes = 1 / np.bincount(self._pages[starts])[self._pages[starts]]
        needed = _LEAST_SHARE * votes.sum()
        while length < _LONGEST_PHRASE and len(starts) > 1:
            options = (self._extension(starts, votes, length, step, needed) for step in (1, -1, 2, -2))
            support, step, uses = max(options, key=lambda option: option[0])
            if support < needed or length + abs(step) > _LONGEST_PHRASE or len(set(self._pages[starts[uses]])) < 2:
                break
            starts = starts[uses] + min(step, 0)
            votes = votes[uses]
            length = length + abs(step)
            needed = max(needed, 0.7 * support)
        return Phrase(self._spell(starts, length), frozenset(self._terms[starts[0] :][:length].tolist()) - {NO_TERM})

    def _extension(
        self, starts: Ints, votes: np.ndarray, length: int, step: int, needed: float
    ) -> tuple[float, int, Ints]:
        """The votes for the commonest term at `step` words beyond the phrase, and the uses that have it.

        A step of 2 passes over a word that is no term, as in "Bank of England".
        """
        edge = starts + length - 1 if step > 0 else starts
        fits = self._terms[edge + step] != NO_TERM
        for distance in range(abs(step)):
            fits &= self._gaps[edge + distance + 1 if step > 0 else edge - distance] < STOP
        if abs(step) == 2:
            fits &= self._terms[edge + step // 2] == NO_TERM
        uses = np.flatnonzero(fits)
        if votes[uses].sum() < needed:
            return 0, step, uses
        others = self._terms[edge[uses] + step]
        ranks = np.sort(others).searchsorted(others)
        support = np.bincount(ranks, votes[uses])
        return float(support.max()), step, uses[ranks == support.argmax()]

    def _spell(self, starts: Ints, length: int) -> str:
        """The commonest spelling. Capitals that come only from headings and the starts of sentences are dropped."""
        places = starts[:: -(-len(starts) // _USES_SPELLED), None] + np.arange(length)
        gaps = self._gaps[places]
        gaps[:, 0] = 0
        uses = Counter(zip(map(tuple, gaps.tolist()), map(tuple, self._tokens[places].tolist()), strict=True))
        spelled: Counter[str] = Counter()
        for (use_gaps, tokens), count in uses.items():
            spelled["".join(GAP_TEXT[g] + self._spellings[t] for g, t in zip(use_gaps, tokens, strict=True))[1:]] += (
                count
            )
        forms: Counter[str] = Counter()
        for text, count in spelled.items():
            forms[text.lower()] += count
        form = forms.most_common(1)[0][0]
        variants = [text for text in spelled if text.lower() == form]

        def appeal(text: str) -> float:
            if text.isupper():  # a short word in capitals is an abbreviation, and a long one is shouted
                return spelled[text] * (12 if len(text) <= 3 else 4 if len(text) == 4 else 0.5)
            return spelled[text] * (3 if text == form else 1)

        return max(variants, key=appeal)
