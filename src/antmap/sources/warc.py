"""Web archives: WARC, WET and ARC."""

import io
import re
from collections.abc import Iterator
from typing import Any

from fastwarc.warc import ArchiveIterator

from antmap.common import urls
from antmap.common.page import Document, Entry, NonPage, Notice, Skip
from antmap.common.tokens import strip_tokens
from antmap.common.wording import counted
from antmap.sources.captures import LONGEST_HEAD, Record, Segments, read_capture
from antmap.sources.dates import iso_date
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
_SEARCH_BLOCK = 1 << 20  # bounds the memory for a search after damage
_ARC_HEADER = re.compile(rb"(\S.*?) \S+ (\d{14}) (\S+).* (\d{1,12})\r?\n")
_VERSION_LINE = re.compile(rb"WARC/[01]\.\d+(\r?)\n")


class _Crawls:
    """Follows antmap's own crawls in an archive. One without a last record was interrupted, or is of version 0.1.0."""

    def __init__(self) -> None:
        self._ending = WHOLE_CRAWL
        self._is_any_cut = False

    def see(self, record: Record) -> None:
        if record.type == "warcinfo" and record.note.startswith(CRAWLER_FIELD):
            self._is_any_cut |= self._ending != WHOLE_CRAWL
            self._ending = ""
        elif record.note.startswith(ENDING_FIELD):
            self._ending = record.note.removeprefix(ENDING_FIELD).strip()

    @property
    def is_inside_one(self) -> bool:
        return not self._ending

    @property
    def are_whole(self) -> bool:
        return self._ending == WHOLE_CRAWL and not self._is_any_cut


class _Archive:
    """Turns the records of one file into entries."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._source = place.inner_source
        self._segments = Segments()
        self._cut_urls: list[str] = []

    def entry(self, record: Record) -> Entry:
        if record.type in ("metadata", "warcinfo"):
            record.note = record.read(_NOTE_BYTES).decode("utf-8", "replace")
        if record.note.startswith(FAILURE_FIELD):
            return Skip(record.url, record.note.removeprefix(FAILURE_FIELD).strip(), self._source, date=record.date)
        if record.type not in _PAGE_RECORDS:
            return _BOOKKEEPING
        return read_capture(record, self._source, self._cut_urls.append)

    def segment_entry(self, segment: Record, headers: Any) -> Entry | None:
        """None until a record's last segment."""
        number = headers.get("WARC-Segment-Number", "").strip()
        origin_id = headers.get("WARC-Segment-Origin-ID") or headers.get("WARC-Record-ID", "")
        is_last = "WARC-Segment-Total-Length" in headers
        try:
            whole = self._segments.add(segment, origin_id, int(number) if number.isdecimal() else 0, is_last=is_last)
        except Unreadable as error:
            return Skip(segment.url, str(error), self._source, date=segment.date)
        return self.entry(whole) if whole else None

    def last_entries(self) -> Iterator[Entry]:
        for record in self._segments.rest():
            entry = self.entry(record)
            if isinstance(entry, Document) and record.url not in self._cut_urls:
                self._cut_urls.append(record.url)
            yield entry
        if self._cut_urls:
            pages = f"{counted(len(self._cut_urls), 'page')}, such as {urls.public(self._cut_urls[0])}"
            yield Notice(f"{self._place.label}: holds only the start of {pages}; what is there was read")


def read_warc(stream: Stream, place: Place) -> Iterator[Entry]:
    crawls = _Crawls()
    archive = _Archive(place)
    head, stream = with_head(stream)
    magic = next((magic for magic in (GZIP_MAGIC, ZSTD_MAGIC) if head.startswith(magic)), b"WARC/")
    # The lenient parser passes over damage in silence, so it gets only what the strict one cannot read.
    is_lenient = _has_bare_line_feeds(head)
    start: int | None = 0
    while start is not None:
        offset = start
        url = ""
        try:
            records = ArchiveIterator(
                _From(stream), parse_http=False, quirks_mode=is_lenient, max_header_len=LONGEST_HEAD
            )
            for raw in records:
                offset = start + raw.stream_pos
                record = _warc_record(raw)
                record.is_ours = crawls.is_inside_one
                url = record.url
                is_segment = "WARC-Segment-Number" in raw.headers
                entry = archive.segment_entry(record, raw.headers) if is_segment else archive.entry(record)
                if not record.is_whole() or "Content-Length" not in raw.headers:
                    raise EOFError("the record is shorter than it says")
                url = ""
                crawls.see(record)
                if entry:
                    yield entry
            if not crawls.are_whole:
                yield Notice("", is_warning=False, gap=place.inner_source)
            break
        except READ_ERRORS as error:
            if not is_lenient and stream.seekable() and _has_bare_line_feeds(_peek(stream, offset)):
                is_lenient = True
                start = offset
                continue
            start = _next_record(stream, offset + 1, magic) if stream.seekable() else None
            where = f"cut short or damaged at or after byte {offset:,} ({describe(error)})"
            yield Skip(url or f"byte {offset}", f"the archive is {where}", place.inner_source)
            then = "nothing after it could be read" if start is None else f"read on from byte {start:,}"
            yield place.warning(f"{where}; {then}")
    yield from archive.last_entries()


def _peek(stream: Stream, offset: int) -> bytes:
    stream.seek(offset)
    head = stream.read(HEAD_BYTES)
    stream.seek(offset)
    return head


def _unpacked_start(data: bytes) -> bytes:
    contents = decompressed(data, io.BytesIO(data))
    return (contents.read(HEAD_BYTES) or b"") if contents else data


def _has_bare_line_feeds(head: bytes) -> bool:
    """Whether the first record's lines end without a carriage return, as in ClueWeb09."""
    version = _VERSION_LINE.match(_unpacked_start(head).lstrip())
    return version is not None and not version[1]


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


def _warc_record(raw: Any) -> Record:
    header = raw.headers.get
    record = Record(
        type=header("WARC-Type", "").lower(),
        url=_url(header("WARC-Target-URI", "")),
        date=iso_date(header("WARC-Date", "")),
        content_type=header("Content-Type", ""),
        length=raw.content_length,
        block=raw.reader,
        payload_digest=header("WARC-Payload-Digest", ""),
        truncated=header("WARC-Truncated", ""),
    )
    if record.type == "revisit":
        date = iso_date(header("WARC-Refers-To-Date", ""))
        # A digest that no capture has stands for another body, unless the server said that nothing has changed.
        if date or not record.payload_digest or "server-not-modified" in header("WARC-Profile", ""):
            url = _url(header("WARC-Refers-To-Target-URI", "")) or record.url
            record.refers_to = (strip_tokens(url).url, date)
    return record


def _url(field: str) -> str:
    return urls.without_credentials(field.strip("<> "))


def _next_record(stream: Stream, offset: int, magic: bytes) -> int | None:
    """Move to the first record that starts at `offset` or later, and say where that is."""
    while True:
        stream.seek(offset)
        block = stream.read(_SEARCH_BLOCK + HEAD_BYTES)
        for match in re.finditer(re.escape(magic), block[: _SEARCH_BLOCK + len(magic)]):
            if _VERSION_LINE.match(_unpacked_start(block[match.start() :])):
                return stream.seek(offset + match.start())
        if len(block) <= _SEARCH_BLOCK:
            return None
        offset += _SEARCH_BLOCK


def read_arc(stream: Stream, place: Place) -> Iterator[Entry]:
    archive = _Archive(place)
    offset = 0
    in_damage = False
    while line := stream.readline(LONGEST_HEAD):
        if header := _ARC_HEADER.fullmatch(line):
            url, date, content_type, length = (field.decode("utf-8", "replace") for field in header.groups())
            record = Record(
                "response", urls.without_credentials(url), iso_date(date), content_type, int(length), stream
            )
            entry = archive.entry(record)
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
    yield from archive.last_entries()
