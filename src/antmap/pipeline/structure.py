"""Tests of whether a pile has subjects, and of whether an encoder sees them."""

from itertools import chain, islice

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, objects, spread_sample, unit_rows
from antmap.partition.kmeans import kmeans
from antmap.partition.number import has_paired_terms, has_structure
from antmap.partition.refine import best_topics, refine
from antmap.reading.corpus import Corpus
from antmap.records.index import Index
from antmap.text.language import main_languages
from antmap.vectors.encoder import (
    Encoder,
)
from antmap.vectors.lsi import word_vectors
from antmap.vectors.neighbours import nearest
from antmap.vectors.weights import subject_rows

# Samples bound their time, and among few pages real structure would fail them.
_MOST_TESTED = 5000
_FEWEST_TESTED = 40
_MOST_TITLES = 250_000
_TERMS_OF_A_TITLE = 15  # on average; the pairs of longer texts would be too many
_MOST_SHUFFLED = 400
_NEIGHBOURS = 3
_TESTED_GROUPS = 3
_LEAST_SEEN = 0.4  # of the way from chance to telling the groups without an error; on news it is over 0.8
_CLEAR_GAP = 4  # standard errors


def has_word_structure(index: Index, pages: Ints) -> bool:
    sample = index.counts[pages[spread_sample(len(pages), _MOST_TESTED)]]
    if has_structure(subject_rows(sample)):
        return True
    is_many_short = len(pages) > _MOST_TESTED and sample.nnz <= _TERMS_OF_A_TITLE * _MOST_TESTED
    return is_many_short and has_paired_terms(index.counts[pages[spread_sample(len(pages), _MOST_TITLES)]])


def has_any_structure(index: Index, pages: Ints, encoder: Encoder, all_texts: list[str]) -> bool:
    """In their words; or else in that the texts have nearer neighbours than if their words were dealt out anew."""
    if len(pages) < _FEWEST_TESTED or has_word_structure(index, pages):
        return True
    texts = [all_texts[page] for page in spread_sample(len(pages), _MOST_SHUFFLED).tolist()]
    words = [text.split() for text in texts]
    shuffled = iter(np.random.default_rng(0).permutation(objects(chain.from_iterable(words))))
    dealt = [" ".join(islice(shuffled, len(own))) for own in words]
    real, by_chance = (
        nearest(unit_rows(vectors - vectors.mean(axis=0)), _NEIGHBOURS)[1].mean(axis=1)
        for vectors in map(encoder.encode, (texts, dealt))
    )
    return bool(real.mean() - by_chance.mean() > _CLEAR_GAP * np.sqrt((real.var() + by_chance.var()) / len(texts)))


def misses_subjects(corpus: Corpus, pages: Ints, encoded: Floats) -> bool:
    """Whether the main language's pages fall into groups by their words that the encoder cannot tell apart.

    It sees only a page's opening, which on some sites is a greeting or a notice.
    """
    languages = corpus.pages.language[pages]
    own = np.flatnonzero(languages == main_languages(languages)[0])
    if len(own) < _FEWEST_TESTED or not has_word_structure(corpus.index, pages[own]):
        return False
    rows = subject_rows(corpus.index.counts[pages[own]])
    groups = refine(
        rows, kmeans(word_vectors(rows)[0][:, :_TESTED_GROUPS], _TESTED_GROUPS, np.random.default_rng(0), 5)
    )
    vectors = unit_rows(encoded[own])
    found = best_topics(sparse.csr_array(unit_rows(vectors - vectors.mean(axis=0))), groups)
    by_chance = np.square(np.bincount(groups) / len(groups)).sum()
    return bool((found == groups).mean() - by_chance < _LEAST_SEEN * (1 - by_chance))
