"""Sorting pages into the user's categories, and leaving out the subjects that these miss.

docs/quality.md has the trials behind the numbers here.
"""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, unit_rows
from antmap.partition.kmeans import group_sums
from antmap.partition.refine import best_topics
from antmap.vectors.scents import Space

NO_CATEGORY = -1

_ROUNDS = 4  # more let a category drift from its examples to the pile's own groups
_ROUNDS_ON_WORDS = 3
_UNRELATED = 0.1  # a lower cosine is that of two different subjects, however alike the categories are
_USUAL = 0.35  # the quantile of the categories' likeness; a higher one finds more subjects, and cuts up more categories
_AN_EXAMPLE = 0.06  # what each example that lies in a group adds to its cosine to the categories
_FAINT = 0.1  # a group is no part of a category if the name fits it so much less than it fits the category's pages
# A name's support is how well it fits the few neighbourhoods that it fits best. In trials 98% of the true names had
# over 0.2, and no name of an absent subject had 0.4.
_NEIGHBOURHOODS = 5
_LEAST_SUPPORT = 0.2
_SURE_SUPPORT = 0.4
_CLEARLY_MORE = 0.1  # between those two, a category is a gap if it is so much more like another than is usual


@dataclass(frozen=True)
class Seeds:
    """What is known of the categories."""

    examples: Ints  # for each page its category, or NO_CATEGORY
    evidence: Floats  # (pages, categories): how well the name or description fits the page, from about 0 to 1

    @property
    def has_examples(self) -> Bools:
        return np.isin(np.arange(self.evidence.shape[1]), self.examples)

    def only(self, categories: Ints) -> "Seeds":
        """Renumbered. Those that are left out must have no examples."""
        examples = np.where(self.examples == NO_CATEGORY, NO_CATEGORY, categories.searchsorted(self.examples))
        return Seeds(examples, np.ascontiguousarray(self.evidence[:, categories]))


def sort_by_seeds(space: Space, seeds: Seeds, subjects: Ints, topics: int | None) -> Ints | None:
    """For each page its category, or a further topic with a number after theirs. None if nothing fits any category.

    A category that nothing fits gets no page. The further topics start from those of the pile's own `subjects` that no
    category covers; or from the least covered, as many as make up a number of `topics`.
    """
    categories = seeds.evidence.shape[1]
    # Scents tell broad subjects best, and the vectors keep the detail that a few examples may turn on.
    points = unit_rows(np.hstack([space.scents, unit_rows(space.vectors - space.vectors.mean(axis=0))]))
    support = np.sort(space.graph @ seeds.evidence, axis=0)[-_NEIGHBOURHOODS:].mean(axis=0)
    seeds = Seeds(seeds.examples, seeds.evidence * (support >= _LEAST_SUPPORT))
    filled = np.flatnonzero(seeds.has_examples | (support >= _LEAST_SUPPORT))
    if not len(filled):
        return None
    is_doubtful = ~seeds.has_examples & (support < _SURE_SUPPORT)
    if is_doubtful[filled].any():
        doubts = np.where(is_doubtful, _SURE_SUPPORT - support, 0)[filled]
        filled = filled[~_are_offcuts(points, space, seeds.only(filled), doubts)]
    seeds = seeds.only(filled)

    anchors = _anchors(points, space, seeds)
    anchors = np.vstack([anchors, _missed(points, anchors, seeds, subjects, topics and topics - len(filled))])
    labels = _settle(points, anchors, seeds.examples)
    for _ in range(_ROUNDS_ON_WORDS):
        nearest = best_topics(space.rows, labels)
        moved = np.where((seeds.examples == NO_CATEGORY) & np.isin(nearest, labels), nearest, labels)
        labels = np.where(np.isin(labels, moved), moved, labels)  # no group is emptied
    numbers: Ints = np.append(filled, categories + np.arange(len(anchors) - len(filled)))
    return numbers[labels]


def _usual_likeness(cosines: Floats) -> float:
    """Between a category and the one most like it. `cosines` has -1 for a category and itself."""
    return max(float(np.quantile(cosines.max(axis=1), _USUAL)), _UNRELATED)


def _are_offcuts(points: Floats, space: Space, seeds: Seeds, doubts: Floats) -> Bools:
    """Whether each category only takes a piece of a surer one, for the sake of a few chance mentions of its name."""
    labels = _settle(points, _anchors(points, space, seeds), seeds.examples)
    centres = _centres(points, labels, len(doubts))
    cosines = centres @ centres.T
    np.fill_diagonal(cosines, -1)
    to_surer = np.where(doubts[None] < doubts[:, None], cosines, -1).max(axis=1)
    others = [np.delete(np.delete(cosines, one, 0), one, 1) for one in range(len(doubts))]
    limits = [_usual_likeness(table) if len(table) else 1 for table in others]
    are_offcuts: Bools = to_surer > np.array(limits) + _CLEARLY_MORE
    return are_offcuts


def _centres(points: Floats, labels: Ints, groups: int) -> Floats:
    return unit_rows(group_sums(points, labels, groups))


def _anchors(points: Floats, space: Space, seeds: Seeds) -> Floats:
    """A direction for each category: that of its examples, and of the pages that its name fits best."""
    categories = seeds.evidence.shape[1]
    given = np.flatnonzero(seeds.examples != NO_CATEGORY)
    of_examples = _centres(points[given], seeds.examples[given], categories)

    scores = (seeds.evidence - seeds.evidence.mean(axis=0)) / np.maximum(seeds.evidence.std(axis=0), 1e-6)
    scores = (scores + 2 * (space.graph @ scores)) / 3
    best = scores.max(axis=1)
    of_names = np.zeros_like(of_examples)
    for category, own in enumerate(scores.T):
        pages = np.flatnonzero((own > 0) & (own >= best))
        if of_examples[category].any():  # they say in which sense the name is meant
            pages = pages[points[pages] @ of_examples[category] > _UNRELATED]
        pages = pages[np.argsort(-own[pages], kind="stable")[: len(points) // categories]]
        of_names[category] = own[pages] @ points[pages]
    return unit_rows(of_examples + unit_rows(of_names))


def _settle(points: Floats, anchors: Floats, examples: Ints) -> Ints:
    """k-means in which each centre stays half of the way to its anchor."""
    centres = anchors
    is_lost = ~anchors.any(axis=1)
    for _ in range(_ROUNDS):
        labels = np.where(examples == NO_CATEGORY, (points @ centres.T - 2 * is_lost).argmax(axis=1), examples)
        centres = unit_rows(anchors + _centres(points, labels, len(anchors)))
    return labels


def _missed(points: Floats, anchors: Floats, seeds: Seeds, subjects: Ints, wanted: int | None) -> Floats:
    """The centres of the subjects that are no part of any category."""
    categories = len(anchors)
    centres = _centres(points, subjects, int(subjects.max()) + 1)
    rivals = np.delete(centres, (anchors @ centres.T).argmax(axis=1), axis=0)
    while len(rivals) > (wanted or 0):
        labels = _settle(points, np.vstack([anchors, rivals]), seeds.examples)
        excess = _likeness_past_limit(points, labels, seeds, categories + len(rivals))
        parts = int((excess >= 0).sum()) if wanted is None else len(rivals) - wanted
        if not parts:
            break
        # Half at a time, since a category that takes in one group may then be less like another.
        rivals = np.delete(rivals, np.argsort(-excess, kind="stable")[: max(parts // 2, 1)], axis=0)
    return rivals


def _likeness_past_limit(points: Floats, labels: Ints, seeds: Seeds, groups: int) -> Floats:
    """For each group after the categories: 0 or more if it is part of one.

    The user's scheme sets the scale. A part is more like its category than two neighbouring categories usually are.
    """
    categories = seeds.evidence.shape[1]
    centres = _centres(points, labels, groups)
    cosines = centres @ centres[:categories].T
    np.fill_diagonal(cosines, -1)
    limit = _usual_likeness(cosines[:categories])

    sizes = np.bincount(labels, minlength=groups)
    fits = group_sums(seeds.evidence, labels, groups) / np.maximum(sizes, 1)[:, None] - np.median(
        seeds.evidence, axis=0
    )
    cosines[(fits < _FAINT * np.diag(fits)) & ~seeds.has_examples] = -1

    given = seeds.examples != NO_CATEGORY
    examples = np.bincount((points[given] @ centres.T).argmax(axis=1), minlength=groups)
    excess: Floats = np.where(sizes > 0, np.maximum(cosines.max(axis=1), 0) + _AN_EXAMPLE * examples - limit, 1)
    return excess[categories:]
