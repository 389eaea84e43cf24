"""The second level: parts of each topic that is large enough to have them."""

import numpy as np

from antmap.common.arrays import Ints, largest_first, members, spread_sample, unit_rows
from antmap.parallel import map_threads
from antmap.partition.kmeans import kmeans
from antmap.partition.refine import nearest_topics, refine
from antmap.records.topics import NO_SUBTOPIC
from antmap.vectors.products import sparse_times
from antmap.vectors.scents import Space
from antmap.vectors.weights import without_empty_columns

_LEAST_PAGES = 40  # a smaller topic can be read through as it is
_LEAST_PART = 5  # pages; fewer give no name
_MOST_PARTS = 12  # as many as can be told apart by their shades and names in one region
MOST_SAMPLED = 2000  # pages of a topic; over a hundred for each part


def find_subtopics(space: Space, labels: Ints, seed: int) -> Ints:
    """For each page its subtopic, numbered largest first within its topic, or NO_SUBTOPIC."""

    def divide(pages: Ints) -> Ints:
        if len(pages) < _LEAST_PAGES:
            return np.full(len(pages), NO_SUBTOPIC)
        sample = spread_sample(len(pages), MOST_SAMPLED)
        # Scents keep only what tells topics apart; the vectors still hold the detail.
        smoothed = sparse_times(space.graph[pages[sample]], space.vectors)
        count = min(round(np.sqrt(len(pages) / 12)), _MOST_PARTS)
        parts = kmeans(
            unit_rows(smoothed - smoothed.mean(axis=0)), count, np.random.default_rng([seed, len(pages)]), 3, 12
        )
        rows = without_empty_columns(space.rows[pages])
        parts = refine(rows[sample], parts)
        is_kept = np.bincount(parts)[parts] >= _LEAST_PART
        kept_parts = largest_first(parts[is_kept])
        if not kept_parts.any():
            return np.full(len(pages), NO_SUBTOPIC)
        found, _ = nearest_topics(rows[sample[is_kept]], kept_parts, rows)
        found[sample[is_kept]] = kept_parts
        return largest_first(found)

    groups = members(labels)
    subtopics = np.empty(len(labels), np.int64)
    subtopics[np.concatenate(groups)] = np.concatenate(map_threads(divide, groups))
    return subtopics
