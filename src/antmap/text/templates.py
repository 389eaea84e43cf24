"""The menus, footers and notices that repeat across a site, learned from the pile."""

from collections.abc import Sequence

import numpy as np

from antmap.arrays import Bools, Ints, offsets
from antmap.text.words import Words, mix, spelling_hashes

LEAST_PAGES = 3
SHARE_OF_SITE = 0.1
MANY_PAGES = 10
LEAST_RUN_WORDS = 6
LEAST_WORDS_LEFT = 10


def block_keys(words: Words, sites: Sequence[str]) -> Ints:
    """A hash of each block's words together with its site."""
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(spelling_hashes(words.spellings)[words.tokens])])
    keys: Ints = np.diff(running[offsets(words.block_lengths)]) + mix(spelling_hashes(sites))[words.block_pages]
    return keys + words.in_title


def find_template_blocks(words: Words, keys: Ints, sites: Sequence[str], is_original: Bools) -> Bools:
    """Which blocks belong to a template. Copies of a page count once, so that they do not erase each other."""
    pages = words.block_pages
    _, numbers = np.unique(keys, return_inverse=True)
    pairs = np.unique((numbers * len(sites) + pages)[is_original[pages]])
    holders = np.bincount(pairs // len(sites), minlength=numbers.max(initial=0) + 1)[numbers]
    _, site_numbers = np.unique(sites, return_inverse=True)
    site_sizes = np.bincount(site_numbers, is_original)[site_numbers]
    repeats = holders >= np.clip(SHARE_OF_SITE * site_sizes, LEAST_PAGES, MANY_PAGES)[pages]

    # A lone heading such as "Ingredients" repeats too, and tells what kind of page it heads. Templates come in runs.
    starts_run = np.ones(len(pages), bool)
    starts_run[1:] = (
        (repeats[1:] != repeats[:-1]) | (pages[1:] != pages[:-1]) | (words.in_title[1:] != words.in_title[:-1])
    )
    runs = np.cumsum(starts_run) - 1
    is_long = np.bincount(runs, words.block_lengths)[runs] >= LEAST_RUN_WORDS
    template: Bools = repeats & (is_long | words.in_title | (holders > site_sizes[pages] / 2))
    return _leave_enough(words, template, holders)


def _leave_enough(words: Words, template: Bools, holders: Ints) -> Bools:
    """A page that would be left with next to nothing keeps its least repeated blocks: it is a near copy, or a list."""
    pages = words.block_pages
    left = np.bincount(pages, words.block_lengths * ~template, len(words.page_lengths))
    doubtful = np.flatnonzero(template & (left < LEAST_WORDS_LEFT)[pages] & ~words.in_title)
    rarest = np.full(len(left), np.iinfo(np.int64).max)
    np.minimum.at(rarest, pages[doubtful], holders[doubtful])
    kept = template.copy()
    kept[doubtful[holders[doubtful] <= 1.5 * rarest[pages[doubtful]]]] = False
    return kept & (np.bincount(pages, words.block_lengths * ~kept, len(left)) > 0)[pages]
