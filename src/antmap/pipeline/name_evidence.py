"""How well the name or description of each category fits each page."""

from collections import Counter

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.partition.seeded import NO_CATEGORY, Seeds
from antmap.records.topics import Topic
from antmap.search.bm25 import Bm25
from antmap.search.query import parse_query
from antmap.sites.groups import listed_pages
from antmap.store.state import State
from antmap.text.stems import term_rules
from antmap.vectors.bags import word_bag
from antmap.vectors.encoder import load_encoder
from antmap.vectors.weights import document_frequencies, log_weighted, unit_length

_WORDS_BESIDE_MEANING = 0.35  # an encoder misses rare names, and words miss the pages that never say the name
# A long page says most names somewhere, and only its title tells what it is about.
_CLEAR_TITLE = 0.25
_CLEAR_SHARE = 0.67  # of the title's fit to all names
_NAMES_THE_LIST = 0.7  # a page whose title is so like a name lists the category's pages


def seeds_of(state: State, pages: Ints, categories: list[Topic], examples: Ints) -> Seeds:
    """A page whose title clearly names one category serves as an example of it, where the user gave that none."""
    evidence = _of_words(state, pages, categories)
    if state.rules.encoder and state.index.encoded is not None:
        evidence = _WORDS_BESIDE_MEANING * evidence + _of_meaning(state, state.index.encoded[pages], categories)
    of_titles = _of_titles(state, categories)[pages]
    named = of_titles.argmax(axis=1)
    best = of_titles.max(axis=1)
    is_clear = (best >= _CLEAR_TITLE) & (best > _CLEAR_SHARE * of_titles.sum(axis=1))
    is_example = is_clear & (examples == NO_CATEGORY) & ~np.isin(named, examples)
    return Seeds(np.where(is_example, named, examples), (evidence + of_titles).astype(np.float32))


def _of_words(state: State, pages: Ints, categories: list[Topic]) -> Floats:
    bm25 = Bm25(state)

    def fit(text: str) -> Floats:
        """Nearly 1 for a page that often says a name of one word."""
        matches = bm25.match(parse_query(text).words, [])
        return matches.scores[pages] / max(float(np.linalg.norm(list(matches.idf.values()))), 1e-9)

    return np.column_stack(
        [np.max([fit(text) for text in (one.name, one.description) if text], axis=0) for one in categories]
    )


def _of_meaning(state: State, encoded: Floats, categories: list[Topic]) -> Floats:
    encoder = load_encoder(state.rules.encoder)
    texts = [f"{one.name}: {one.description}" if one.description else one.name for one in categories]
    vectors = unit_rows(encoded)
    cosines = vectors @ np.array([encoder.encode_query(text) for text in texts]).T
    room = max(1 - float(np.square(vectors.mean(axis=0)).sum()), 1e-3)  # some encoders find any two texts alike
    fits: Floats = (cosines - np.median(cosines, axis=0)) / room
    return fits


def _of_titles(state: State, categories: list[Topic]) -> Floats:
    """For every page, by its own title or that of a page which lists it. Squared, so that one word says little."""
    language = Counter(state.pages.language).most_common(1)[0][0]
    texts = [*state.pages.title, *(category.name for category in categories)]
    counts = word_bag(texts, term_rules(state.settings, state.rules.stop_words), language).counts
    rows = unit_length(log_weighted(counts, np.log((1 + len(texts)) / document_frequencies(counts))))
    fits: Floats = (rows[: len(state.pages)] @ rows[len(state.pages) :].T).toarray() ** 2
    if state.settings.links:
        origins, targets, _ = listed_pages(state.index)
        names_it = np.where(fits >= _NAMES_THE_LIST, fits, 0)
        is_named = (names_it.any(axis=1) & state.pages.is_listing)[origins]
        np.maximum.at(fits, targets[is_named], names_it[origins[is_named]])
    return fits
