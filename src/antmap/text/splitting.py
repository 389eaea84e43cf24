"""Text to words, kept in order as numbers. A kernel numbers the pieces, and Python sees each distinct one once."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, count

import numpy as np

from antmap.common.arrays import Ints, offsets
from antmap.common.kernel import kernel
from antmap.common.spooled_array import SpooledArray
from antmap.text.numbering import PieceNumbers
from antmap.text.pieces import has_unspaced_script, with_marked_words, words_of
from antmap.text.words import SPACE, Words

_NO_WORD = -1


@dataclass(frozen=True)
class PackedText:
    """The blocks of many pages, each ended by a newline, as a worker sends them."""

    data: bytes
    block_counts: Ints  # (pages, 2): in each page's title and in its body


def pack_text(pages: Sequence[tuple[list[str], list[str]]]) -> PackedText:
    """Each page is given as the blocks of its title and of its body. No block holds a line break."""
    texts = []
    for title, body in pages:
        text = "\n".join([*title, *body, ""])
        texts.append(
            "\n".join([*map(with_marked_words, chain(title, body)), ""]) if has_unspaced_script(text) else text
        )
    block_counts = np.array([(len(title), len(body)) for title, body in pages], np.int64).reshape(-1, 2)
    return PackedText("".join(texts).encode(), block_counts)


@kernel("i8(u4[::1], u1[::1], i4[::1], i4[::1], i8[::1], i4[::1], u1[::1], i4[::1], u1[::1])")
def _expand(
    pieces: Ints,
    piece_gaps: Ints,
    block_lengths: Ints,
    meanings: Ints,
    starts: Ints,
    words: Ints,
    word_gaps: Ints,
    tokens: Ints,
    gaps: Ints,
) -> int:
    """Replace each piece by its words; see `WordsBuilder`. Block lengths become counts of words.

    Returns how many there are in all. Those that `tokens` has no room for are only counted.
    """
    written = 0
    read = 0
    gap = SPACE
    for block in range(len(block_lengths)):
        first = written
        for place in range(read, read + block_lengths[block]):
            gap = max(gap, piece_gaps[place])
            meaning = meanings[pieces[place]]
            if meaning >= 0:
                if written < len(tokens):
                    tokens[written] = meaning
                    gaps[written] = gap
                written += 1
                gap = SPACE
                continue
            for entry in range(starts[~meaning], starts[~meaning + 1]):
                gap = max(gap, word_gaps[entry])
                if words[entry] != _NO_WORD:
                    if written < len(tokens):
                        tokens[written] = words[entry]
                        gaps[written] = gap
                    written += 1
                    gap = SPACE
        read += block_lengths[block]
        block_lengths[block] = written - first
    return written


class WordsBuilder:
    """Splits batches of text into words, under one list of spellings."""

    def __init__(self) -> None:
        self._pieces = PieceNumbers()
        self._numbers: dict[str, int] = defaultdict(count().__next__, {"": _NO_WORD})
        # For a plain piece its word. For any other ~n, where its words and their gaps lie from the nth start.
        self._meanings = array("i")
        self._starts = array("q", [0])
        self._words = array("i")
        self._word_gaps = array("B")
        self._tokens = SpooledArray(np.int32)
        self._gaps = SpooledArray(np.uint8)
        self._block_lengths: list[Ints] = [np.zeros(0, np.int32)]
        self._block_counts: list[Ints] = [np.zeros((0, 2), np.int64)]

    def add(self, text: PackedText) -> None:
        numbered = self._pieces.number(text.data, int(text.block_counts.sum()))
        self._learn(numbered.new_pieces)
        known = (
            np.asarray(self._meanings),
            np.asarray(self._starts),
            np.asarray(self._words),
            np.asarray(self._word_gaps),
        )
        room = 0
        size = 2 * len(numbered.pieces) + 1
        while size > room:  # a second time only where pieces hold many words
            room = size
            tokens = np.empty(room, np.int32)
            gaps = np.empty(room, np.uint8)
            lengths = numbered.block_lengths.copy()
            size = _expand(numbered.pieces, numbered.gaps, lengths, *known, tokens, gaps)
        self._tokens.append(tokens[:size])
        self._gaps.append(gaps[:size])
        self._block_lengths.append(lengths)
        self._block_counts.append(text.block_counts)

    def _learn(self, pieces: list[str]) -> None:
        # Nearly all pieces are one plain word, and never meet a line of Python.
        is_plain = np.fromiter(map(str.isalnum, pieces), bool) & np.fromiter(map(str.isascii, pieces), bool)
        meanings = np.empty(len(pieces), np.int32)
        meanings[is_plain] = list(map(self._numbers.__getitem__, compress(pieces, is_plain.tolist())))
        for place in np.flatnonzero(~is_plain).tolist():
            meanings[place] = ~(len(self._starts) - 1)
            for word, gap in words_of(pieces[place]):
                self._words.append(self._numbers[word])
                self._word_gaps.append(gap)
            self._starts.append(len(self._words))
        self._meanings.frombytes(meanings.tobytes())

    def build(self) -> Words:
        lengths = np.concatenate(self._block_lengths)
        counts = np.vstack(self._block_counts)
        return Words(
            spellings=list(self._numbers)[1:],
            tokens=self._tokens,
            gaps=self._gaps,
            block_starts=offsets(lengths)[:-1],
            block_lengths=lengths,
            in_title=np.repeat(np.tile([True, False], len(counts)), counts.ravel()),
            page_lengths=counts.sum(axis=1),
        )


def split_words(pages: Sequence[tuple[list[str], list[str]]]) -> Words:
    """The words of pages that are given as to `pack_text`."""
    builder = WordsBuilder()
    builder.add(pack_text(pages))
    return builder.build()
