"""Posts that a blog's home, category and month pages print again. Their lines repeat, and are no template."""

import numpy as np

from antmap.common.arrays import Bools, Ints

_LEAST_WORDS = 30  # a sentence or two, as in an excerpt
_LEAST_SHARE = 0.25  # of a post's words; its comments may be most of its page
_LONGER = 1.3  # times a post's words, for a page that prints it beside others
_LEAST_POSTS = 2
_LISTING_SHARE = 0.75  # of its words, for a page that prints posts to be no more than a listing
_SHARE_OF_PAGES = 1 / 3  # of those that have a line; a notice is on a few listings too, and on far more other pages


def find_reprints(blocks: Ints, pages: Ints, lengths: Ints) -> tuple[Bools, Ints]:
    """For each distinct block, whether it is a page's own text that listings repeat; and those listings.

    `blocks` (rising) and `pages` list each block on each page once. `lengths` has each block's words.
    """
    found = np.zeros(len(lengths), bool)
    page_words = np.bincount(pages, lengths[blocks])
    frequencies = np.bincount(blocks, minlength=len(lengths))
    is_shared = (frequencies[blocks] > 1) & (lengths[blocks] > 0)
    blocks = blocks[is_shared]
    pages = pages[is_shared]
    if not len(blocks):
        return found, pages

    # A block's home is the shortest page that has it.
    by_length = np.lexsort((page_words[pages], blocks))
    homes = pages[by_length][blocks.searchsorted(blocks)]
    pairs, numbers = np.unique(pages * len(page_words) + homes, return_inverse=True)
    listings, posts = np.divmod(pairs, len(page_words))
    is_quoted = np.bincount(numbers, lengths[blocks]) >= np.maximum(_LEAST_SHARE * page_words[posts], _LEAST_WORDS)
    is_quoted &= page_words[listings] >= _LONGER * page_words[posts]
    is_quoted &= np.bincount(listings, is_quoted)[listings] >= _LEAST_POSTS
    reprints = np.bincount(blocks, is_quoted[numbers], len(lengths))
    found[blocks] = reprints[blocks] >= _SHARE_OF_PAGES * frequencies[blocks]
    reprinted_words = np.bincount(pages, lengths[blocks] * is_quoted[numbers], len(page_words))
    return found, np.flatnonzero(reprinted_words > _LISTING_SHARE * page_words)
