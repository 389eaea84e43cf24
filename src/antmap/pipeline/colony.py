"""The default method: topics among the pages that shape them, a place for all others, and a colony for the map."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from antmap.ants.colony import run_colony
from antmap.ants.regions import lay_out_regions
from antmap.ants.together import bring_together
from antmap.common.arrays import Floats, Ints, in_batches, largest_first, members, spread_sample
from antmap.common.memory import release_memory
from antmap.common.progress import Progress
from antmap.common.spooled_array import on_disk_if_large
from antmap.model.centres import group_sums
from antmap.model.fitting import Vectoriser, fit_vectoriser, leaves_in, sample_to_fit, shaping_pages
from antmap.parallel import beside
from antmap.pipeline.categories import sort_into_categories
from antmap.pipeline.constrained import sort_constrained
from antmap.pipeline.constraints import Constraints, constrain
from antmap.pipeline.describe import SIMILAR_PAGES, AtHand
from antmap.pipeline.grouping import Grouping, with_topics
from antmap.pipeline.joining import Joined, join, neighbours_within_subtopics
from antmap.pipeline.subjects import COLONIES, Subjects, find_subjects, space_of
from antmap.records.categories import Category
from antmap.records.film import Film
from antmap.records.topics import NO_SUBTOPIC, Topic
from antmap.store.state import State
from antmap.text.terms import Terms
from antmap.vectors.scents import Space
from antmap.vectors.weights import document_frequencies, log_weighted, unit_length

_PAGES_A_CENTRE = 1000  # know its direction well
_PAGES_FOR_WEIGHTS = 50_000  # tell how common each word is
_PAGES_AT_ONCE = 10_000  # whose weighted rows are in memory
_NEXT_TO_NOTHING = 1e-6  # the weight of a word on one page; at 0 a page of such words would have no length
_FEWEST_LISTINGS = 3  # for a topic of their own


def group(
    state: State,
    text_of: Callable[[Ints], Terms],
    progress: Progress,
    film: Film | None = None,
    categories: Sequence[Category] | None = None,
) -> State:
    """Give every page a topic and a cell, from the index alone. `text_of` gives running text for the names."""
    progress("Weighing words", 0, None)
    release_memory(len(state.pages))
    state, constraints = constrain(state, categories)
    index = state.index
    settings = state.settings
    shaping = shaping_pages(state.pages, index, settings.topics or 1)
    fitted = sample_to_fit(index, shaping, settings.topics or 1)
    if constraints:
        fitted = np.union1d(fitted, index.originals[constraints.is_held])
    vectoriser, word_vectors = fit_vectoriser(state.pages, index, fitted, settings, state.rules)
    progress("Finding neighbours", 0, None)
    space = space_of(state, fitted, *vectoriser.joined(vectoriser.with_anchors, word_vectors, slice(None)))
    del word_vectors
    subjects = _subjects(state, vectoriser, space, constraints, progress)

    progress("Naming and mapping", 0, None)
    joined = join(state, vectoriser, subjects, space.vectors)
    guides = joined.guides
    neighbours: Ints = fitted.astype(np.int32)[space.neighbours][guides]
    has_guide = np.flatnonzero(fitted[guides] != index.originals)
    neighbours[has_guide, 1:] = neighbours[has_guide, :-1]
    neighbours[has_guide, 0] = fitted[guides[has_guide]]
    if len(fitted) < len(shaping):
        neighbours = neighbours_within_subtopics(state, joined, neighbours[:, :SIMILAR_PAGES])
    grouping = _numbered(state, subjects, joined, constraints.categories if constraints else [])
    del joined
    lay_out = partial(_lay_out, state, space.scents, guides, neighbours, grouping, film)
    release_memory(len(state.pages))
    # Naming is mostly Python and the layout mostly kernels, so they do not wait for each other.
    with beside(lay_out) as cells:
        state = with_topics(state, grouping, vectoriser, AtHand(fitted, vectoriser.rows, neighbours, text_of))
        return state.replace(pages=state.pages.at_cells(cells()))


def _subjects(
    state: State, vectoriser: Vectoriser, space: Space, constraints: Constraints | None, progress: Progress
) -> Subjects:
    number = state.settings.topics
    sort = partial(find_subjects, state, vectoriser, space, progress)
    if constraints is None:
        return sort(np.arange(len(vectoriser.fitted)), number)
    if constraints.categories:
        sort = partial(sort_into_categories, state, vectoriser, space, constraints, progress)
    return sort_constrained(constraints, vectoriser.fitted, space, number, sort)


def _numbered(state: State, subjects: Subjects, joined: Joined, categories: list[Topic]) -> Grouping:
    """The categories come first, and then the largest topics. Listings that list no one topic may get their own."""
    originals = state.index.originals
    topics = joined.topics.copy()
    subtopics = joined.subtopics.copy()
    homeless = joined.homeless
    has_own_topic = len(homeless) >= _FEWEST_LISTINGS and state.settings.topics is None and subjects.has_structure
    if has_own_topic:
        is_homeless = np.isin(originals, homeless)
        topics[is_homeless] = max(topics.max() + 1, len(categories))
        subtopics[is_homeless] = NO_SUBTOPIC
    numbered = topics.copy()
    is_further = topics >= len(categories)
    numbered[is_further] = len(categories) + largest_first(topics[is_further])
    return Grouping(
        topics=numbered,
        subtopics=subtopics,
        vectors=on_disk_if_large(joined.vectors),
        leftovers=None if subjects.leftovers is None else int(numbered[topics == subjects.leftovers][0]),
        listings=int(numbered[homeless[0]]) if has_own_topic else None,
        has_structure=subjects.has_structure,
        categories=categories,
    )


def _likeness(state: State, topics: Ints) -> Floats:
    """The cosines between the topics' words."""
    index = state.index
    sample = np.concatenate([pages[spread_sample(len(pages), _PAGES_A_CENTRE)] for pages in members(topics)])
    counted = spread_sample(len(topics), _PAGES_FOR_WEIGHTS)
    frequencies = document_frequencies(index.counts[counted])
    # Unlike the topics, the map goes by all words that two pages share, since the common ones tell the field.
    weights = np.where(frequencies > 1, np.log((1 + len(counted)) / np.maximum(frequencies, 1)), _NEXT_TO_NOTHING)
    weights = weights.astype(np.float32)
    sums = sum(
        group_sums(unit_length(log_weighted(index.counts[some], weights)), topics[some], int(topics.max()) + 1)
        for some in in_batches(sample, _PAGES_AT_ONCE)
    )
    centres = unit_length(sums)
    likeness: Floats = (centres @ centres.T).toarray()
    return likeness


def _lay_out(
    state: State, scents: Floats, guides: Ints, neighbours: Ints, grouping: Grouping, film: Film | None
) -> Ints:
    if film:  # the colonies that vote see only some of the pages, so one like them sorts all for the film
        ants = np.random.default_rng([state.settings.seed, 0])
        run_colony(scents[guides], neighbours.astype(np.int32), ants, watch=film.pages.append)
    random = np.random.default_rng([state.settings.seed, COLONIES])
    _, topics = np.unique(grouping.topics, return_inverse=True)
    cells = lay_out_regions(scents, guides, neighbours, topics, grouping.subtopics, _likeness(state, topics), random)
    is_translation = state.pages.translation_of != ""
    if is_translation.any():
        _, leaves = leaves_in(grouping.topics, grouping.subtopics)
        for region in members(leaves):
            if is_translation[region].any():
                cells[region] = bring_together(cells[region], state.index.originals[region])
    return cells
