"""The last stage of every method: topics and cells become named, explained and audited records."""

from dataclasses import dataclass

import numpy as np

from antmap.arrays import Ints, Sparse, members
from antmap.audit.flags import flag_pages
from antmap.audit.links import audit_links
from antmap.film import Film
from antmap.naming.keywords import is_nameable
from antmap.naming.names import Description, Namer
from antmap.naming.reasons import reasons
from antmap.partition.confidence import confidence
from antmap.partition.refine import fit_and_margin
from antmap.partition.subtopics import NO_SUBTOPIC
from antmap.result import Result, Topic
from antmap.tally import tally
from antmap.text.stems import term_rules
from antmap.text.terms import Terms, find_terms
from antmap.text.words import split_words
from antmap.vectors.weights import full_rows, leading_counts

SIMILAR_PAGES = 5
_LEFTOVERS = "Other results"


@dataclass(frozen=True)
class Placement:
    """What a method finds, for each page."""

    topics: Ints
    subtopics: Ints
    cells: Ints  # (pages, 2)
    leftovers: int | None = None  # the topic that only gathers pages which are like no other


def describe(
    result: Result, placement: Placement, rows: Sparse, neighbours: Ints, terms: Terms, film: Film | None
) -> None:
    """Fill in a result. `rows` and `neighbours` are those of the pages that are not copies."""
    index = result.contents
    originals, copy_of = np.unique(index.originals, return_inverse=True)
    labels = placement.topics[originals]
    fit, margin = fit_and_margin(rows, labels)
    firmness = confidence(fit, margin, labels, neighbours) * (labels != placement.leftovers)
    word_rows = full_rows(leading_counts(index.counts, originals))
    spelled = index.spellings, is_nameable(result)
    ids = np.array([page.id for page in result.pages], object)
    similar, words = ids[originals[neighbours[:, :SIMILAR_PAGES]]].tolist(), reasons(word_rows, labels, *spelled)
    numbers = (
        placement.topics,
        placement.subtopics,
        *placement.cells.T,
        firmness[copy_of].astype(float).round(3),
        copy_of,
    )
    for page, topic, subtopic, x, y, sure, row in zip(
        result.pages, *(column.tolist() for column in numbers), strict=True
    ):
        page.topic, page.subtopic = topic, None if subtopic == NO_SUBTOPIC else subtopic
        page.x, page.y, page.confidence = x, y, sure
        page.words, page.similar = words[row], similar[row] if len(originals) > 1 else []

    namer = Namer(terms, word_rows, originals, *spelled)
    result.topics, result.topics_ever = [], int(labels.max()) + 1
    described = namer.describe(np.arange(len(labels)), labels, fit)
    for number, (found, pages) in enumerate(zip(described, members(labels), strict=True)):
        result.topics.append(topic_record(found, ids, number))
        if number == placement.leftovers:
            result.topics[-1].name = _LEFTOVERS
        if (parts := placement.subtopics[originals[pages]])[0] != NO_SUBTOPIC:
            parts_found = namer.describe(pages, parts, firmness[pages], taken=[found.name])
            result.topics += [topic_record(part, ids, number, n) for n, part in enumerate(parts_found)]
    flag_pages(result, word_rows, labels)
    audit_links(result, word_rows)
    tally(result)
    if film:
        film.pages.append(placement.cells)
        film.topics = placement.topics


def topic_record(found: Description, ids: np.ndarray, topic: int, subtopic: int | None = None) -> Topic:
    typical = ids[found.typical].tolist()
    return Topic(
        topic=topic, subtopic=subtopic, name=found.name, pages=0, keywords=found.keywords, typical_pages=typical
    )


def stored_terms(result: Result) -> Terms:
    """The pages' titles and excerpts, which are all the running text that an atlas keeps to make names from."""
    words = split_words([([page.title], [page.excerpt.removesuffix("…")]) for page in result.pages])
    lowered, languages = [word.lower() for word in words.spellings], [page.language for page in result.pages]
    rules = term_rules(result.settings, result.contents.stop_words)
    return find_terms(words, lowered, languages, rules, result.contents.vocabulary)
