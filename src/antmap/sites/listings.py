"""Where listings go: to the topic that they list."""

import numpy as np

from antmap.common.arrays import Ints, members

NO_TOPIC = -1

_MOST_OF_THEM = 0.5  # of the pages that it lists; more than this share makes it that topic's listing


def listed_topics(listings: Ints, origins: Ints, topics: Ints) -> Ints:
    """For each listing the topic that most of what it lists is in, or NO_TOPIC.

    `origins` and `topics` have an entry for each listed page: who lists it, and its topic.
    """
    found = np.full(len(listings), NO_TOPIC)
    chosen = np.flatnonzero(np.isin(origins, listings) & (topics != NO_TOPIC))
    for number, links in enumerate(members(listings.searchsorted(origins[chosen]), len(listings))):
        counts = np.bincount(topics[chosen[links]], minlength=1)
        if counts.max() > _MOST_OF_THEM * len(links):
            found[number] = counts.argmax()
    return found
