"""Sorting pages into the user's categories, by their examples, names and descriptions."""

from itertools import count

import numpy as np

from antmap.common.arrays import Ints
from antmap.common.progress import Progress
from antmap.model.fitting import Vectoriser
from antmap.partition.seeded import NO_CATEGORY, Seeds, sort_by_seeds
from antmap.partition.subtopics import find_subtopics
from antmap.pipeline.constraints import Constraints
from antmap.pipeline.name_evidence import seeds_of
from antmap.pipeline.subjects import Subjects, find_subjects, find_topics, number_of_topics, own_groups, space_of_part
from antmap.sites.series import find_series
from antmap.store.state import State
from antmap.vectors.scents import Space

_SPARE_SUBJECTS = (
    0.25  # of the number of categories: the pile is cut finer than the scheme, so that what it lacks shows
)
# A series belongs to the category whose name fits it so well, and so many times better than it fits the other pages.
_FITS_A_SERIES = 0.3
_BETTER_THAN_ELSEWHERE = 2


def sort_into_categories(
    state: State,
    vectoriser: Vectoriser,
    space: Space,
    constraints: Constraints,
    progress: Progress,
    rows: Ints,
    number: int | None,
) -> Subjects:
    """The topics of some of the fitted pages: the categories, and after those the further topics."""
    pages = vectoriser.fitted[rows]
    categories = len(constraints.categories)
    given = np.where(constraints.is_held[pages], constraints.homes[pages], NO_CATEGORY)
    seeds = seeds_of(state, pages, constraints.categories, given)
    topics = np.full(len(rows), NO_CATEGORY)
    if number is None:
        topics = _of_series(state, pages, space.take(rows), Seeds(given, seeds.evidence))
    rest = np.flatnonzero(topics == NO_CATEGORY)
    is_open = ~np.isin(np.arange(categories), topics)  # a name that fits a series has found what it means

    examples = np.where(is_open[seeds.examples], seeds.examples, given)[rest]

    own_space = space_of_part(state, vectoriser, space, rows[rest], own_groups(state, vectoriser.fitted))
    finer = min(categories + max(2, int(_SPARE_SUBJECTS * categories)), len(rest) // 4)
    groups = min(max(number_of_topics(state, pages[rest], own_space, progress), finer, number or 1), len(rest))
    subjects = find_topics(own_space, groups, state.settings.seed, progress)
    found = sort_by_seeds(own_space, Seeds(examples, seeds.evidence[rest] * is_open), subjects, number)
    if found is None:
        found = categories + find_subjects(state, vectoriser, space, progress, rows[rest], number).topics
    topics[rest] = np.where(found < categories, found, found + max(topics.max() + 1 - categories, 0))
    labels = np.unique(topics, return_inverse=True)[1]
    is_all = len(rest) == len(rows)
    return Subjects(topics, find_subtopics(own_space if is_all else space.take(rows), labels, state.settings.seed))


def _of_series(state: State, pages: Ints, space: Space, seeds: Seeds) -> Ints:
    """A series, such as release notes, is one category or one further topic. Other pages get NO_CATEGORY."""
    topics = np.full(len(pages), NO_CATEGORY)
    further = count(seeds.evidence.shape[1])
    for rows in find_series(state.pages.title[pages].tolist(), state.index.structure.is_code[pages], space):
        claims = set(seeds.examples[rows].tolist()) - {NO_CATEGORY}
        fits = seeds.evidence[rows].mean(axis=0)
        elsewhere = np.delete(seeds.evidence, rows, axis=0).mean(axis=0)
        is_named = (fits >= _FITS_A_SERIES) & (fits > _BETTER_THAN_ELSEWHERE * elsewhere)
        claims = claims or set(np.flatnonzero(is_named & (fits == fits.max())).tolist())
        if len(claims) <= 1:  # else the user's examples divide it
            topics[rows] = claims.pop() if claims else next(further)
    return topics
