"""Text to words, kept in order as numbers.

Splitting bytes, and only then looking once at each distinct string, is several times faster than a regular
expression, and leaves the scripts that have no spaces to ICU.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count

import numpy as np
from icu4py.breakers import WordBreaker

from antmap.common.arrays import Bools, Ints, drain, offsets, spans

# What lies between a word and the one before it. A phrase never spans a STOP.
SPACE, NOTHING, HYPHEN, STOP = range(4)
GAP_TEXT = (" ", "", "-", ", ")

_BLOCK_MARK = b"\x01"
_STOP_MARK = b"\x02"
_HYPHEN_MARK = b"\x03"
_MARKS = (_BLOCK_MARK, _STOP_MARK, _HYPHEN_MARK)
_TRANSLATION = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"' " else {10: 1, 45: 3}.get(byte, 2) for byte in range(256)
)
_FIRST_UNSPACED_SCRIPT = "\u0e00"
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_WITH_APOSTROPHE = re.compile(r"[A-Za-z]+'[A-Za-z]+")
_LONGEST_RUN = 2000  # ICU's dictionaries slow down on endless runs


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


def _segment(string: str) -> list[tuple[str, int]]:
    """The words of a string that has no ASCII punctuation, each with the gap before it."""
    string = unicodedata.normalize("NFKC", string).replace("’", "'")
    words = []
    gap = SPACE
    for start in range(0, len(string), _LONGEST_RUN):
        for segment in WordBreaker(string[start : start + _LONGEST_RUN], "root"):
            if _LETTER_OR_DIGIT.search(segment):
                words.append((segment, gap))
                gap = NOTHING
            else:
                gap = STOP
    return words + [("", STOP)] * (gap == STOP)


def _spaced(data: bytes) -> bytes:
    """Spaces around the marks, so that they split off. Of a run of punctuation one stop is left."""
    codes = np.frombuffer(b" " + data + b" ", np.uint8).copy()
    places = np.flatnonzero(codes <= _HYPHEN_MARK[0])
    marks = codes[places]
    before = codes[places - 1]
    after = codes[places + 1]
    # A hyphen joins only when it has a letter on each side.
    marks[(marks == _HYPHEN_MARK[0]) & (np.minimum(before, after) <= ord(" "))] = _STOP_MARK[0]
    is_spare = (marks == _STOP_MARK[0]) & (before <= _HYPHEN_MARK[0])
    codes[places] = ord(" ")
    kept = places[~is_spare]
    return np.insert(
        codes, np.repeat(kept, 2), np.column_stack([np.full(len(kept), ord(" ")), marks[~is_spare]]).ravel()
    ).tobytes()


def split_words(pages: Sequence[tuple[list[str], list[str]]]) -> Words:
    """The words of pages, each given as the blocks of its title and of its body. No block holds a line break."""
    blocks = [block for title, body in pages for block in chain(title, body)]
    data = _spaced(("\n".join(blocks) + "\n" * bool(blocks)).encode().translate(_TRANSLATION))
    numbers = defaultdict(count(len(_MARKS)).__next__, zip(_MARKS, count()))
    pieces = data.split()
    stream = np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(pieces))
    spellings, tokens, gaps = _expand(b"\n".join(numbers).decode().split("\n"), stream)

    is_word = tokens >= len(_MARKS)
    gap_after = np.array([STOP, STOP, HYPHEN, SPACE], np.uint8)[np.minimum(tokens, len(_MARKS))]
    gaps[1:] = np.where(is_word[:-1], gaps[1:], np.maximum(gaps[1:], gap_after[:-1]))
    gaps[2:][~is_word[:-2] & ~is_word[1:-1]] = STOP
    gaps[:1] = STOP
    block_lengths = np.diff(np.cumsum(is_word)[tokens == 0], prepend=0).astype(np.int32)
    parts = np.array([(len(title), len(body)) for title, body in pages], np.int64).reshape(-1, 2)
    in_title = np.repeat(np.tile([True, False], len(pages)), parts.ravel())
    words = tokens[is_word] - len(_MARKS)
    blocks_of = offsets(block_lengths)[:-1], block_lengths, in_title, parts.sum(axis=1)
    return Words(spellings[len(_MARKS) :], words, gaps[is_word], *blocks_of)


def _expand(strings: list[str], stream: Ints) -> tuple[list[str], Ints, Ints]:
    """Replace each string in the stream by its words. The marks stay as the first few spellings."""
    # Nearly all strings are one plain word, and never meet a line of Python.
    is_plain = np.fromiter(map(str.isalnum, strings), bool) & np.fromiter(map(str.isascii, strings), bool)
    is_plain[: len(_MARKS)] = True
    plain = list(compress(strings, is_plain.tolist()))
    numbers = defaultdict(count(len(plain)).__next__, zip(plain, count()))
    numbers[""] = _MARKS.index(_STOP_MARK)
    split = [[(s, SPACE)] if _is_one_word(s) else _segment(s) for s in compress(strings, (~is_plain).tolist())]
    words = np.array([numbers[word] for segments in split for word, _ in segments], np.int32)
    gaps = np.array([gap for segments in split for _, gap in segments], np.uint8)
    del numbers[""]
    lengths = np.ones(len(strings), np.int64)
    starts = np.cumsum(is_plain) - 1
    lengths[~is_plain] = list(map(len, split))
    starts[~is_plain] = len(plain) + offsets(lengths[~is_plain])[:-1]
    chosen = spans(starts[stream], lengths[stream])
    all_words = np.append(np.arange(len(plain), dtype=np.int32), words)
    all_gaps = np.pad(gaps, (len(plain), 0))
    return list(numbers), all_words[chosen], all_gaps[chosen]


def _is_one_word(string: str) -> bool:
    is_word = string.isalnum() or _WITH_APOSTROPHE.fullmatch(string) is not None
    return is_word and max(string) < _FIRST_UNSPACED_SCRIPT and unicodedata.is_normalized("NFKC", string)


class WordsBuilder:
    """Joins the words of batches under one list of spellings."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._parts: list[tuple[Ints, Ints, Ints, Bools, Ints]] = []
        self.add(split_words([]))

    def add(self, words: Words) -> None:
        renumbered = np.fromiter(map(self._numbers.__getitem__, words.spellings), np.int32, len(words.spellings))
        self._parts.append(
            (renumbered[words.tokens], words.gaps, words.block_lengths, words.in_title, words.page_lengths)
        )

    def build(self) -> Words:
        columns = [list(column) for column in zip(*self._parts, strict=True)]
        self._parts.clear()
        tokens, gaps, lengths, in_title, page_lengths = map(drain, columns)
        return Words(list(self._numbers), tokens, gaps, offsets(lengths)[:-1], lengths, in_title, page_lengths)
