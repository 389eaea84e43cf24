"""Which terms are words of prose, and so fit for a name, and which are bits of code, formulas and addresses."""

from collections.abc import Mapping

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.common.kernel import kernel
from antmap.text.terms import NO_TERM, Terms
from antmap.text.words import GLUE

_LEAST_PLAIN_SHARE = 0.35  # of a term's uses; a manual's code is full of "model" and "file", which are words too


@kernel("void(i4[::1], u1[::1], i8[::1], i4[::1], b1[::1], i8[::1], i8[::1])")
def _count_uses(tokens: Ints, gaps: Ints, starts: Ints, lengths: Ints, is_code: Bools, uses: Ints, plain: Ints) -> None:
    for block in range(len(starts)):
        for place in range(starts[block], starts[block] + lengths[block]):
            uses[tokens[place]] += 1
            is_glued = gaps[place] == GLUE or (place + 1 < len(gaps) and gaps[place + 1] == GLUE)
            plain[tokens[place]] += not (is_glued or is_code[block])


def find_plain_words(terms: Terms, is_code: Bools, quoted_code: Mapping[str, int]) -> Bools:
    """For each term. `is_code` is by block, and `quoted_code` counts the words that prose sets as code."""
    words = terms.words
    uses = np.zeros(len(words.spellings), np.int64)
    plain = np.zeros(len(words.spellings), np.int64)
    _count_uses(words.tokens, words.gaps, words.block_starts, words.block_lengths, is_code, uses, plain)
    if quoted_code:
        plain = np.maximum(plain - [quoted_code.get(spelling, 0) for spelling in words.spellings], 0)
    # A title such as "asyncio.Queue" says what its page is about, if prose knows the word too.
    titled = np.zeros_like(uses)
    plainly_titled = np.zeros_like(uses)
    titles = words.block_starts[words.in_title], words.block_lengths[words.in_title], is_code[words.in_title]
    _count_uses(words.tokens, words.gaps, *titles, titled, plainly_titled)
    plain += (titled - plainly_titled) * (plain > 0)
    is_term = terms.table != NO_TERM
    spellings = np.nonzero(is_term)[1]
    uses, plain = (np.bincount(terms.table[is_term], part[spellings], len(terms.vocabulary)) for part in (uses, plain))
    is_plain: Bools = plain >= _LEAST_PLAIN_SHARE * uses
    return is_plain
