"""From a term to the phrase in which a group's pages use it, in their own spelling."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints
from antmap.common.kernel import inlined, kernel
from antmap.text.terms import NO_TERM, Terms
from antmap.text.words import GAP_TEXT, STOP

_TOKENS_A_PAGE = 600  # from its start, so that long pages take no longer
_LONGEST_PHRASE = 4  # words, as in "Bank of England governor"
_USES_SPELLED = 40  # enough to tell the commonest spelling
_LEAST_SHARE = 0.4  # of a term's uses, for a longer phrase to stand for it
_LEAST_KEPT = 0.7  # of a phrase's votes, for a further word to join it


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: frozenset[int]


@inlined
def _term_beside(terms: Ints, gaps: Ints, start: int, length: int, step: int) -> int:
    """The term at `step` words beyond a phrase. A step of 2 passes over no term, as in "Bank of England"."""
    edge = start + length - 1 if step > 0 else start
    is_joined = gaps[edge + (step > 0)] < STOP
    if abs(step) == 2:
        between = edge + step // 2
        is_joined = is_joined and gaps[between + (step > 0)] < STOP and terms[between] == NO_TERM
    return int(terms[edge + step]) if is_joined else NO_TERM


@kernel("UniTuple(i8, 2)(i4[::1], u1[::1], i8[::1], i8[::1], f8[::1], f8, f8[::1])", exact=True)
def _grow(
    terms: Ints, gaps: Ints, pages: Ints, starts: Ints, votes: Floats, needed: float, support: Floats
) -> tuple[int, int]:
    """Lengthen the uses of a term for as long as enough votes agree. Returns how many are left, and their length.

    Those uses are moved to the front of `starts`. `support` is by term; it comes as zeros, and is left so.
    """
    uses = len(starts)
    length = 1
    while length < _LONGEST_PHRASE:
        best = 0.0
        best_step = 0
        best_term = NO_TERM
        for step in 1, -1, 2, -2:
            for use in range(uses):
                term = _term_beside(terms, gaps, starts[use], length, step)
                if term != NO_TERM:
                    support[term] += votes[use]
            for use in range(uses):
                term = _term_beside(terms, gaps, starts[use], length, step)
                if term != NO_TERM:
                    if support[term] > best or (support[term] == best and step == best_step and term < best_term):
                        best = support[term]
                        best_step = step
                        best_term = term
                    support[term] = 0
        if best < needed or length + abs(best_step) > _LONGEST_PHRASE:
            break
        first_page = last_page = -1
        for use in range(uses):
            if _term_beside(terms, gaps, starts[use], length, best_step) == best_term:
                last_page = pages[starts[use]]
                first_page = last_page if first_page < 0 else first_page
        if first_page == last_page:
            break
        kept = 0
        for use in range(uses):
            if _term_beside(terms, gaps, starts[use], length, best_step) == best_term:
                starts[kept] = starts[use] + min(best_step, 0)
                votes[kept] = votes[use]
                kept += 1
        uses = kept
        length += abs(best_step)
        needed = max(needed, _LEAST_KEPT * best)
    return uses, length


class Sample:
    """The running text of some pages of one group."""

    def __init__(self, terms: Terms, is_plain_word: Bools, zeros: Floats) -> None:
        """`zeros` has an entry for each term, and is room to count in."""
        pages = np.arange(len(terms.page_languages))
        self._tokens, gaps, found, lengths = terms.openings(pages, _TOKENS_A_PAGE)
        margin = _LONGEST_PHRASE + 2  # so that looking past either end finds a stop
        self._spellings = terms.words.spellings
        self._terms = np.append(found, np.full(margin, NO_TERM, np.int32))
        self._gaps = np.append(gaps, np.full(margin, STOP, np.uint8))
        places = np.flatnonzero(found != NO_TERM)
        code = places[~is_plain_word[found[places]]]
        self._gaps[code] = self._gaps[code + 1] = STOP  # no phrase grows into code
        self._pages = np.repeat(pages, lengths)
        self._zeros = zeros

    def phrase(self, term: int) -> Phrase | None:
        """The term with the words that mostly stand beside it; None if the sample lacks the term."""
        starts = np.flatnonzero(self._terms == term)
        if not len(starts):
            return None
        # Every page has one vote, however often it repeats the term.
        pages = self._pages[starts]
        votes = 1 / np.bincount(pages)[pages]
        needed = _LEAST_SHARE * votes.sum()
        uses, length = _grow(self._terms, self._gaps, self._pages, starts, votes, needed, self._zeros)
        terms = frozenset(self._terms[starts[0] :][:length].tolist()) - {NO_TERM}
        return Phrase(self._spell(starts[:uses], length), terms)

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
