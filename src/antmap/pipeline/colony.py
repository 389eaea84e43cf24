"""The default method: scents, colonies and their vote, subtopics, and one more colony for the map."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from antmap.ants.colony import run_colony
from antmap.ants.regions import lay_out_regions
from antmap.common.arrays import Floats, Ints, largest_first, spread_sample, to_bytes, unit_rows
from antmap.common.errors import AntmapWarning
from antmap.common.progress import Progress
from antmap.model.fitting import Vectoriser, fit_vectoriser
from antmap.parallel import beside, map_threads
from antmap.partition.linkage import link_results
from antmap.partition.number import choose_number, has_structure
from antmap.partition.refine import nearest_topics, refine
from antmap.partition.subtopics import find_subtopics
from antmap.partition.vote import vote
from antmap.pipeline.describe import AtHand
from antmap.pipeline.grouping import Grouping, with_topics
from antmap.records.film import Film
from antmap.records.index import Index
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State
from antmap.text.terms import Terms
from antmap.vectors.bags import Bag, word_parts
from antmap.vectors.scents import Space, build_space
from antmap.vectors.weights import document_frequencies, full_rows, subject_rows

COLONIES = 4  # a quarter of the vote; docs/quality.md says what they add
# Samples that bound the time of each stage, and still hold a hundred pages for each of a few dozen topics.
_MOST_COUNTED = 3000
_MOST_VOTERS = 5000
_VOTERS_A_TOPIC = 30  # where very many topics are asked for, the sample grows
_MOST_SEARCH_RESULTS = 1000  # average link takes time by the cube
# Between search results: the share of parts of words, and the weight of an encoder's cosines in mean similarities.
_PARTS_IN_RESULTS = 0.3
_MEANING_IN_RESULTS = 8.0


def group(state: State, text_of: Callable[[Ints], Terms], progress: Progress, film: Film | None = None) -> State:
    """Give every page a topic and a cell, from the index alone. `text_of` gives running text for the names."""
    index = state.index
    settings = state.settings
    originals, row_of = np.unique(index.originals, return_inverse=True)
    vectoriser, space = _fit_space(state, row_of)
    is_structured = True
    leftovers = None
    if settings.query is not None and settings.topics is None and 1 < len(originals) <= _MOST_SEARCH_RESULTS:
        labels, leftovers = link_results(_result_similarities(index, originals))
    else:
        is_structured = _is_structured(index, originals)
        number = _within_reach(settings.topics or (None if is_structured else 1), len(originals))
        labels = find_topics(space, number, settings.seed, progress)
    topics = largest_first(labels[row_of])
    if leftovers is not None:
        leftovers = int(topics[originals[labels == leftovers][0]])
    subtopics = np.full(len(topics), NO_SUBTOPIC)
    if is_structured:
        subtopics = find_subtopics(space, topics[originals], settings.seed)[row_of]

    progress("Naming and mapping", 0, None)
    vectors = to_bytes(space.vectors)[row_of]
    neighbours = space.neighbours
    lay_out = partial(
        lay_out_regions,
        space.scents[row_of],
        originals[neighbours[row_of]],
        topics,
        subtopics,
        np.random.default_rng([settings.seed, COLONIES]),
        film.pages.append if film else None,
    )
    del space  # the layout of a huge pile needs the room
    # Naming is mostly Python and the layout mostly kernels, so they do not wait for each other.
    with beside(lay_out) as cells:
        grouping = Grouping(topics, subtopics, vectors, leftovers, is_structured)
        state = with_topics(state, grouping, vectoriser, AtHand(vectoriser.rows, neighbours, text_of))
        return state.replace(pages=state.pages.at_cells(cells()))


def _fit_space(state: State, row_of: Ints) -> tuple[Vectoriser, Space]:
    vectoriser, rows, vectors = fit_vectoriser(state.pages, state.index, state.settings, state.rules)
    edges = state.index.edges
    links = (row_of[edges.origins], row_of[edges.targets]) if state.settings.links else None
    return vectoriser, build_space(rows, vectors, links)


def _is_structured(index: Index, originals: Ints) -> bool:
    """Only words can be tested, so a pile with other vectors is taken to have structure."""
    if index.encoded is not None or len(originals) <= 2:
        return True
    return has_structure(subject_rows(index.counts[originals[spread_sample(len(originals), _MOST_VOTERS)]]))


def _within_reach(topics: int | None, distinct_pages: int) -> int | None:
    """The number of topics, lowered with a warning if too few pages differ. None means that it is to be chosen."""
    if topics and topics > distinct_pages:
        message = f"only {distinct_pages} of the pages differ, so there are not {topics} topics"
        warnings.warn(message, AntmapWarning, stacklevel=5)
        return distinct_pages
    return topics


def _result_similarities(index: Index, pages: Ints) -> Floats:
    """Between search results, in units of their mean. Words that only one has still count against the others."""
    counts = index.counts[pages]
    words = full_rows(counts)
    parts = full_rows(word_parts(Bag(counts, index.vocabulary), np.flatnonzero(document_frequencies(counts))).counts)
    cosines = ((1 - _PARTS_IN_RESULTS) * (words @ words.T) + _PARTS_IN_RESULTS * (parts @ parts.T)).toarray()
    similarities: Floats = cosines / max(cosines[~np.eye(len(pages), dtype=bool)].mean(), 1e-6)
    if index.encoded is not None:
        meanings = unit_rows(index.encoded[pages])
        centred = unit_rows(meanings - meanings.mean(axis=0))
        similarities += _MEANING_IN_RESULTS * centred @ centred.T
    return similarities


def find_topics(space: Space, topics: int | None, seed: int, progress: Progress) -> Ints:
    """In a large pile a sample votes, and the other pages join the topics that it found."""
    if topics == 1:
        return np.zeros(len(space.scents), np.int64)
    sample = spread_sample(len(space.scents), max(_MOST_VOTERS, _VOTERS_A_TOPIC * (topics or 0)))
    voters = space.take(sample)

    def sort(colony: int) -> Ints:
        return run_colony(voters.scents, voters.neighbours, np.random.default_rng([seed, colony]))

    layouts = map_threads(sort, range(COLONIES), partial(progress, "Sorting"))
    topics = topics or choose_number(
        voters.take(spread_sample(len(sample), _MOST_COUNTED)), partial(progress, "Counting topics")
    )
    progress("Voting", 0, None)
    voted = vote(voters, layouts, topics, seed)
    if voters is space:
        return voted
    labels, _ = nearest_topics(voters.rows, voted, space.rows)
    labels[sample] = voted
    return refine(space.rows, labels, sweeps=6)
