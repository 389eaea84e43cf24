"""Which terms are words of prose, and so fit for a name, and which are bits of code, formulas and addresses."""

from collections.abc import Mapping

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.common.kernel import kernel
from antmap.text.terms import NO_TERM, Terms
from antmap.text.words import GLUE, Words

_LEAST_PLAIN_SHARE = 0.35  # of a term's uses; a manual's code is full of "model" and "file", which are words too
_PLAIN, _CODE, _CODE_IN_TITLE = range(3)


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], u1[::1], b1[::1], b1[::1], i8[:, ::1])")
def _count_uses(
    tokens: Ints,
    starts: Ints,
    lengths: Ints,
    first_blocks: Ints,
    pages: Ints,
    gaps: Ints,
    in_title: Bools,
    is_code: Bools,
    uses: Ints,
) -> None:
    for page in pages:
        for block in range(first_blocks[page], first_blocks[page + 1]):
            end = starts[block] + lengths[block]
            for place in range(starts[block], end):
                is_glued = gaps[place] == GLUE or (place + 1 < end and gaps[place + 1] == GLUE)
                kind = _PLAIN
                if is_glued or is_code[block]:
                    kind = _CODE_IN_TITLE if in_title[block] else _CODE
                uses[kind, tokens[place]] += 1


def count_uses(words: Words, is_code: Bools) -> Ints:
    """(3, spellings): as a plain word, as code, and as code in a title. `is_code` is by block."""
    uses = np.zeros((3, len(words.spellings)), np.int64)
    for pages in words.runs:
        _count_uses(*words.kernel_parts(), pages, words.gaps.view(), words.in_title, is_code, uses)
    return uses


def find_plain_words(terms: Terms, kinds_of_use: Ints, quoted_code: Mapping[str, int]) -> Bools:
    """For each term, from `count_uses`. `quoted_code` counts the words that prose sets as code."""
    uses = kinds_of_use.sum(axis=0)
    plain = kinds_of_use[_PLAIN]
    if quoted_code:
        plain = np.maximum(plain - [quoted_code.get(spelling, 0) for spelling in terms.words.spellings], 0)
    # A title such as "asyncio.Queue" says what its page is about, if prose knows the word too.
    plain = plain + kinds_of_use[_CODE_IN_TITLE] * (plain > 0)
    is_term = terms.table != NO_TERM
    spellings = np.nonzero(is_term)[1]
    uses, plain = (np.bincount(terms.table[is_term], part[spellings], len(terms.vocabulary)) for part in (uses, plain))
    is_plain: Bools = plain >= _LEAST_PLAIN_SHARE * uses
    return is_plain
