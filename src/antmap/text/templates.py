"""The menus, footers and notices that repeat across a site, learned from the pile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools, Ints, factorise, mix, quick_hashes
from antmap.common.kernel import kernel
from antmap.text.reprints import find_reprints
from antmap.text.words import Words

# A block repeats if a tenth of its site's pages have it. Small sites need at least 3 such pages, and large ones 10.
_SHARE_OF_SITE = 0.1
_FEWEST_PAGES = 3
MANY_PAGES = 10
_LEAST_RUN_WORDS = 6  # longer than most headings
_SENTENCE_WORDS = 30  # a page that is left with fewer may have lost its subject
_NEXT_TO_NO_WORDS = 3  # a date or a name
_NEARLY_AS_RARE = 1.5  # blocks of one text differ a little in their counts, as some pages quote only part of it


@dataclass(frozen=True)
class Templates:
    """The blocks that repeat on some sites."""

    keys: Ints  # sorted; see `block_keys`
    frequencies: Ints  # for each key, the pages that had it
    is_site_wide: Bools  # for each key, whether more than half of its site's pages had it
    sites: list[str]  # those that had enough pages to learn from

    def joined(self, others: "Templates") -> "Templates":
        """Where both have a key, what is known of it here counts."""
        keys, first = np.unique(np.concatenate([self.keys, others.keys]), return_index=True)
        return Templates(
            keys,
            np.concatenate([self.frequencies, others.frequencies])[first],
            np.concatenate([self.is_site_wide, others.is_site_wide])[first],
            sorted({*self.sites, *others.sites}),
        )

    def unmistakable(self) -> "Templates":
        """Only the blocks that most of a site's pages have, and many."""
        kept = self.is_site_wide & (self.frequencies >= MANY_PAGES)
        return Templates(self.keys[kept], self.frequencies[kept], self.is_site_wide[kept], [])


NO_TEMPLATES = Templates(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, bool), [])


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], u8[::1], u8[::1])")
def _add_hashes(
    tokens: Ints, starts: Ints, lengths: Ints, first_blocks: Ints, pages: Ints, hashes: Ints, keys: Ints
) -> None:
    for page in pages:
        for block in range(first_blocks[page], first_blocks[page + 1]):
            key = keys[block]
            for token in tokens[starts[block] : starts[block] + lengths[block]]:
                key += hashes[token]
            keys[block] = key


def block_hashes(words: Words, word_hashes: Ints) -> Ints:
    """A hash of each block's words. All numbers are one word, as dates in a footer should be."""
    is_number = np.fromiter(map(str.isdigit, words.spellings), bool, len(words.spellings))
    keys: Ints = words.in_title.astype(np.uint64)
    words.for_all_pages(_add_hashes, np.where(is_number, np.uint64(1), word_hashes), keys)
    return keys


def block_keys(words: Words, hashes: Ints, sites: Sequence[str]) -> Ints:
    """Each block's hash together with its site."""
    keys: Ints = mix(quick_hashes(sites))[words.block_pages] + hashes
    return keys


def _blocks_on_pages(numbers: Ints, pages: Ints, is_counted: Bools) -> tuple[Ints, Ints]:
    """Each distinct block on each counted page once, by rising block."""
    pairs = np.sort((numbers * len(is_counted) + pages)[is_counted[pages]])
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(is_counted))


def learn_templates(words: Words, keys: Ints, sites: Sequence[str], is_counted: Bools) -> tuple[Templates, Ints]:
    """The blocks that repeat among the pages that are counted, and the pages that only print others again.

    `keys` has an entry for each block.
    """
    names, site_numbers = factorise(sites)
    site_sizes = np.bincount(site_numbers, is_counted)
    distinct, numbers = np.unique(keys, return_inverse=True)
    pages = words.block_pages
    blocks, holders = _blocks_on_pages(numbers, pages, is_counted)
    frequencies = np.bincount(blocks, minlength=len(distinct))
    sizes = np.zeros(len(distinct))
    sizes[numbers] = site_sizes[site_numbers[pages]]
    repeats = frequencies >= np.clip(_SHARE_OF_SITE * sizes, _FEWEST_PAGES, MANY_PAGES)
    is_site_wide = frequencies > sizes / 2
    lengths = np.zeros(len(distinct), np.int64)
    lengths[numbers] = words.block_lengths
    lengths[is_site_wide] = 0
    is_reprinted, listings = find_reprints(blocks, holders, lengths)
    repeats &= ~is_reprinted
    if len(listings):
        # A key is blind to the order of words. A page whose paragraphs others put differently prints nothing again.
        _, first, exact = np.unique(keys + mix(words.first_tokens()), return_index=True, return_inverse=True)
        _, verbatim = find_reprints(*_blocks_on_pages(exact, pages, is_counted), lengths[numbers[first]])
        listings = np.intersect1d(listings, verbatim)
    known_sites = [name for name, size in zip(names, site_sizes.tolist(), strict=True) if size >= _FEWEST_PAGES]
    return Templates(distinct[repeats], frequencies[repeats], is_site_wide[repeats], known_sites), listings


def find_template_blocks(words: Words, keys: Ints, templates: Templates) -> Bools:
    """Which blocks to remove. Each page is judged by itself."""
    if not len(templates.keys):
        return np.zeros(len(keys), bool)
    places = np.minimum(templates.keys.searchsorted(keys), len(templates.keys) - 1)
    repeats = templates.keys[places] == keys

    # A lone heading such as "Ingredients" repeats too, and tells what kind of page it heads. Templates come in runs.
    pages = words.block_pages
    starts_run = np.ones(len(pages), bool)
    starts_run[1:] = (
        (repeats[1:] != repeats[:-1]) | (pages[1:] != pages[:-1]) | (words.in_title[1:] != words.in_title[:-1])
    )
    runs = np.cumsum(starts_run) - 1
    is_long = np.bincount(runs, words.block_lengths)[runs] >= _LEAST_RUN_WORDS
    is_template = repeats & (is_long | words.in_title | templates.is_site_wide[places])
    return _leave_enough(words, is_template, templates.frequencies[places])


def _leave_enough(words: Words, is_template: Bools, frequencies: Ints) -> Bools:
    """A near copy, or a list of links, keeps its least repeated blocks: they are all that it is about."""
    pages = words.block_pages
    count = len(words.page_lengths)
    left = np.bincount(pages, words.block_lengths * ~is_template, count)
    has_own_title = np.bincount(pages, words.block_lengths * (words.in_title & ~is_template), count) > 0
    in_body = np.flatnonzero(is_template & ~words.in_title)
    rarest = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(rarest, pages[in_body], frequencies[in_body])
    is_bare = (left < _NEXT_TO_NO_WORDS) | ((left < _SENTENCE_WORDS) & ((rarest < MANY_PAGES) | ~has_own_title))
    is_rarest = frequencies[in_body] <= _NEARLY_AS_RARE * rarest[pages[in_body]]
    removed = is_template.copy()
    removed[in_body[is_bare[pages[in_body]] & is_rarest]] = False
    has_words: Bools = np.bincount(pages, words.block_lengths * ~removed, count) > 0
    return removed & has_words[pages]
