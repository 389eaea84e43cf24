"""Kernels that cut bytes into pieces and number them.

Each does one small thing to a whole batch. One loop for all of it would wait for memory at every piece.
"""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Ints, offsets, spans
from antmap.common.kernel import inlined, kernel
from antmap.text.pieces import WORD_END, WORD_START
from antmap.text.words import GLUE, HYPHEN, NOTHING, SPACE, STOP

_NEWLINE = ord("\n")
_SPACE = ord(" ")
_HYPHEN = ord("-")
_WORD_START = ord(WORD_START)
_WORD_END = ord(WORD_END)
_IN_PIECE = np.array([byte > 127 or chr(byte).isalnum() or chr(byte) == "'" for byte in range(256)])
_IS_GLUE = np.array([chr(byte) in "_\\/.@=$%{^:<" for byte in range(256)])  # right before a piece
_IS_OPENING = np.array([chr(byte) in "([{_=" for byte in range(256)])  # right after one
_FREE = 0  # the hash of no piece
_ONE = np.uint64(1)
_ALL_BITS = ~np.uint64(0)


@kernel("i8(u1[::1], u4[::1])")
def _find_bounds(data: Ints, bounds: Ints) -> int:
    """Fill in where each piece starts and ends, and return how many there are. No branch can be mispredicted."""
    found = np.uint64(0)
    is_marked = False
    was_inside = False
    for place, byte in enumerate(data):
        is_marked = (is_marked | (byte == _WORD_START)) & (byte != _WORD_END) & (byte != _NEWLINE)
        is_inside = _IN_PIECE[byte] | is_marked
        bounds[found] = place
        found += np.uint64(is_inside != was_inside)
        was_inside = is_inside
    return int(found >> _ONE)


@inlined
def _mixed_in(digest: np.uint64, data: Ints, start: int, length: int) -> np.uint64:
    """The digest with up to eight more bytes, by the finishing step of SplitMix64. `data` has eight an entry."""
    entry = np.uint64(start >> 3)
    shift = np.uint64(8 * (start & 7))
    eight = data[entry] >> shift | data[entry + _ONE] << _ONE << (np.uint64(63) - shift)
    digest ^= eight & _ALL_BITS >> np.uint64(64 - 8 * length)
    digest = (digest ^ digest >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    digest = (digest ^ digest >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.uint64(digest ^ digest >> np.uint64(31))


@kernel("void(u8[::1], u4[:, ::1], u8[::1])")
def _hash_pieces(data: Ints, bounds: Ints, hashes: Ints) -> None:
    """Pieces of up to eight bytes never share a hash, and longer ones as seldom as 64 bits allow."""
    for piece in range(len(hashes)):
        start = int(bounds[piece, 0])
        end = int(bounds[piece, 1])
        digest = np.uint64(0)
        while end - start > 8:
            digest = _mixed_in(digest, data, start, 8)
            start += 8
        hashes[piece] = _mixed_in(digest, data, start, end - start)


@kernel("void(u1[::1], u4[:, ::1], u1[::1], i4[::1])")
def _find_gaps(data: Ints, bounds: Ints, gaps: Ints, block_lengths: Ints) -> None:
    """Fill in what lies before each piece, and how many pieces each block has."""
    block = 0
    block_start = 0
    previous_end = -1
    for piece in range(len(gaps)):
        start = int(bounds[piece, 0])
        gap = NOTHING if start == previous_end else SPACE if piece else STOP
        if not (piece and start == previous_end + 1 and data[previous_end] == _SPACE):
            for place in range(max(previous_end, 0), start):
                byte = data[place]
                is_first = place == previous_end
                if byte == _HYPHEN and is_first and data[place + 1] != _SPACE:
                    gap = HYPHEN
                elif (_IS_GLUE[byte] and _IN_PIECE[data[place + 1]]) or (_IS_OPENING[byte] and is_first):
                    gap = GLUE
                elif byte != _SPACE:
                    gap = max(gap, STOP)
                if byte == _NEWLINE:
                    gap = STOP  # the line before may be another page's
                    block_lengths[block] = piece - block_start
                    block_start = piece
                    block += 1
        gaps[piece] = gap
        previous_end = int(bounds[piece, 1])
        if data[start] == _WORD_START and data[previous_end] == _WORD_END:
            previous_end += 1
    if len(gaps):
        block_lengths[block] = len(gaps) - block_start


@kernel("i8(u8[::1], u8[:, ::1], i8, u4[::1], i8[::1])")
def _number(hashes: Ints, table: Ints, known: int, numbers: Ints, firsts: Ints) -> int:
    """Fill in each hash's number, and the place of each that is new to the table. Returns how many are new."""
    last_slot = np.uint64(len(table) - 1)
    new = 0
    for place, digest in enumerate(hashes):
        slot = digest & last_slot
        while table[slot, 0] != digest:
            if table[slot, 0] == _FREE:
                table[slot, 0] = digest
                table[slot, 1] = known + new
                firsts[new] = place
                new += 1
            else:
                slot = (slot + _ONE) & last_slot
        numbers[place] = table[slot, 1]
    return new


@dataclass(frozen=True)
class Numbered:
    """One batch."""

    pieces: Ints
    gaps: Ints  # before each piece
    block_lengths: Ints
    new_pieces: list[str]  # those that no earlier batch had, in the order of their numbers


class PieceNumbers:
    """Numbers pieces in the order in which they first come."""

    def __init__(self) -> None:
        self._table: Ints = np.zeros((1, 2), np.uint64)  # a hash and its number in each slot
        self._known = 0

    def number(self, text: bytes, blocks: int) -> Numbered:
        """For UTF-8 in which a newline ends each of so many blocks."""
        padded = np.zeros(len(text) // 8 + 2, "<u8")  # the first byte is the lowest, on any machine
        data = padded.view(np.uint8)[: len(text)]
        data[:] = np.frombuffer(text, np.uint8)
        bounds: Ints = np.empty(len(data) + 2, np.uint32)
        count = _find_bounds(data, bounds)
        bounds = bounds[: 2 * count].reshape(count, 2)
        hashes = np.empty(count, np.uint64)
        _hash_pieces(padded.astype(np.uint64, copy=False), bounds, hashes)
        gaps = np.empty(count, np.uint8)
        block_lengths = np.zeros(blocks, np.int32)
        _find_gaps(data, bounds, gaps, block_lengths)
        self._make_room(count)
        pieces, firsts = self._enter(hashes)
        return Numbered(pieces, gaps, block_lengths, _spelled(data, bounds[firsts].astype(np.int64)))

    def _enter(self, hashes: Ints) -> tuple[Ints, Ints]:
        numbers = np.empty(len(hashes), np.uint32)
        firsts = np.empty(len(hashes), np.int64)
        new = _number(hashes, self._table, self._known, numbers, firsts)
        self._known += new
        return numbers, firsts[:new]

    def _make_room(self, more: int) -> None:
        """So that the table is at most half full now, and not full even if all further pieces are new."""
        needed = 2 * self._known + more
        if needed >= len(self._table):
            hashes, numbers = self._table[self._table[:, 0] != _FREE].T
            in_order = np.empty(self._known, np.uint64)
            in_order[numbers] = hashes
            self._table = np.zeros((1 << needed.bit_length(), 2), np.uint64)
            self._known = 0
            self._enter(in_order)


def _spelled(data: Ints, bounds: Ints) -> list[str]:
    sizes = bounds[:, 1] - bounds[:, 0] + 1
    lines = data[spans(bounds[:, 0], sizes)]
    lines[offsets(sizes)[1:] - 1] = _NEWLINE
    return lines.tobytes().decode().split("\n")[:-1]
