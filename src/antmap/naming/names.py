"""A name, keywords and typical pages for each of a set of sibling groups."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, members, spread_sample
from antmap.naming.keywords import ranked_terms
from antmap.naming.phrases import Phrase, Sample
from antmap.records.index import Index
from antmap.text.terms import Terms
from antmap.vectors.term_rows import TermRows

_KEYWORDS = 10  # as many as topic models usually list
_RANKED_PAGES = 1000  # of each group; enough to know a term's share of its pages within a few percent
_SAMPLED_PAGES = 60  # whose running text is searched for phrases, which is the slow part
_TYPICAL_PAGES = 5  # as many as fit in a cell of topics.csv
_LONGEST_NAME = 42  # characters: what the legend of map.png has room for
_MOST_PHRASES = 3  # more read as a list, not as a name
_LEAST_SCORE_SHARE = 0.4  # of the best phrase's score, for another to join it in the name


@dataclass(frozen=True)
class Description:
    name: str
    keywords: list[str]
    typical: Ints  # pages, the most typical first


class Namer:
    """Describes groups of an atlas's pages, from their weighted `rows` and their running text."""

    def __init__(self, text_of: Callable[[Ints], Terms], rows: TermRows, index: Index, is_nameable: Bools) -> None:
        self._text_of = text_of
        self._rows = rows
        self._spellings = index.spellings
        self._is_plain = index.is_plain_word
        self._zeros = np.zeros(len(index.is_plain_word))
        self._is_nameable = is_nameable

    def describe(
        self, rows: Ints, labels: Ints, typicality: Floats, wanted: list[int], taken: Iterable[str]
    ) -> list[Description]:
        """The `wanted` ones of the groups into which `labels` put `rows`, each as it differs from the others.

        No two get the same name, and none a name that is `taken`.
        """
        groups = members(labels)
        sampled = np.concatenate([group[spread_sample(len(group), _RANKED_PAGES)] for group in groups])
        ranked = ranked_terms(self._rows[rows[sampled]], labels[sampled], wanted, self._is_nameable, 2 * _KEYWORDS)
        descriptions = []
        names = {frozenset(name.lower().split(", ")) for name in taken}
        for label, best_terms in zip(wanted, ranked, strict=True):
            group = groups[label]
            pages = self._rows.pages[rows[group[np.argsort(-typicality[group], kind="stable")]]]
            phrases = self._phrases(pages[spread_sample(len(pages), _SAMPLED_PAGES)], *best_terms)
            keywords = [text for text, _ in phrases]
            descriptions.append(Description(_name(phrases, names), keywords, pages[:_TYPICAL_PAGES]))
        return descriptions

    def _phrases(self, pages: Ints, terms: Ints, scores: Floats) -> list[tuple[str, float]]:
        """The best phrases, of which no two share a term, each with its score."""
        sample = Sample(self._text_of(pages), self._is_plain, self._zeros)
        found: list[tuple[str, float]] = []
        used: set[int] = set()
        for term, score in zip(terms.tolist(), scores.tolist(), strict=True):
            if len(found) == _KEYWORDS:
                break
            if term not in used:
                phrase = sample.phrase(term) or Phrase(self._spellings[term], frozenset([term]))
                if used.isdisjoint(phrase.terms):
                    found.append((phrase.text, score))
                    used |= phrase.terms
        return found


def _repeats(text: str, parts: list[str]) -> bool:
    """As "Israeli" repeats "Israel"."""
    said = [word[:5] for part in parts for word in part.lower().split() if len(word) >= 4]
    return all(any(word[: len(start)] == start or start[:4] == word for start in said) for word in text.lower().split())


def _name(phrases: list[tuple[str, float]], taken: set[frozenset[str]]) -> str:
    """The best one to three phrases that no sibling has as its name."""

    def key(parts: list[str]) -> frozenset[str]:
        return frozenset(part.lower() for part in parts)

    parts: list[str] = []
    for text, score in phrases:
        if _repeats(text, parts):
            continue
        is_wanted = score >= _LEAST_SCORE_SHARE * phrases[0][1] and len(", ".join([*parts, text])) <= _LONGEST_NAME
        if not parts or (len(parts) < _MOST_PHRASES and is_wanted):
            parts.append(text)
        elif key(parts) in taken:
            parts = [*parts[: _MOST_PHRASES - 1], text]
        else:
            break
    parts = parts or ["Unnamed"]
    last = parts[-1]
    number = 1
    while key(parts) in taken:
        number += 1
        parts[-1] = f"{last} {number}"
    taken.add(key(parts))
    name = ", ".join(parts)
    return name[0].upper() + name[1:] if parts[0].split()[0].islower() else name
