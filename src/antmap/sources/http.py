"""HTTP responses as crawlers store them, whose headers may lie about the body."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from fastwarc.stream_io import BrotliReader, ChunkedReader

from antmap.common import limits
from antmap.sources.streams import GZIP_MAGIC, Unreadable, UntilFault, decompressor, read_up_to

_STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_HEADER = re.compile(
    rb"^(content-type|content-encoding|transfer-encoding|location|retry-after)[ \t]*:[ \t]*([^\r\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,8} *(;[^\r\n]*)?\r\n")
_GZIP_WINDOW = 16 + zlib.MAX_WBITS  # how zlib is told to expect gzip
_SMALL_READ = 64  # bytes, about ten words
_DAMAGED = "its compressed body is cut short or damaged"


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # those that matter here, by their names in lower case
    body_start: int


def parse_response(message: bytes, start: int = 0) -> Response:
    """The head of the response that `message` starts with. HTTP/0.9 has none, and counts as 200."""
    status = _STATUS.match(message, start)
    if not status:
        return Response(200, {}, start)
    end = _END_OF_HEADERS.search(message, status.end())
    body_start = end.end() if end else len(message)
    if int(status[1]) < 200 and end:  # "100 Continue" comes before the real answer
        return parse_response(message[: body_start + (1 << 16)], body_start) if not start else Response(100, {}, start)
    headers = _HEADER.findall(message, start, body_start)
    named = {name.decode().lower(): value.decode("utf-8", "replace").strip() for name, value in headers}
    return Response(int(status[1]), named, body_start)


def decode_body(body: bytes, headers: dict[str, str]) -> bytes:
    """The body without its transfer and content encodings. Raises `Unreadable` unless all of it is there."""
    decoded, fault = salvage_body(body, headers)
    if fault:
        raise Unreadable(f"{_DAMAGED}: {fault}")
    return decoded


def salvage_body(body: bytes, headers: dict[str, str]) -> tuple[bytes, str]:
    """As much of the body as can be decoded, and why that is not all, or "".

    A body that does not fit its headers is taken as it is.
    """
    if "chunked" in headers.get("transfer-encoding", "").lower() and _CHUNK_SIZE.match(body):
        body = _decode(body, ChunkedReader)[0] or body
    if reader := decompressor(body):
        decoded, fault = _decode(body, reader)
        if fault and not decoded:
            raise Unreadable(f"{_DAMAGED}: {fault}")
        # Servers append line ends and comments to a whole gzip body.
        is_whole = not fault or (body.startswith(GZIP_MAGIC) and _inflate(body, _GZIP_WINDOW)[1])
        return decoded, "" if is_whole else fault
    for decoded, is_whole in _attempts(body, headers.get("content-encoding", "").lower()):
        # These formats have no mark, and a plain body may decode to a few bytes by chance.
        if decoded and (is_whole or len(decoded) > len(body)):
            return decoded, "" if is_whole else "it ends too early"
    return body, ""


def _attempts(body: bytes, encoding: str) -> Iterator[tuple[bytes, bool]]:
    """What each way to undo the encoding gives, and whether it came to a proper end."""
    if encoding == "br":
        decoded, fault = _decode(body, BrotliReader)
        yield decoded, not fault
    elif encoding == "deflate":  # servers send it with and without its wrapper
        yield _inflate(body, zlib.MAX_WBITS)
        yield _inflate(body, -zlib.MAX_WBITS)


def _within_limit(body: bytes | None) -> bytes:
    if body is None or len(body) > limits.PAGE_BYTES:
        raise Unreadable(f"{limits.PAGE_TOO_LARGE}, once decompressed")
    return body


def _decode(body: bytes, reader: Callable[[Any], Any]) -> tuple[bytes, str]:
    """What a reader gives up to its first fault, and that fault."""
    contents = UntilFault(reader(io.BytesIO(body)))
    decoded = read_up_to(contents, limits.PAGE_BYTES)
    if contents.fault:  # the read that fails loses all that it had decoded
        decoded = read_up_to(UntilFault(reader(io.BytesIO(body))), limits.PAGE_BYTES, _SMALL_READ)
    return _within_limit(decoded), contents.fault


def _inflate(body: bytes, window: int) -> tuple[bytes, bool]:
    inflater = zlib.decompressobj(window)
    try:
        return _within_limit(inflater.decompress(body, limits.PAGE_BYTES + 1)), inflater.eof
    except zlib.error:
        return b"", False
