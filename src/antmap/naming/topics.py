"""The records of topics and subtopics, each named as it differs from its siblings."""

from dataclasses import replace

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.naming.names import Namer
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey
from antmap.store.state import State

_LEFTOVERS = "Other results"


def name_topics(
    state: State, keys: set[TopicKey], same_names: set[TopicKey], namer: Namer, originals: Ints, fit: Floats
) -> list[Topic]:
    """All topics, with those of these keys described anew. Names that the user gave stay, and the `same_names`.

    `originals` are the pages of the namer's rows, and `fit` says how typical each is.
    """
    topics = {topic.key: topic for topic in state.topics}
    fixed = same_names | {topic.key for topic in state.topics if topic.is_renamed}

    def name_siblings(rows: Ints, labels: Ints, siblings: list[TopicKey], parent_names: list[str]) -> None:
        wanted = [label for label, key in enumerate(siblings) if key in keys]
        if not wanted:
            return
        known = [topics[key] for key in siblings if key in topics]
        taken = parent_names + [topic.name for topic in known if topic.key in fixed or topic.key not in keys]
        for label, found in zip(wanted, namer.describe(rows, labels, fit[rows], wanted, taken), strict=True):
            number, part = siblings[label]
            topic = topics.get((number, part)) or Topic(number, None if part == NO_SUBTOPIC else part)
            name = _LEFTOVERS if topic.key == (state.leftovers, NO_SUBTOPIC) else found.name
            topics[topic.key] = replace(
                topic,
                name=topic.name if topic.key in fixed else name,
                keywords=found.keywords,
                typical_pages=state.pages.id[found.typical].tolist(),
            )

    page_topics = state.pages.topic[originals]
    numbers, labels = np.unique(page_topics, return_inverse=True)
    name_siblings(np.arange(len(originals)), labels, [(number, NO_SUBTOPIC) for number in numbers.tolist()], [])
    for parent in sorted({number for number, part in keys if part != NO_SUBTOPIC}):
        rows = np.flatnonzero(page_topics == parent)
        parts, labels = np.unique(state.pages.subtopic[originals[rows]], return_inverse=True)
        name_siblings(rows, labels, [(parent, part) for part in parts.tolist()], [topics[parent, NO_SUBTOPIC].name])
    return list(topics.values())
