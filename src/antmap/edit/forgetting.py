"""Taking pages out of an atlas, with every word that only they had."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Ints, Sparse, distinct, rows_of_entries
from antmap.model.features import Features, Vocabulary
from antmap.records.index import Index
from antmap.records.topics import TopicKey
from antmap.sites.translations import with_remaining_originals
from antmap.store.state import State
from antmap.text.pieces import words_in
from antmap.text.stems import term_rules
from antmap.vectors.bags import parts_of, url_words
from antmap.vectors.weights import document_frequencies

_PAGES_TRIED_FIRST = 200  # a keyword is on several pages in a hundred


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
    dead_links = state.dead_links.without(state.pages.key[leaving])
    return state.replace(pages=pages, index=index, model=model, dead_links=dead_links), _outdated(state, stays)


def _without_unused_words(index: Index) -> Index:
    is_used = document_frequencies(index.counts) > 0
    used = is_used.tolist()
    columns = (np.cumsum(is_used) - 1).astype(np.int32)[index.counts.indices]
    structure = index.structure
    return index.replace(
        vocabulary=list(compress(index.vocabulary, used)),
        spellings=list(compress(index.spellings, used)),
        counts=sparse.csr_array((index.counts.data, columns, index.counts.indptr), (index.counts.shape[0], sum(used))),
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


def _have_all(counts: Sparse, terms: set[int]) -> Bools:
    entries = np.concatenate([np.flatnonzero(counts.indices == term) for term in terms])
    hits = np.bincount(rows_of_entries(counts, entries), minlength=counts.shape[0])
    found: Bools = hits == len(terms)
    return found


def _phrases_on(index: Index, rows: Ints, phrases: dict[str, list[set[int]]]) -> set[str]:
    """Those of which some page has all terms, in one of their readings. The first pages mostly have them all."""
    found: set[str] = set()
    for some in rows[:_PAGES_TRIED_FIRST], rows[_PAGES_TRIED_FIRST:]:
        if len(some) and (sought := phrases.keys() - found):
            counts = index.counts_of(some)
            found |= {phrase for phrase in sought if any(_have_all(counts, terms).any() for terms in phrases[phrase])}
    return found


def outdated_by(state: State, stay_in_topic: Bools, stay_in_subtopic: Bools) -> Outdated:
    """A phrase is outdated when some page of its topic had all of its terms, and none that stays does."""
    pages = state.pages
    index = state.index
    # Only a phrase of the pages that go can be outdated.
    going = distinct(index.counts_of(np.flatnonzero(~stay_in_subtopic)).indices).tolist()
    numbers = {index.vocabulary[term]: term for term in going}
    rules = term_rules(state.settings, state.rules.stop_words)

    def readings(phrase: str, languages: set[str]) -> list[set[int]]:
        spelled = (filter(None, rules.terms(words_in([phrase]), language)) for language in languages)
        numbered = ({numbers.get(term, -1) for term in terms} for terms in spelled)
        return [terms for terms in numbered if terms and -1 not in terms]

    outdated = Outdated(set(), set())
    losing = set(pages.topic[~stay_in_subtopic].tolist())
    for topic in (topic for topic in state.topics if topic.topic in losing):
        rows = pages.rows_in(topic.key)
        stays = (stay_in_topic if topic.subtopic is None else stay_in_subtopic)[rows]
        if stays.all():
            continue
        languages = set(pages.language[rows])
        name_parts = [] if topic.is_renamed else topic.name.split(", ")
        phrases = {phrase: readings(phrase, languages) for phrase in {*topic.keywords, *name_parts}}
        at_risk = {phrase: phrases[phrase] for phrase in _phrases_on(index, rows[~stays], phrases)}
        lost = at_risk.keys() - _phrases_on(index, rows[stays], at_risk)
        if lost or not set(pages.id[rows[~stays]]).isdisjoint(topic.typical_pages):
            outdated.keywords.add(topic.key)
        if not lost.isdisjoint(name_parts):
            outdated.names.add(topic.key)
    return outdated


def _outdated(state: State, stays: Bools) -> Outdated:
    """Also the names and descriptions with a word that no page has any more, as from a heading in another topic."""
    outdated = outdated_by(state, stays, stays)
    numbers = state.index.term_numbers
    rules = term_rules(state.settings, state.rules.stop_words)
    is_lost = document_frequencies(state.index.counts[np.flatnonzero(stays)]) == 0
    languages = set(state.pages.language[~stays])
    for topic in state.topics:
        for language in () if topic.is_renamed else languages:
            terms = rules.terms(words_in([topic.name, topic.description]), language)
            if any(is_lost[numbers[term]] for term in terms if term in numbers):
                outdated.keywords.add(topic.key)
                outdated.names.add(topic.key)
    return outdated
