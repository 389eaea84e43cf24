"""HTTP responses as crawlers store them, whose headers may lie about the body."""

import io
import re
import zlib
from dataclasses import dataclass

from fastwarc.stream_io import BrotliReader, ChunkedReader

from antmap.common import limits
from antmap.sources.streams import READ_ERRORS, Unreadable, decompressed, read_up_to

_STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_HEADER = re.compile(
    rb"^(content-type|content-encoding|transfer-encoding|location|retry-after)[ \t]*:[ \t]*([^\r\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,8} *(;[^\r\n]*)?\r\n")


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
    """The body without its transfer and content encodings. One that does not fit its header is taken as it is."""
    if "chunked" in headers.get("transfer-encoding", "").lower() and _CHUNK_SIZE.match(body):
        body = _read_or_keep(ChunkedReader(io.BytesIO(body)), body)
    encoding = headers.get("content-encoding", "").lower()
    if contents := decompressed(body, io.BytesIO(body)):
        body = _within_limit(read_up_to(contents, limits.PAGE_BYTES))
        if contents.fault:
            raise Unreadable(f"its compressed body is cut short or damaged: {contents.fault}")
    elif encoding == "br":
        body = _read_or_keep(BrotliReader(io.BytesIO(body)), body)
    elif encoding == "deflate":
        body = _inflate(body)
    return body


def _within_limit(body: bytes | None) -> bytes:
    if body is None or len(body) > limits.PAGE_BYTES:
        raise Unreadable(f"{limits.PAGE_TOO_LARGE}, once decompressed")
    return body


def _read_or_keep(reader: object, body: bytes) -> bytes:
    try:
        return _within_limit(read_up_to(reader, limits.PAGE_BYTES)) or body
    except READ_ERRORS:
        return body


def _inflate(body: bytes) -> bytes:
    for window in zlib.MAX_WBITS, -zlib.MAX_WBITS:  # servers send deflate with and without its wrapper
        inflater = zlib.decompressobj(window)
        try:
            inflated = _within_limit(inflater.decompress(body, limits.PAGE_BYTES + 1))
        except zlib.error:
            continue
        if inflater.eof:
            return inflated
    return body
