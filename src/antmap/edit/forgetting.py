"""Taking pages out of an atlas, with every word that only they had."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Ints, members
from antmap.model.features import Features, Vocabulary
from antmap.model.fitting import leaves_of
from antmap.records.index import Index
from antmap.records.topics import NO_SUBTOPIC, TopicKey
from antmap.sites.translations import with_remaining_originals
from antmap.store.state import State
from antmap.text.pieces import words_in
from antmap.text.stems import term_rules
from antmap.vectors.bags import parts_of, url_words
from antmap.vectors.weights import document_frequencies


@dataclass(frozen=True)
class Outdated:
    """The topics whose descriptions rest on pages that have left."""

    keywords: set[TopicKey]
    names: set[TopicKey]


def without_pages(state: State, leaving: Ints) -> tuple[State, Outdated]:
    if not len(leaving):
        return state, Outdated(set(), set())
    assert state.model is not None
    stays = np.ones(len(state.pages), bool)
    stays[leaving] = False
    pages = state.pages.take(np.flatnonzero(stays))
    index = _without_unused_words(state.index.take(np.flatnonzero(stays)))
    pages, index = with_remaining_originals(pages, index)
    features = _without_unused_names(state.model.features, index.vocabulary, pages.url.tolist())
    model = state.model.replace(features=features)
    return state.replace(pages=pages, index=index, model=model), _outdated(state, stays)


def _without_unused_words(index: Index) -> Index:
    is_used = document_frequencies(index.counts) > 0
    used = np.flatnonzero(is_used).tolist()
    columns = (np.cumsum(is_used) - 1).astype(np.int32)[index.counts.indices]
    structure = index.structure
    return index.replace(
        vocabulary=[index.vocabulary[term] for term in used],
        spellings=[index.spellings[term] for term in used],
        counts=sparse.csr_array((index.counts.data, columns, index.counts.indptr), (index.counts.shape[0], len(used))),
        is_plain_word=index.is_plain_word[is_used],
        links=index.links.without_unused_texts(),
        structure=replace(
            structure, listed=structure.listed.without_unused_texts(), crumbs=structure.crumbs.without_unused_texts()
        ),
    )


def _without_unused_names(features: Features, terms: list[str], page_urls: list[str]) -> Features:
    """A feature that no page has any more loses its name. It keeps its column, so that the centres still fit."""

    def only(vocabulary: Vocabulary, names: set[str]) -> Vocabulary:
        return Vocabulary([name if name in names else "" for name in vocabulary.names], vocabulary.weights)

    features = replace(features, terms=only(features.terms, set(terms)), common=only(features.common, set(terms)))
    if features.parts:
        features = replace(features, parts=only(features.parts, {part for term in terms for part in parts_of(term)}))
    if features.url_words:
        words = url_words(page_urls, features.url_rules, features.url_language).names
        features = replace(features, url_words=only(features.url_words, set(words)))
    return features


def _outdated(state: State, stays: Bools) -> Outdated:
    """A phrase is outdated when some page of its topic had all of its terms, and none that stays does."""
    pages = state.pages
    keys, leaves = leaves_of(pages)
    rows_of = dict(zip(map(tuple, keys.tolist()), members(leaves), strict=True))
    rows_of |= {
        (topic, NO_SUBTOPIC): np.flatnonzero(pages.topic == topic) for topic in set(pages.topic[~stays].tolist())
    }
    numbers = {term: number for number, term in enumerate(state.index.vocabulary)}
    rules = term_rules(state.settings, state.rules.stop_words)
    outdated = Outdated(set(), set())
    for topic in state.topics:
        rows = rows_of.get(topic.key)
        if rows is None or stays[rows].all():
            continue
        by_term = state.index.counts[rows].tocsc()
        name_parts = [] if topic.is_renamed else topic.name.split(", ")
        for phrase in {*topic.keywords, *name_parts}:
            has_phrase = np.zeros(len(rows), bool)
            for language in set(pages.language[rows]):
                terms = {numbers.get(term, -1) for term in rules.terms(words_in([phrase]), language) if term}
                if terms and -1 not in terms:
                    has_phrase |= np.bincount(by_term[:, sorted(terms)].indices, minlength=len(rows)) == len(terms)
            if has_phrase.any() and not has_phrase[stays[rows]].any():
                outdated.keywords.add(topic.key)
                if phrase in name_parts:
                    outdated.names.add(topic.key)
        if set(pages.id[rows[stays[rows]]]).isdisjoint(topic.typical_pages):
            outdated.keywords.add(topic.key)
    # A name may come from a heading on a page of another topic.
    is_lost = document_frequencies(state.index.counts[np.flatnonzero(stays)]) == 0
    for topic in state.topics:
        for language in () if topic.is_renamed else set(pages.language[~stays]):
            if any(is_lost[numbers[term]] for term in rules.terms(words_in([topic.name]), language) if term in numbers):
                outdated.keywords.add(topic.key)
                outdated.names.add(topic.key)
    return outdated
