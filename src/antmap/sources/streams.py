"""Byte streams that stack: decompression, a look at the head, and lines of text."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

from fastwarc.stream_io import ZstdReader
from frostwork.encoding import autodetect_encoding, bom_encoding, codec_name, decode

from antmap.common import limits
from antmap.common.errors import AntmapError

Stream: TypeAlias = IO[bytes]

READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
HEAD_BYTES = 8192  # enough to see past a long comment or licence to what a file is
_TEXT_BLOCK = 1 << 20  # large enough to tell an encoding by
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    GZIP_MAGIC: gzip.open,
    ZSTD_MAGIC: ZstdReader,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


class Unreadable(AntmapError):
    """A file cannot be read as what it is. The message is the reason, without the file's name."""


def describe(error: BaseException) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__


class UntilFault(io.RawIOBase):
    """Ends where the stream under it breaks, so that all before that place is still read."""

    def __init__(self, inner: Any, head: bytes = b"") -> None:
        self._read = getattr(inner, "read1", inner.read)
        self._head = head
        self.offset = 0
        self.fault = ""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)]
        self._head = self._head[len(buffer) :]
        if not data and not self.fault:
            try:
                data = self._read(len(buffer))
            except READ_ERRORS as error:
                self.fault = describe(error)
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)


def with_head(stream: Stream) -> tuple[bytes, Stream]:
    """The first bytes of a stream, and a stream that still starts with them."""
    head = stream.read(HEAD_BYTES)
    if stream.seekable():
        stream.seek(0)
        return head, stream
    return head, io.BufferedReader(UntilFault(stream, head))


def decompressor(head: bytes) -> Callable[[Any], Any] | None:
    """What opens a stream that starts with `head`; None if it is not compressed."""
    return next((open_ for magic, open_ in _DECOMPRESSORS.items() if head.startswith(magic)), None)


def decompressed(head: bytes, stream: Stream) -> UntilFault | None:
    """The contents of a compressed stream that starts with `head`; None if it is not compressed."""
    open_ = decompressor(head)
    return UntilFault(open_(stream)) if open_ else None


def read_up_to(stream: Any, limit: int, block_size: int = _TEXT_BLOCK) -> bytes | None:
    """All of a stream, or None if it holds more than `limit` bytes."""
    blocks = []
    size = 0
    while block := stream.read(block_size):
        blocks.append(block)
        size += len(block)
        if size > limit:
            return None
    return b"".join(blocks)


def read_whole(stream: Stream) -> bytes:
    data = read_up_to(stream, limits.WHOLE_FILE_BYTES)
    if data is None:
        raise Unreadable(limits.WHOLE_FILE_TOO_LARGE)
    return data


def seekable(stream: Stream) -> Stream:
    """For formats whose index is at their end."""
    return stream if stream.seekable() else io.BytesIO(read_whole(stream))


def text_lines(stream: Stream) -> Iterator[str]:
    """The lines of a table, with their ends. A `<meta charset>` in a cell says nothing about the file."""
    head, stream = with_head(stream)
    encoding, mark = bom_encoding(head) or ("", 0)
    stream.read(mark)
    if encoding.startswith("UTF-16"):
        yield from io.TextIOWrapper(io.BytesIO(read_whole(stream)), codec_name(encoding), "replace", newline="")
        return
    while block := stream.read(_TEXT_BLOCK):
        rest = stream.readline(limits.WHOLE_FILE_BYTES)
        if len(rest) == limits.WHOLE_FILE_BYTES:
            raise Unreadable(f"has a line {limits.WHOLE_FILE_TOO_LARGE}")
        block += rest
        yield from io.StringIO(decode(block, encoding or autodetect_encoding(block)), newline="")
