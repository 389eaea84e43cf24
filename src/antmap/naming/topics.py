"""The records of topics and subtopics, each named as it differs from its siblings."""

from dataclasses import replace

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, members
from antmap.naming.names import Namer
from antmap.naming.site_names import SiteNames
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey
from antmap.store.state import State
from antmap.text.language import main_languages

_LEFTOVERS = "Other results"
_LISTINGS = "Indexes and listings"
_SOURCE_CODE = "Source code"
_LEAST_SPEAKERS = 0.15  # the share of a topic's pages that must be in the pile's main language, to name it in that


def _fixed_names(state: State, key: TopicKey) -> list[str]:
    names = {(state.leftovers, NO_SUBTOPIC): [_LEFTOVERS], (state.listings, NO_SUBTOPIC): [_LISTINGS]}
    return names.get(key, [])


def _where_enough(labels: Ints, is_preferred: Bools, least_share: float) -> Ints:
    """The preferred rows, and all rows of each group that has no more than this share of them."""
    has_enough = np.bincount(labels, is_preferred) > least_share * np.bincount(labels)
    return np.flatnonzero(is_preferred | ~has_enough[labels])


def name_topics(
    state: State, keys: set[TopicKey], same_names: set[TopicKey], namer: Namer, originals: Ints, fit: Floats
) -> list[Topic]:
    """All topics, with those of these keys described anew. Names that the user gave stay, and the `same_names`.

    `originals` are the pages of the namer's rows, and `fit` says how typical each is.
    """
    topics = {topic.key: topic for topic in state.topics}
    fixed = same_names | {topic.key for topic in state.topics if topic.is_renamed}

    site_names = SiteNames(state.pages, state.index)
    shapes = ~state.pages.is_listing[originals]
    languages = state.pages.language[originals]
    is_in_main_language = languages == main_languages(languages)[0]

    def name_siblings(rows: Ints, labels: Ints, siblings: list[TopicKey], parent_names: list[str]) -> None:
        wanted = [label for label, key in enumerate(siblings) if key in keys]
        if not wanted:
            return
        known = [topics[key] for key in siblings if key in topics]
        taken = parent_names + [topic.name for topic in known if topic.key in fixed or topic.key not in keys]
        groups = members(labels)
        given = {}
        for label in wanted:
            own = rows[groups[label]]
            names = _fixed_names(state, siblings[label]) or site_names.candidates(originals[own[shapes[own]]])
            names += [_SOURCE_CODE] * int(state.index.structure.is_code[originals[own]].mean() > 0.5)
            if name := next((name for name in names if name.lower() not in map(str.lower, taken)), ""):
                given[label] = name
                taken.append(name)
        speakers = _where_enough(labels, shapes[rows], 0)
        speakers = speakers[_where_enough(labels[speakers], is_in_main_language[rows[speakers]], _LEAST_SPEAKERS)]
        described = namer.describe(rows[speakers], labels[speakers], fit[rows[speakers]], wanted, taken)
        for label, found in zip(wanted, described, strict=True):
            number, part = siblings[label]
            topic = topics.get((number, part)) or Topic(number, None if part == NO_SUBTOPIC else part)
            topics[topic.key] = replace(
                topic,
                name=topic.name if topic.key in fixed else given.get(label, found.name),
                description=topic.description if topic.key in fixed else "",
                keywords=found.keywords,
                typical_pages=state.pages.id[found.typical].tolist(),
            )

    page_topics = state.pages.topic[originals]
    numbers, labels = np.unique(page_topics, return_inverse=True)
    name_siblings(np.arange(len(originals)), labels, [(number, NO_SUBTOPIC) for number in numbers.tolist()], [])
    for parent in sorted({number for number, part in keys if part != NO_SUBTOPIC} & set(numbers.tolist())):
        rows = np.flatnonzero(page_topics == parent)
        parts, labels = np.unique(state.pages.subtopic[originals[rows]], return_inverse=True)
        name_siblings(rows, labels, [(parent, part) for part in parts.tolist()], [topics[parent, NO_SUBTOPIC].name])
    return list(topics.values())
