"""The words of many pages, in order, as numbers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from antmap.common.arrays import Bools, Ints, offsets, spans

# What lies between a word and the one before it. A phrase spans neither a STOP nor GLUE, which is the
# punctuation inside an identifier, a formula or an address.
SPACE, NOTHING, HYPHEN, STOP, GLUE = range(5)
GAP_TEXT = (" ", "", "-", ", ", ", ")


@dataclass(frozen=True)
class Words:
    """The words of many pages. A page is a run of blocks, and a block is a run of tokens.

    Blocks point into the tokens, so pages are reordered and blocks emptied without copying any.
    """

    spellings: list[str]
    tokens: Ints  # each is an index into spellings
    gaps: Ints  # for each token
    block_starts: Ints
    block_lengths: Ints
    in_title: Bools  # for each block
    page_lengths: Ints  # in blocks

    @cached_property
    def block_pages(self) -> Ints:
        return np.repeat(np.arange(len(self.page_lengths), dtype=np.int32), self.page_lengths)

    @cached_property
    def first_blocks(self) -> Ints:
        """Of each page, then where the last page's blocks end."""
        return offsets(self.page_lengths)

    def take(self, pages: Ints) -> "Words":
        """These pages, in this order."""
        blocks = spans(self.first_blocks[pages], self.page_lengths[pages])
        per_block = self.block_starts[blocks], self.block_lengths[blocks], self.in_title[blocks]
        return Words(self.spellings, self.tokens, self.gaps, *per_block, self.page_lengths[pages])

    def emptied(self, blocks: Bools) -> "Words":
        """The same blocks, with the words of some taken out."""
        return replace(self, block_lengths=np.where(blocks, 0, self.block_lengths))

    def openings(self, pages: Ints, most: int) -> tuple[Ints, Ints]:
        """Where in `tokens` the first `most` words of each of these pages are, and how many each has."""
        some = self.take(pages)
        before = offsets(some.block_lengths)
        page_starts = before[some.first_blocks]
        lengths = np.clip(most - before[:-1] + page_starts[some.block_pages], 0, some.block_lengths)
        return spans(some.block_starts, lengths), np.minimum(np.diff(page_starts), most)

    def text(self, places: Ints) -> str:
        """Tokens spelled out again, with commas for all other punctuation."""
        pairs = zip(self.gaps[places].tolist(), self.tokens[places].tolist(), strict=True)
        return "".join(GAP_TEXT[gap] + self.spellings[token] for gap, token in pairs).lstrip(", -")

    def kernel_parts(self) -> tuple[Ints, Ints, Ints, Ints]:
        return self.tokens, self.block_starts, self.block_lengths, self.first_blocks
