"""Words to terms: lower case, stop words and stems, each in the language of its page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import Stemmer
from scipy import sparse

from antmap.arrays import Ints, Sparse
from antmap.text.stop_words import stop_words
from antmap.text.words import Words

NO_TERM = -1
_LONGEST_TERM = 40

ToTerms: TypeAlias = Callable[[list[str], str], list[str]]
"""From words in lower case and their language to the term of each, or "" for one that says nothing."""


@dataclass(frozen=True)
class Terms:
    vocabulary: list[str]  # sorted, so that nothing depends on the order of the input
    of_tokens: Ints  # an index into the vocabulary for each token, or NO_TERM
    counts: Sparse  # (pages, terms)


def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    try:
        stem: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    except KeyError:
        return list
    return stem


def plain_terms(lowered: list[str], language: str) -> list[str]:
    stops = stop_words(language)
    return ["" if word in stops else word for word in lowered]


def stemmed_terms(lowered: list[str], language: str, ignored: Collection[str] = ()) -> list[str]:
    """Numbers and single letters say nothing either. `ignored` words are left out in all their forms."""
    stops, stem = stop_words(language), _stemmer(language)
    # The longest part is the word in "Alzheimer's" and in "l'hôtel".
    bases = [word if "'" not in word or word in stops else max(word.split("'"), key=len) for word in lowered]
    bases = ["" if base in stops or not 1 < len(base) <= _LONGEST_TERM or base.isdigit() else base for base in bases]
    ignored_terms = set(stem(list(ignored)))
    return ["" if term in ignored_terms else term for term in stem(bases)]


def find_terms(
    words: Words, lowered: list[str], languages: Sequence[str], to_terms: ToTerms, title_count: int
) -> Terms:
    """The terms of pages in the given languages. `lowered` is each spelling in lower case."""
    names, page_languages = np.unique(languages, return_inverse=True)
    token_languages = np.repeat(page_languages.astype(np.uint8), np.diff(words.token_starts))
    found = []
    for number, language in enumerate(names.tolist()):
        tokens = np.flatnonzero(token_languages == number) if len(names) > 1 else slice(None)
        used = np.flatnonzero(np.bincount(words.tokens[tokens], minlength=len(lowered)))
        found.append((tokens, used, to_terms([lowered[spelling] for spelling in used.tolist()], language)))
    vocabulary = sorted({term for *_, terms in found for term in terms} - {""})
    numbers = {term: number for number, term in enumerate(vocabulary)} | {"": NO_TERM}
    of_tokens = np.empty(len(words.tokens), np.int32)
    for tokens, used, terms in found:
        of_spellings = np.empty(len(lowered), np.int32)
        of_spellings[used] = [numbers[term] for term in terms]
        of_tokens[tokens] = of_spellings[words.tokens[tokens]]
    weights = np.repeat(np.where(words.in_title, title_count, 1).astype(np.float32), words.block_lengths)
    return Terms(vocabulary, of_tokens, count_terms(of_tokens, words.token_starts, len(vocabulary), weights))


def count_terms(of_tokens: Ints, starts: Ints, terms: int, weights: np.ndarray) -> Sparse:
    """(pages, terms), from the term of each token and where each page's tokens start."""
    kept = np.flatnonzero(of_tokens != NO_TERM)
    counts = sparse.csr_array((weights[kept], of_tokens[kept], kept.searchsorted(starts)), (len(starts) - 1, terms))
    counts = counts.tocsc()  # sorts in linear time
    counts.sum_duplicates()
    return counts.tocsr()
