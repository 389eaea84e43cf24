"""The counts of pages and links in each topic."""

from collections import Counter
from dataclasses import replace

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.records.links import Edges
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey


def _counts(pages: Pages, chosen: Ints, in_subtopic: Bools | None = None) -> Counter[TopicKey]:
    """How many of the chosen pages each topic has; and each subtopic, of those that are marked or else of all."""
    counts = Counter(
        {(topic, NO_SUBTOPIC): size for topic, size in enumerate(np.bincount(pages.topic[chosen]).tolist())}
    )
    chosen = chosen if in_subtopic is None else chosen[in_subtopic]
    chosen = chosen[pages.subtopic[chosen] != NO_SUBTOPIC]
    width = int(pages.subtopic.max()) + 1
    codes, sizes = np.unique(pages.topic[chosen] * width + pages.subtopic[chosen], return_counts=True)
    counts.update({divmod(code, width): size for code, size in zip(codes.tolist(), sizes.tolist(), strict=True)})
    return counts


def tally(topics: list[Topic], pages: Pages, edges: Edges, is_orphan: Bools) -> list[Topic]:
    """The topics in order, with their counts. Those that have no page left are dropped."""
    sizes = _counts(pages, np.arange(len(pages)))
    orphans = _counts(pages, np.flatnonzero(is_orphan))
    links = _counts(pages, edges.origins)
    within_topic = pages.topic[edges.origins] == pages.topic[edges.targets]
    within_subtopic = pages.subtopic[edges.origins] == pages.subtopic[edges.targets]
    inside = _counts(pages, edges.origins[within_topic], within_subtopic[within_topic])
    ids = {id for topic in topics for id in topic.typical_pages}.intersection(pages.id.tolist())
    return [
        replace(
            topic,
            pages=sizes[topic.key],
            typical_pages=[id for id in topic.typical_pages if id in ids],
            orphans=orphans[topic.key],
            links_inside=inside[topic.key],
            links_outside=links[topic.key] - inside[topic.key],
        )
        for topic in sorted(topics, key=lambda topic: topic.key)
        if sizes[topic.key]
    ]
