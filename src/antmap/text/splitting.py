"""Text to words, kept in order as numbers. A kernel numbers the pieces, and Python sees each distinct one once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, count

import numpy as np

from antmap.common.arrays import Ints, offsets
from antmap.common.kernel import kernel
from antmap.common.slabs import Slabs
from antmap.text.pieces import WORD_END, WORD_START, has_unspaced_script, with_marked_words, words_of
from antmap.text.words import GLUE, HYPHEN, NOTHING, SPACE, STOP, Words

_NEWLINE = ord("\n")
_SPACE = ord(" ")
_HYPHEN = ord("-")
_WORD_START = ord(WORD_START)
_WORD_END = ord(WORD_END)
_IN_PIECE = np.array([byte > 127 or chr(byte).isalnum() or chr(byte) == "'" for byte in range(256)])
_IS_GLUE = np.array([chr(byte) in "_\\/.@=$%{^:<" for byte in range(256)])  # right before a piece
_IS_OPENING = np.array([chr(byte) in "([{_=" for byte in range(256)])  # right after one
_FREE = -1
_NO_WORD = -1
# The constants of the FNV-1a hash.
_FNV_START = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)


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


@kernel("UniTuple(i8, 2)(u1[::1], i4[::1], u1[::1], i8[::1], i8, i4[::1], u1[::1], i4[::1])")
def _number_pieces(
    data: Ints, slots: Ints, store: Ints, starts: Ints, known: int, pieces: Ints, gaps: Ints, block_lengths: Ints
) -> tuple[int, int]:
    """Fill `pieces`, `gaps` and `block_lengths`. Returns how many pieces the data has, and how many are now known.

    `slots` is a hash table of the known pieces. Their bytes lie in `store` from `starts`, each with a newline.
    """
    found = 0
    block = 0
    gap = STOP
    place = 0
    previous_end = -1
    while place < len(data):
        byte = data[place]
        if not _IN_PIECE[byte] and byte != _WORD_START:
            if byte == _HYPHEN and place == previous_end and data[place + 1] != _SPACE:
                gap = HYPHEN
            elif (_IS_GLUE[byte] and _IN_PIECE[data[place + 1]]) or (_IS_OPENING[byte] and place == previous_end):
                gap = GLUE
            elif byte != _SPACE:
                gap = max(gap, STOP)
            block += byte == _NEWLINE
            place += 1
            continue

        start = place
        digest = _FNV_START
        if byte == _WORD_START:
            while data[place] != _WORD_END and data[place] != _NEWLINE:
                digest = (digest ^ np.uint64(data[place])) * _FNV_PRIME
                place += 1
        else:
            while _IN_PIECE[data[place]]:
                digest = (digest ^ np.uint64(data[place])) * _FNV_PRIME
                place += 1
        length = place - start
        place += data[place] == _WORD_END

        slot = np.int64(digest >> np.uint64(24)) & (len(slots) - 1)
        while slots[slot] != _FREE:
            first = starts[slots[slot]]
            if starts[slots[slot] + 1] - first == length + 1:
                same = 0
                while same < length and store[first + same] == data[start + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == _FREE:
            slots[slot] = known
            for offset in range(length):
                store[starts[known] + offset] = data[start + offset]
            store[starts[known] + length] = _NEWLINE
            starts[known + 1] = starts[known] + length + 1
            known += 1

        pieces[found] = slots[slot]
        gaps[found] = NOTHING if start == previous_end else gap
        block_lengths[block] += 1
        found += 1
        gap = SPACE
        previous_end = place
    return found, known


@kernel("i8(i4[::1], u1[::1], i4[::1], i8[::1], i4[::1], u1[::1], i4[::1], u1[::1])")
def _expand(
    pieces: Ints,
    piece_gaps: Ints,
    block_lengths: Ints,
    starts: Ints,
    words: Ints,
    word_gaps: Ints,
    tokens: Ints,
    gaps: Ints,
) -> int:
    """Replace each piece by its `words`, which lie from `starts`. Block lengths become counts of words."""
    written = 0
    read = 0
    gap = SPACE
    for block in range(len(block_lengths)):
        first = written
        for _ in range(block_lengths[block]):
            gap = max(gap, piece_gaps[read])
            for entry in range(starts[pieces[read]], starts[pieces[read] + 1]):
                gap = max(gap, word_gaps[entry])
                if words[entry] != _NO_WORD:
                    tokens[written] = words[entry]
                    gaps[written] = gap
                    written += 1
                    gap = SPACE
            read += 1
        block_lengths[block] = written - first
    return written


class WordsBuilder:
    """Splits batches of text into words, under one list of spellings."""

    def __init__(self) -> None:
        self._known = 0
        self._slots: Ints = np.full(1, _FREE, np.int32)
        self._store: Ints = np.empty(0, np.uint8)
        self._starts: Ints = np.zeros(1, np.int64)
        self._pieces = Slabs(np.int32)
        self._gaps = Slabs(np.uint8)
        self._block_lengths: list[Ints] = []
        self._block_counts: list[Ints] = [np.zeros((0, 2), np.int64)]

    def add(self, text: PackedText) -> None:
        self._make_room(len(text.data))
        pieces, gaps, lengths = self._number(
            np.frombuffer(bytearray(text.data), np.uint8), int(text.block_counts.sum())
        )
        self._pieces.append(pieces)
        self._gaps.append(gaps)
        self._block_lengths.append(lengths)
        self._block_counts.append(text.block_counts)

    def _number(self, data: Ints, blocks: int) -> tuple[Ints, Ints, Ints]:
        pieces = np.empty(len(data), np.int32)
        gaps = np.empty(len(data), np.uint8)
        lengths = np.zeros(blocks, np.int32)
        table = self._slots, self._store, self._starts, self._known
        found, self._known = _number_pieces(data, *table, pieces, gaps, lengths)
        return pieces[:found], gaps[:found], lengths

    def _make_room(self, more_bytes: int) -> None:
        """For the most new pieces that so many bytes can hold. Kernels do not check their bounds."""
        known = self._known
        stored = self._store[: self._starts[known]]
        pieces = known + more_bytes
        size = len(stored) + 2 * more_bytes
        if pieces >= len(self._slots) or size > len(self._store):
            # Twice the room, so that this is seldom done. Numbering the stored pieces again gives the same numbers.
            slots = 1 << (2 * known + more_bytes).bit_length()
            self._known = 0
            self._slots = np.full(slots, _FREE, np.int32)
            self._store = np.empty(2 * size, np.uint8)
            self._starts = np.zeros(slots + 1, np.int64)
            self._number(stored, known)

    def build(self) -> Words:
        pieces = self._store[: self._starts[self._known]].tobytes().decode().split("\n")[:-1]
        spellings, starts, words, word_gaps = _words_of_pieces(pieces)
        sizes = np.diff(starts).astype(np.int32)
        all_tokens = Slabs(np.int32)
        all_gaps = Slabs(np.uint8)
        for lengths in self._block_lengths:
            numbers = self._pieces.pop_first()
            tokens = np.empty(sizes[numbers].sum(), np.int32)
            gaps = np.empty(len(tokens), np.uint8)
            written = _expand(numbers, self._gaps.pop_first(), lengths, starts, words, word_gaps, tokens, gaps)
            all_tokens.append(tokens[:written])
            all_gaps.append(gaps[:written])
        lengths = np.concatenate([np.zeros(0, np.int32), *self._block_lengths])
        counts = np.vstack(self._block_counts)
        in_title = np.repeat(np.tile([True, False], len(counts)), counts.ravel())
        return Words(
            spellings,
            all_tokens.drain(),
            all_gaps.drain(),
            offsets(lengths)[:-1],
            lengths,
            in_title,
            counts.sum(axis=1),
        )


def _words_of_pieces(pieces: list[str]) -> tuple[list[str], Ints, Ints, Ints]:
    """The spellings; where each piece's words start; and those words, as numbers, with their gaps."""
    # Nearly all pieces are one plain word, and never meet a line of Python.
    is_plain = np.fromiter(map(str.isalnum, pieces), bool) & np.fromiter(map(str.isascii, pieces), bool)
    plain = list(compress(pieces, is_plain.tolist()))
    split = list(map(words_of, compress(pieces, (~is_plain).tolist())))
    numbers = defaultdict(count(len(plain)).__next__, zip(plain, count()))
    numbers[""] = _NO_WORD
    sizes = np.ones(len(pieces), np.int64)
    sizes[~is_plain] = list(map(len, split))
    of_plain = np.repeat(is_plain, sizes)
    words = np.empty(len(of_plain), np.int32)
    words[of_plain] = np.arange(len(plain))
    words[~of_plain] = [numbers[word] for found in split for word, _ in found]
    gaps = np.full(len(words), SPACE, np.uint8)
    gaps[~of_plain] = [gap for found in split for _, gap in found]
    del numbers[""]
    return list(numbers), offsets(sizes), words, gaps


def split_words(pages: Sequence[tuple[list[str], list[str]]]) -> Words:
    """The words of pages that are given as to `pack_text`."""
    builder = WordsBuilder()
    builder.add(pack_text(pages))
    return builder.build()
