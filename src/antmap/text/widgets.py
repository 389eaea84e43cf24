"""Widgets: lines that unrelated pages of many sites share, such as a plug-in's buttons or its notice about spam."""

from collections.abc import Sequence

import numpy as np

from antmap.common.arrays import Bools, Ints, factorise
from antmap.text.words import Words

NO_WIDGETS: Ints = np.zeros(0, np.uint64)

_LEAST_SITES = 5  # fewer may well quote one source
_LEAST_WORDS = 6  # longer than most headings, which tell what kind of page they head
_MOST_SHARED = 0.5  # of a page's words; a story from a news agency shares more with other sites
_PROSE_WORDS = 25  # a paragraph


def learn_widgets(words: Words, hashes: Ints, sites: Sequence[str]) -> Ints:
    """The hashes of the widgets' blocks, sorted."""
    names, site_numbers = factorise(sites)
    if len(names) < _LEAST_SITES:
        return NO_WIDGETS
    chosen = np.flatnonzero((words.block_lengths >= _LEAST_WORDS) & ~words.in_title)
    pages = words.block_pages[chosen]
    distinct, numbers = np.unique(hashes[chosen], return_inverse=True)
    site_counts = np.bincount(np.unique(numbers * len(names) + site_numbers[pages]) // len(names))
    lengths = words.block_lengths[chosen]
    shared_words = np.bincount(pages, lengths * (site_counts[numbers] > 1))
    is_own_story = shared_words <= _MOST_SHARED * np.bincount(pages, lengths)
    is_among_own_stories = 2 * np.bincount(numbers, is_own_story[pages]) > np.bincount(numbers)
    return distinct[(site_counts >= _LEAST_SITES) & is_among_own_stories]


def find_widget_blocks(words: Words, hashes: Ints, widgets: Ints) -> Bools:
    """Which blocks to remove: those before or after a page's own prose. Between its paragraphs, one is a quotation."""
    if not len(widgets):
        return np.zeros(len(hashes), bool)
    is_widget = np.isin(hashes, widgets)
    prose = np.flatnonzero((words.block_lengths >= _PROSE_WORDS) & ~is_widget & ~words.in_title)
    blocks = np.flatnonzero(is_widget)
    pages = words.block_pages[blocks]
    has_before = prose.searchsorted(blocks) > prose.searchsorted(words.first_blocks[pages])
    has_after = prose.searchsorted(blocks) < prose.searchsorted(words.first_blocks[pages + 1])
    is_widget[blocks] = has_before != has_after
    return is_widget
