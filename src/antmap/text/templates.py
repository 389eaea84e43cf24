"""The menus, footers and notices that repeat across a site, learned from the pile."""

from collections.abc import Sequence

import numpy as np

from antmap.arrays import Bools, Ints, mix, quick_hashes
from antmap.kernel import kernel
from antmap.text.words import Words

# A block repeats if it is on a tenth of its site's pages, but on no fewer than 3, and 10 are always enough.
_FEWEST_PAGES, _SHARE_OF_SITE, _MANY_PAGES = 3, 0.1, 10
_LEAST_RUN_WORDS = 6
_SENTENCE_WORDS = 30
_NEXT_TO_NO_WORDS = 3


@kernel("void(i4[::1], i8[::1], i4[::1], u8[::1], u8[::1])")
def _add_hashes(tokens: Ints, starts: Ints, lengths: Ints, hashes: Ints, keys: Ints) -> None:
    for block in range(len(keys)):
        for place in range(starts[block], starts[block] + lengths[block]):
            keys[block] += hashes[tokens[place]]


def block_keys(words: Words, word_hashes: Ints, sites: Sequence[str]) -> Ints:
    """A hash of each block's words together with its site. All numbers are one word, as dates in a footer should be."""
    is_number = np.fromiter(map(str.isdigit, words.spellings), bool, len(words.spellings))
    keys: Ints = mix(quick_hashes(sites))[words.block_pages] + words.in_title
    _add_hashes(
        words.tokens, words.block_starts, words.block_lengths, np.where(is_number, np.uint64(1), word_hashes), keys
    )
    return keys


def find_template_blocks(words: Words, keys: Ints, sites: Sequence[str], is_original: Bools, known: Ints) -> Bools:
    """Which blocks belong to a template, given the keys that are `known` to. Copies of a page count once."""
    pages = words.block_pages
    holders = _count_holders(keys, pages, is_original)
    _, site_numbers = np.unique(sites, return_inverse=True)
    site_sizes = np.bincount(site_numbers, is_original)[site_numbers]
    if len(known):
        holders = np.where(np.isin(keys, known), holders + _MANY_PAGES + len(sites), holders)
    repeats = holders >= np.clip(_SHARE_OF_SITE * site_sizes, _FEWEST_PAGES, _MANY_PAGES)[pages]

    # A lone heading such as "Ingredients" repeats too, and tells what kind of page it heads. Templates come in runs.
    starts_run = np.ones(len(pages), bool)
    starts_run[1:] = (
        (repeats[1:] != repeats[:-1]) | (pages[1:] != pages[:-1]) | (words.in_title[1:] != words.in_title[:-1])
    )
    runs = np.cumsum(starts_run) - 1
    is_long = np.bincount(runs, words.block_lengths)[runs] >= _LEAST_RUN_WORDS
    template: Bools = repeats & (is_long | words.in_title | (holders > site_sizes[pages] / 2))
    return _leave_enough(words, template, holders)


def _count_holders(keys: Ints, pages: Ints, is_original: Bools) -> Ints:
    """For each block, the number of original pages that have its key."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    pairs = np.sort((numbers * len(is_original) + pages)[is_original[pages]])
    is_first = np.diff(pairs, prepend=-1) > 0
    holders: Ints = np.bincount(pairs[is_first] // len(is_original), minlength=len(distinct))[numbers]
    return holders


def _leave_enough(words: Words, template: Bools, holders: Ints) -> Bools:
    """A near copy, or a list of links, keeps its least repeated blocks: they are all that it is about."""
    pages, count = words.block_pages, len(words.page_lengths)
    left = np.bincount(pages, words.block_lengths * ~template, count)
    has_own_title = np.bincount(pages, words.block_lengths * (words.in_title & ~template), count) > 0
    in_body = np.flatnonzero(template & ~words.in_title)
    rarest = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(rarest, pages[in_body], holders[in_body])
    is_bare = (left < _NEXT_TO_NO_WORDS) | ((left < _SENTENCE_WORDS) & ((rarest < _MANY_PAGES) | ~has_own_title))
    removed = template.copy()
    removed[in_body[is_bare[pages[in_body]] & (holders[in_body] <= 1.5 * rarest[pages[in_body]])]] = False
    has_words: Bools = np.bincount(pages, words.block_lengths * ~removed, count) > 0
    return removed & has_words[pages]
