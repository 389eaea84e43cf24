"""Web archives: WARC, WET and ARC."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fastwarc.warc import ArchiveIterator

from antmap.common import limits, urls
from antmap.common.page import Document, Entry, NonPage, Notice, Skip
from antmap.sources import kinds
from antmap.sources.dates import iso_date
from antmap.sources.http import decode_body, parse_response
from antmap.sources.place import Place
from antmap.sources.streams import (
    GZIP_MAGIC,
    HEAD_BYTES,
    READ_ERRORS,
    ZSTD_MAGIC,
    Stream,
    Unreadable,
    decompressed,
    describe,
    with_head,
)

FAILURE_FIELD = "antmap-failure: "  # how antmap's crawler records a URL that it could not fetch
CRAWLER_FIELD = "software: antmap/"  # how the warcinfo record of its crawls starts
ENDING_FIELD = "antmap-ending: "  # their last record says WHOLE_CRAWL, or what cut the crawl short
WHOLE_CRAWL = "whole"
_NOTE_BYTES = 1000  # hold each of those fields
_BOOKKEEPING = NonPage("request and metadata records")
_PAGE_RECORDS = ("response", "resource", "conversion", "revisit")
_LONGEST_HEAD = 1 << 18  # of a record or a response; browsers allow as much
_SEARCH_BLOCK = 1 << 20  # bounds the memory for a search after damage
_ARC_HEADER = re.compile(rb"(\S.*?) \S+ (\d{14}) (\S+).* (\d{1,12})\r?\n")


@dataclass
class _Record:
    type: str
    url: str
    date: str
    content_type: str
    length: int
    block: Any  # a reader that ends with the record
    payload_digest: str = ""
    bytes_read: int = 0
    note: str = ""  # the start of a warcinfo or metadata record

    def read(self, size: int) -> bytes:
        data: bytes = self.block.read(min(size, self.length - self.bytes_read))
        self.bytes_read += len(data)
        return data

    def is_whole(self) -> bool:
        """Read on to the end. Neither library says when a file ends before a record does."""
        while self.bytes_read < self.length and self.read(_SEARCH_BLOCK):
            pass
        return self.bytes_read == self.length


class _Crawls:
    """Follows antmap's own crawls in an archive. One without a last record was interrupted, or is of version 0.1.0."""

    def __init__(self) -> None:
        self._ending = WHOLE_CRAWL
        self._is_any_cut = False

    def see(self, record: _Record) -> None:
        if record.type == "warcinfo" and record.note.startswith(CRAWLER_FIELD):
            self._is_any_cut |= self._ending != WHOLE_CRAWL
            self._ending = ""
        elif record.note.startswith(ENDING_FIELD):
            self._ending = record.note.removeprefix(ENDING_FIELD).strip()

    @property
    def are_whole(self) -> bool:
        return self._ending == WHOLE_CRAWL and not self._is_any_cut


def read_warc(stream: Stream, place: Place) -> Iterator[Entry]:
    crawls = _Crawls()
    head, stream = with_head(stream)
    magic = next((magic for magic in (GZIP_MAGIC, ZSTD_MAGIC) if head.startswith(magic)), b"WARC/1.")
    start: int | None = 0
    while start is not None:
        offset = start
        url = ""
        try:
            for raw in ArchiveIterator(_From(stream), parse_http=False, max_header_len=_LONGEST_HEAD):
                offset = start + raw.stream_pos
                record = _warc_record(raw)
                url = record.url
                entry = _entry(record, place)
                if not record.is_whole() or "Content-Length" not in raw.headers:
                    raise EOFError("the record is shorter than it says")
                url = ""
                crawls.see(record)
                yield entry
            if not crawls.are_whole:
                yield Notice("", is_warning=False, gap=place.inner_source)
            return
        except READ_ERRORS as error:
            start = _next_record(stream, offset + 1, magic) if stream.seekable() else None
            where = f"cut short or damaged at or after byte {offset:,} ({describe(error)})"
            yield Skip(url or f"byte {offset}", f"the archive is {where}", place.inner_source)
            then = "nothing after it could be read" if start is None else f"read on from byte {start:,}"
            yield place.warning(f"{where}; {then}")


class _From(io.RawIOBase):
    """The rest of a stream as if it were all of it, since fastwarc would rewind one that can seek."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._offset = 0

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self._offset += len(data)
        return data

    def tell(self) -> int:
        return self._offset


def _warc_record(raw: Any) -> _Record:
    header = raw.headers.get
    return _Record(
        type=header("WARC-Type", "").lower(),
        url=urls.without_credentials(header("WARC-Target-URI", "").strip("<> ")),
        date=iso_date(header("WARC-Date", "")),
        content_type=header("Content-Type", ""),
        length=raw.content_length,
        block=raw.reader,
        payload_digest=header("WARC-Payload-Digest", ""),
    )


def _next_record(stream: Stream, offset: int, magic: bytes) -> int | None:
    """Move to the first record that starts at `offset` or later, and say where that is."""
    while True:
        stream.seek(offset)
        block = stream.read(_SEARCH_BLOCK + HEAD_BYTES)
        for match in re.finditer(re.escape(magic), block[: _SEARCH_BLOCK + len(magic)]):
            head = block[match.start() : match.start() + HEAD_BYTES]
            contents = decompressed(head, io.BytesIO(block[match.start() :]))
            if re.match(rb"WARC/1\.\d\r?\n", (contents.read(16) or b"") if contents else head):
                return stream.seek(offset + match.start())
        if len(block) <= _SEARCH_BLOCK:
            return None
        offset += _SEARCH_BLOCK


def read_arc(stream: Stream, place: Place) -> Iterator[Entry]:
    offset = 0
    in_damage = False
    while line := stream.readline(_LONGEST_HEAD):
        if header := _ARC_HEADER.fullmatch(line):
            url, date, content_type, length = (field.decode("utf-8", "replace") for field in header.groups())
            record = _Record(
                "response", urls.without_credentials(url), iso_date(date), content_type, int(length), stream
            )
            entry = _entry(record, place)
            if record.is_whole():
                yield entry
            else:
                yield Skip(record.url, "the archive is cut short in this record", place.inner_source)
                yield place.warning(f"cut short in the record at byte {offset:,}")
            offset = offset + record.length
            in_damage = False
        elif line.strip() and not in_damage:
            in_damage = True
            yield place.warning(f"damaged at byte {offset:,}; read on from the next record")
        offset += len(line)


def _entry(record: _Record, place: Place) -> Entry:
    """What one record is: a document, a skip, or only something to count."""
    if record.type in ("metadata", "warcinfo"):
        record.note = record.read(_NOTE_BYTES).decode("utf-8", "replace")
    if record.note.startswith(FAILURE_FIELD):
        return Skip(record.url, record.note.removeprefix(FAILURE_FIELD).strip(), place.inner_source, date=record.date)
    if record.type not in _PAGE_RECORDS:
        return _BOOKKEEPING
    is_fetched = urls.is_web(record.url) or record.url.startswith(("ftp:", "file:"))
    if not is_fetched or kinds.is_crawler_file(urls.path(record.url)):
        return NonPage(kinds.CRAWLER_FILES)
    try:
        return _capture(record, place.inner_source)
    except Unreadable as error:
        return Skip(record.url, str(error), place.inner_source, date=record.date)


def _capture(record: _Record, source: str) -> Entry:
    message = record.read(_LONGEST_HEAD)
    response = parse_response(message if record.type in ("response", "revisit") else b"")
    content_type = response.headers.get("content-type", record.content_type)
    named = kinds.suffix_kind(urls.path(record.url))
    claimed = kinds.media_kind(content_type) or (named if kinds.page_format(named) else "")
    # Servers call scripts "text/plain", and answer a missing image with a page.
    is_asset = named in (kinds.IMAGES, kinds.SCRIPTS, kinds.MEDIA)
    is_success = 200 <= response.status < 300 or (response.status == 304 and record.type == "revisit")
    if is_asset and (claimed != "html" or not is_success) and record.type != "conversion":
        return NonPage(named)
    if claimed and not kinds.page_format(claimed) and (is_success or named):
        return kinds.no_page(claimed, record.url, source)
    if not is_success:
        target = urls.public(response.headers.get("location", ""))
        answer = f"a redirect to {target}" if target else "the server gave no page"
        leads_to = target and urls.Base(record.url).resolve(target.partition("#")[0])
        return Skip(record.url, f"{answer} (HTTP {response.status})", source, response.status, leads_to, record.date)
    document = Document(record.url, source, "revisit", b"", record.url, date=record.date, is_capture=True)
    document.payload_digest = record.payload_digest
    document.content_type = content_type
    if record.type == "revisit":
        return document
    if record.length - response.body_start > limits.PAGE_BYTES:
        return Skip(record.url, limits.PAGE_TOO_LARGE, source) if claimed else NonPage(kinds.OTHER)
    document.body = decode_body(message[response.body_start :] + record.read(record.length), response.headers)
    kind = kinds.sniff(document.body[:HEAD_BYTES], claimed)
    format = "html" if kind == "bookmarks" else kinds.page_format(kind)
    if not format:
        return kinds.no_page(kind, record.url, source)
    document.format = format
    return document
