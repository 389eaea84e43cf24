"""The words of many pages, in order, as numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from antmap.common.arrays import Bools, Ints, offsets, spans
from antmap.common.spooled_array import SpooledArray
from antmap.parallel import map_threads

# What lies between a word and the one before it. A phrase spans neither a STOP nor GLUE, which is the
# punctuation inside an identifier, a formula or an address.
SPACE, NOTHING, HYPHEN, STOP, GLUE = range(5)
GAP_TEXT = (" ", "", "-", ", ", ", ")
_TOKENS_A_RUN = 500_000  # a few milliseconds of work


@dataclass(frozen=True)
class Words:
    """The words of many pages. A page is a run of blocks, and a block is a run of tokens.

    Blocks point into the tokens, so pages are reordered and blocks emptied without copying any.
    """

    spellings: list[str]
    tokens: SpooledArray  # each is an index into spellings
    gaps: SpooledArray  # for each token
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

    def blocks_of(self, pages: Ints) -> Ints:
        return spans(self.first_blocks[pages], self.page_lengths[pages])

    def take(self, pages: Ints) -> "Words":
        """These pages, in this order."""
        blocks = self.blocks_of(pages)
        return replace(
            self,
            block_starts=self.block_starts[blocks],
            block_lengths=self.block_lengths[blocks],
            in_title=self.in_title[blocks],
            page_lengths=self.page_lengths[pages],
        )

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

    @cached_property
    def runs(self) -> list[Ints]:
        """All pages, in groups whose tokens lie together. None is less work than a table of the spellings is."""
        starts = np.append(self.block_starts, 0)[self.first_blocks[:-1]]
        order = np.argsort(starts, kind="stable")
        numbers = starts[order] // max(_TOKENS_A_RUN, len(self.spellings))
        return np.split(order, np.flatnonzero(np.diff(numbers)) + 1)

    def kernel_parts(self) -> tuple[Ints, Ints, Ints, Ints]:
        return self.tokens.view(), self.block_starts, self.block_lengths, self.first_blocks

    def for_all_pages(self, work: Callable[..., None], *arguments: object) -> None:
        """Call a kernel on every core, with the `kernel_parts`, a run of pages, and more arguments."""
        map_threads(lambda pages: work(*self.kernel_parts(), pages, *arguments), self.runs)

    def first_tokens(self) -> Ints:
        """Of each block; -1 for an empty one."""
        first = np.full(len(self.block_starts), -1)
        for blocks in map(self.blocks_of, self.runs):
            filled = blocks[self.block_lengths[blocks] > 0]
            first[filled] = self.tokens[self.block_starts[filled]]
        return first
