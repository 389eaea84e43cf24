"""Each page's text, compressed by itself so that any one can be read without the others."""

import tempfile
import threading
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np
import zstandard

from antmap.common.arrays import Ints, in_batches

_LEVEL = 1  # higher levels save a few percent on single pages, and take far longer
_BYTES_IN_MEMORY = 1 << 25  # small piles never touch the disk
_BUFFER_BYTES = 1024  # texts are read in no order, so more would be wasted
_READ_AT_ONCE = 250  # texts; even the largest then take little room


def compress(texts: Iterable[str]) -> list[bytes]:
    compressor = zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
    return [compressor.compress(text.encode()) for text in texts]


def decompress(frames: Iterable[bytes]) -> list[str]:
    decompressor = zstandard.ZstdDecompressor()
    return [decompressor.decompress(frame).decode() for frame in frames]


def how_to_get_text(keeps_text: bool) -> str:
    """For an atlas that lacks some texts. One that is meant to keep them was made in format 1."""
    if keeps_text:
        return "`antmap add` with the same sources stores the pages' text, and keeps your edits"
    return "to have the pages' text, cluster again without --no-text"


class Spool:
    """Compressed texts in a temporary file, from when they are read until they are saved."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, buffering=_BUFFER_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = array("q", [0])
        self._lock = threading.Lock()

    def extend(self, frames: list[bytes]) -> range:
        """Returns the numbers by which to read the frames."""
        with self._lock:
            first = len(self._starts) - 1
            self._file.seek(self._starts[-1])
            self._file.write(b"".join(frames))
            self._starts.extend(accumulate(map(len, frames), initial=self._starts.pop()))
        return range(first, first + len(frames))

    def read(self, number: int) -> bytes:
        return self.read_many(np.array([number]))[0]

    def read_many(self, numbers: Ints) -> list[bytes]:
        frames = []
        with self._lock:
            for number in numbers.tolist():
                self._file.seek(self._starts[number])
                frames.append(self._file.read(self._starts[number + 1] - self._starts[number]))
        return frames

    def __reduce__(self) -> tuple[object, ...]:
        return Spool, (), self.read_many(np.arange(len(self._starts) - 1))

    def __setstate__(self, frames: list[bytes]) -> None:
        self.extend(frames)


@dataclass(frozen=True, eq=False)
class _Spooled:
    """As arrays, since a dict would take ten times the room."""

    spool: Spool
    keys: Ints  # rising
    numbers: Ints  # in the spool


@dataclass(frozen=True)
class Texts:
    """The texts of an atlas's pages, by the pages' keys."""

    read_stored: Callable[[int], str] | None = None
    unsaved: tuple[_Spooled, ...] = ()  # the latest first

    def with_spooled(self, spool: Spool, keys: Iterable[int], numbers: Iterable[int]) -> "Texts":
        new_keys = np.fromiter(keys, np.int64)
        if not len(new_keys):
            return self
        order = np.argsort(new_keys)
        spooled = _Spooled(spool, new_keys[order], np.fromiter(numbers, np.int64)[order])
        return replace(self, unsaved=(spooled, *self.unsaved))

    def read(self, key: int) -> str:
        """For a page that has a text."""
        for some in self.unsaved:
            place = some.keys.searchsorted(key)
            if place < len(some.keys) and some.keys[place] == key:
                return decompress([some.spool.read(some.numbers[place])])[0]
        assert self.read_stored is not None
        return self.read_stored(key)

    def unsaved_frames(self, keys: Ints) -> Iterator[tuple[int, bytes]]:
        """Of those of these pages that have one. Where a page has two, the later one counts."""
        for some in reversed(self.unsaved):
            is_wanted = np.isin(some.keys, keys)
            frames = chain.from_iterable(map(some.spool.read_many, in_batches(some.numbers[is_wanted], _READ_AT_ONCE)))
            yield from zip(some.keys[is_wanted].tolist(), frames, strict=True)
