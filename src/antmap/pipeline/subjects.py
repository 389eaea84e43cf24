"""The topics of the pages that shape them. A split by form or by language is where the search begins."""

import math
import warnings
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from antmap.ants.colony import run_colony
from antmap.common import urls
from antmap.common.arrays import Floats, Ints, Sparse, members, spread_sample, unit_rows
from antmap.common.errors import AntmapWarning
from antmap.common.progress import Progress
from antmap.model.fitting import Vectoriser
from antmap.parallel import map_threads
from antmap.partition.linkage import link_results
from antmap.partition.number import choose_number
from antmap.partition.refine import nearest_topics, refine
from antmap.partition.subtopics import find_subtopics
from antmap.partition.vote import cut_scents, share_of_voters, vote
from antmap.pipeline.structure import has_word_structure
from antmap.records.index import Index
from antmap.records.topics import NO_SUBTOPIC
from antmap.sites.groups import NO_HUB, Groups, find_groups, group_features
from antmap.sites.series import find_series
from antmap.store.state import State
from antmap.text.language import main_languages
from antmap.vectors.bags import Bag, word_parts
from antmap.vectors.lsi import word_vectors
from antmap.vectors.scents import Space, build_space
from antmap.vectors.weights import blend, document_frequencies, full_rows

COLONIES = 4  # a quarter of the vote; docs/quality.md says what they add
# Samples that bound the time of each stage, and still hold a hundred pages for each of a few dozen topics.
_MOST_COUNTED = 3000
_MOST_VOTERS = 5000
_VOTERS_A_TOPIC = 30  # where very many topics are asked for, the sample grows
_MOST_SEARCH_RESULTS = 1000  # average link takes time by the cube
# Between search results: the share of parts of words, and the weight of an encoder's cosines in mean similarities.
_PARTS_IN_RESULTS = 0.3
_MEANING_IN_RESULTS = 8.0
_GROUPS_SHARE = 0.35  # of a row's squared length, for the site's own groups; docs/quality.md says what they add
_PROSE_GROUPS_SHARE = 0.1  # on a site that has neither listings nor breadcrumbs
_LEAST_LISTED = 0.25  # of the pages; where fewer are in any group, the site's structure is not known
_SITE_PAGES = 40  # a smaller site can be read through as it is
_SITE_SHARE = 0.1  # of the pile; pages of dozens of sites are a collection
_SITE_FOLDERS = 4
# A site's reader wants at least this many topics for each square root of its pages, up to a screenful.
_SITE_TOPICS = 0.7
_MOST_SITE_TOPICS = 14
_READABLE_TOPICS = 27  # and no more than so many, or one for each square root; with series and listings, thirty


@dataclass(frozen=True)
class Subjects:
    """For each fitted page."""

    topics: Ints
    subtopics: Ints
    leftovers: int | None = None  # the topic that only gathers search results which are like no other
    has_structure: bool = True


def space_of(state: State, pages: Ints, rows: Sparse, vectors: Floats) -> Space:
    """With the links between these pages, their copies and their translations."""
    if not state.settings.links:
        return build_space(rows, vectors)
    row_of = np.full(len(state.pages), -1)
    row_of[pages] = np.arange(len(pages))
    edges = state.index.edges
    origins, targets = (row_of[state.index.originals[ends]] for ends in (edges.origins, edges.targets))
    is_inside = (origins >= 0) & (targets >= 0)
    return build_space(rows, vectors, (origins[is_inside], targets[is_inside]))


def find_subjects(
    state: State, vectoriser: Vectoriser, space: Space, progress: Progress, free: Ints, number: int | None
) -> Subjects:
    """For the `free` rows of the fitted pages."""
    settings = state.settings
    pages = vectoriser.fitted[free]
    of_free = space.take(free)
    if settings.query is not None and number is None and 1 < len(pages) <= _MOST_SEARCH_RESULTS:
        labels, leftovers = link_results(_result_similarities(state.index, pages))
        return Subjects(labels, find_subtopics(of_free, labels, settings.seed), leftovers)
    number = _within_reach(number, len(pages))
    # Only words can be tested here, so a pile with other vectors is taken to have structure.
    if len(pages) > 2 and state.index.encoded is None and not has_word_structure(state.index, pages):
        labels = find_topics(of_free, number or 1, settings.seed, progress)
        return Subjects(labels, np.full(len(pages), NO_SUBTOPIC), has_structure=False)

    series, parts = _first_split(state, pages, of_free, number)
    groups = own_groups(state, vectoriser.fitted)
    topics = np.zeros(len(pages), np.int64)
    subtopics = np.zeros(len(pages), np.int64)
    numbers = _shared_out(number - len(series), parts) if number else [None] * len(parts)
    found = 0
    for rows in series:
        topics[rows] = found
        subtopics[rows] = find_subtopics(of_free.take(rows), np.zeros(len(rows), np.int64), settings.seed)
        found += 1
    for rows, wanted in zip(parts, numbers, strict=True):
        own_space = space_of_part(state, vectoriser, space, free[rows], groups)
        is_part = len(rows) < len(pages) and state.index.encoded is None
        if wanted is None and is_part and not has_word_structure(state.index, pages[rows]):
            wanted = 1
        wanted = wanted or number_of_topics(state, pages[rows], own_space, progress)
        labels = find_topics(own_space, wanted, settings.seed, progress)
        topics[rows] = found + labels
        subtopics[rows] = find_subtopics(own_space, labels, settings.seed)
        found += int(labels.max()) + 1
    return Subjects(topics, subtopics)


def _first_split(state: State, fitted: Ints, space: Space, number: int | None) -> tuple[list[Ints], list[Ints]]:
    """The rows of each series, which is one topic; and of each part of the rest, in which to look for subjects."""
    everything = np.arange(len(fitted))
    series = find_series(state.pages.title[fitted].tolist(), state.index.structure.is_code[fitted], space)
    rest = np.setdiff1d(everything, np.concatenate(series)) if series else everything
    parts = [rest]
    if state.index.encoded is None:  # languages share no words, so each has subjects of its own
        languages = state.pages.language[fitted[rest]]
        others = main_languages(languages)[1:]
        parts = [rest[~np.isin(languages, others)], *(rest[languages == language] for language in others)]
    # With few topics, or nearly as many as pages, the user asks for another cut than this.
    if number and not 2 * (len(series) + len(parts)) <= number <= len(rest) // 2:
        return [], [everything]
    return series, parts


def _shared_out(topics: int, parts: list[Ints]) -> list[int | None]:
    """One topic for each part, and each further one to the part whose topics are the largest."""
    numbers = np.ones(len(parts), np.int64)
    sizes = np.array(list(map(len, parts)))
    for _ in range(topics - len(parts)):
        numbers[(sizes / numbers).argmax()] += 1
    return list(numbers.tolist())


def space_of_part(state: State, vectoriser: Vectoriser, space: Space, rows: Ints, groups: Groups | None) -> Space:
    """Without the other parts, whose contrast with this one would take the leading dimensions; and with the groups."""
    pages = vectoriser.fitted[rows]
    is_all = len(rows) == len(vectoriser.fitted)
    is_listed = groups is not None and len(np.unique(groups.members[:, pages].indices)) >= _LEAST_LISTED * len(rows)
    if is_all and not is_listed:
        return space
    words = vectoriser.with_anchors if is_all else vectoriser.with_anchors[rows]
    if groups and is_listed:
        vectors = space.vectors if is_all else unit_rows(space.vectors[rows] - space.vectors[rows].mean(axis=0))
        features = group_features(groups, state.pages.is_listing, pages, vectors)
        share = _GROUPS_SHARE if (groups.hubs == NO_HUB).any() or state.pages.is_listing.any() else _PROSE_GROUPS_SHARE
        words = blend([(words, 1 - share), (features, share)])
    return space_of(state, pages, *vectoriser.joined(words, word_vectors(words)[0], rows))


def own_groups(state: State, pages: Ints) -> Groups | None:
    return find_groups(state.pages, state.index) if _has_own_groups(state, pages) else None


def _has_own_groups(state: State, pages: Ints) -> bool:
    """A bare column of links has no lists, and the links between many sites sort pages by other things."""
    structure = state.index.structure
    has_lists = state.pages.is_listing.any() or len(structure.crumbs.targets) > 0 or structure.listed.anchors.any()
    return state.settings.links and bool(has_lists) and _is_site(state, pages)


def _is_site(state: State, pages: Ints) -> bool:
    """Whether most of the pages are of whole sites: linked to each other, or filed in the folders of one host."""
    sites = state.pages.site[pages]
    sizes = Counter(sites)
    is_of_site = np.array([sizes[site] >= max(_SITE_PAGES, _SITE_SHARE * len(pages)) for site in sites])
    if is_of_site.mean() <= 0.5:
        return False
    is_linked = np.isin(pages, state.index.originals[state.index.edges.targets])
    folders = {urls.path(url).rstrip("/").rpartition("/")[0] for url in state.pages.url[pages] if urls.is_web(url)}
    return bool((is_of_site & is_linked).mean() > 0.5) or len(folders) >= _SITE_FOLDERS


def number_of_topics(state: State, pages: Ints, space: Space, progress: Progress) -> int:
    """A site's strongest split is seldom of use, so there it counts only if its parts have no subjects in turn."""
    number = count_topics(space, progress)
    least = min(round(_SITE_TOPICS * math.sqrt(len(pages))), _MOST_SITE_TOPICS)
    most = max(_READABLE_TOPICS, round(math.sqrt(len(pages))))
    if least <= number <= most or not _is_site(state, pages):
        return number
    if number < least:
        largest = pages[max(members(cut_scents(space.scents, number, 1, seed=0)[0]), key=len)]
        if len(largest) >= _SITE_PAGES and has_word_structure(state.index, largest):
            number = count_topics(space, progress, least)
    return min(number, most)


def count_topics(space: Space, progress: Progress, least: int = 2, most: int | None = None) -> int:
    sample = space.take(spread_sample(len(space.scents), _MOST_COUNTED))
    return choose_number(sample, partial(progress, "Counting topics"), least, most)


def _within_reach(topics: int | None, distinct_pages: int) -> int | None:
    """The number of topics, lowered with a warning if too few pages differ. None means that it is to be chosen."""
    if topics and topics > distinct_pages:
        message = f"only {distinct_pages} of the pages differ, so there are not {topics} topics"
        warnings.warn(message, AntmapWarning, stacklevel=6)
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


def find_topics(space: Space, topics: int, seed: int, progress: Progress) -> Ints:
    """In a large pile a sample votes, and the other pages join the topics that it found."""
    if topics == 1:
        return np.zeros(len(space.scents), np.int64)
    sample = spread_sample(len(space.scents), max(_MOST_VOTERS, _VOTERS_A_TOPIC * topics))
    voters = space.take(sample)

    def sort(colony: int) -> Ints:
        return run_colony(voters.scents, voters.neighbours, np.random.default_rng([seed, colony]))

    colonies = int(COLONIES * share_of_voters(len(sample), topics))
    layouts = map_threads(sort, range(colonies), partial(progress, "Sorting"))
    progress("Voting", 0, None)
    voted = vote(voters, layouts, topics, seed)
    if voters is space:
        return voted
    labels, _ = nearest_topics(space.rows[sample], voted, space.rows)
    labels[sample] = voted
    return refine(space.rows, labels, sweeps=6)
