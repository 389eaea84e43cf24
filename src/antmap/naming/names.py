"""A name, keywords and typical pages for each of a set of sibling groups."""

from dataclasses import dataclass

import numpy as np

from antmap.arrays import Floats, Ints, Sparse, members
from antmap.naming.keywords import ranked_terms
from antmap.naming.phrases import Phrase, Sample
from antmap.text.words import Words

_KEYWORDS = 10
_SAMPLED_PAGES = 150
_TYPICAL_PAGES = 5
_LONGEST_NAME = 42
_MOST_PHRASES = 3
_LEAST_SCORE_SHARE = 0.4  # of the best phrase's score, for another to join it in the name


@dataclass(frozen=True)
class Description:
    name: str
    keywords: list[str]
    typical: Ints  # pages, the most typical first


class Namer:
    """Describes groups of the pages whose words, terms and weighted rows it holds."""

    def __init__(self, words: Words, token_terms: Ints, rows: Sparse) -> None:
        self._words, self._token_terms, self._rows = words, token_terms, rows
        self._starts = words.token_starts

    def describe(self, pages: Ints, labels: Ints, typicality: Floats) -> list[Description]:
        """The groups into which `labels` put `pages`, each as it differs from the others. No two share a name."""
        ranked = ranked_terms(self._rows[pages], labels, 2 * _KEYWORDS)
        descriptions: list[Description] = []
        taken: set[frozenset[str]] = set()
        for group, (terms, scores) in zip(members(labels), ranked, strict=True):
            ordered = pages[group[np.argsort(-typicality[group], kind="stable")]]
            phrases = self._phrases(ordered[:: -(-len(ordered) // _SAMPLED_PAGES)], terms, scores)
            name = _name(phrases, taken)
            descriptions.append(Description(name, [text for text, _ in phrases], ordered[:_TYPICAL_PAGES]))
        return descriptions

    def _phrases(self, pages: Ints, terms: Ints, scores: Floats) -> list[tuple[str, float]]:
        """The best phrases, of which no two share a term, each with its score."""
        starts = self._starts[pages]
        sample = Sample(self._words, self._token_terms, starts, self._starts[pages + 1] - starts)
        found: list[tuple[Phrase, float]] = []
        for term, score in zip(terms.tolist(), scores.tolist(), strict=True):
            if len(found) == _KEYWORDS:
                break
            if any(term in phrase.terms for phrase, _ in found) or not (new := sample.phrase(term)):
                continue
            if not any(new.terms & phrase.terms for phrase, _ in found):
                found.append((new, score))
        return [(phrase.text, score) for phrase, score in found]


def _name(phrases: list[tuple[str, float]], taken: set[frozenset[str]]) -> str:
    """The best one to three phrases that no sibling has as its name."""

    def key(parts: list[str]) -> frozenset[str]:
        return frozenset(part.lower() for part in parts)

    parts: list[str] = []
    for text, score in phrases:
        is_wanted = score >= _LEAST_SCORE_SHARE * phrases[0][1] and len(", ".join([*parts, text])) <= _LONGEST_NAME
        if not parts or (len(parts) < _MOST_PHRASES and is_wanted):
            parts.append(text)
        elif key(parts) in taken:
            parts = [*parts[: _MOST_PHRASES - 1], text]
        else:
            break
    parts = parts or ["Unnamed"]
    last, number = parts[-1], 1
    while key(parts) in taken:
        number += 1
        parts[-1] = f"{last} {number}"
    taken.add(key(parts))
    name = ", ".join(parts)
    return name[0].upper() + name[1:] if parts[0].split()[0].islower() else name
