"""One record of a web archive, as a document, a skip or only something to count."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from antmap.common import limits, urls
from antmap.common.page import Document, Entry, NonPage, Skip
from antmap.sources import kinds
from antmap.sources.answers import reason_for
from antmap.sources.http import parse_response, salvage_body
from antmap.sources.streams import HEAD_BYTES, Unreadable

LONGEST_HEAD = 1 << 18  # of a record or a response; browsers allow as much
_BLOCK_BYTES = 1 << 20  # bounds the memory for a record that is only passed over


@dataclass
class Record:
    type: str
    url: str
    date: str
    content_type: str
    length: int
    block: Any  # a reader that ends with the record
    payload_digest: str = ""
    refers_to: tuple[str, str] | None = None  # see `Document`
    truncated: str = ""  # why the crawler stored less than all of the body
    is_ours: bool = False  # from one of antmap's crawls, which ask only for what may be a page
    bytes_read: int = 0
    note: str = ""  # the start of a warcinfo or metadata record

    def read(self, size: int) -> bytes:
        data: bytes = self.block.read(min(size, self.length - self.bytes_read))
        self.bytes_read += len(data)
        return data

    def is_whole(self) -> bool:
        """Read on to the end. Neither library says when a file ends before a record does."""
        while self.bytes_read < self.length and self.read(_BLOCK_BYTES):
            pass
        return self.bytes_read == self.length


class Segments:
    """Joins the records that a crawler has split into a first segment and `continuation` records."""

    def __init__(self) -> None:
        self._unfinished: dict[str, tuple[Record, int]] = {}  # by the first one's id; each with its last number

    def add(self, segment: Record, origin_id: str, number: int, *, is_last: bool) -> Record | None:
        """The whole record, once it has its last segment. Raises `Unreadable` for one that follows no other."""
        if segment.type != "continuation":
            joined = replace(segment, block=io.BytesIO(), length=0)
        else:
            joined, last_number = self._unfinished.get(origin_id, (segment, -1))
            if number != last_number + 1:
                raise Unreadable(f"segment {number} of a record whose earlier segments are not all in this file")
        # Past the limit for a page, its length is all that counts.
        joined.block.write(segment.read(max(limits.PAGE_BYTES + LONGEST_HEAD - joined.length, 0)))
        joined.length += segment.length
        joined.truncated = joined.truncated or segment.truncated
        self._unfinished[origin_id] = (joined, number)
        return self._finish(origin_id) if is_last else None

    def rest(self) -> list[Record]:
        """The records whose last segment never came."""
        return [self._finish(origin_id) for origin_id in list(self._unfinished)]

    def _finish(self, origin_id: str) -> Record:
        record, _ = self._unfinished.pop(origin_id)
        record.block.seek(0)
        return record


def read_capture(record: Record, source: str, on_cut: Callable[[str], object]) -> Entry:
    """`on_cut` is given the URL of a page whose compressed body breaks off, unless the record says so itself."""
    is_fetched = urls.is_web(record.url) or record.url.startswith(("ftp:", "file:"))
    if not is_fetched or kinds.is_for_crawlers(urls.path(record.url)):
        return NonPage(kinds.CRAWLER_FILES)
    try:
        return _capture(record, source, on_cut)
    except Unreadable as error:
        return Skip(record.url, str(error), source, date=record.date)


def _capture(record: Record, source: str, on_cut: Callable[[str], object]) -> Entry:
    message = record.read(LONGEST_HEAD)
    response = parse_response(message if record.type in ("response", "revisit") else b"")
    content_type = response.headers.get("content-type", record.content_type)
    named = kinds.suffix_kind(urls.path(record.url))
    claimed = kinds.media_kind(content_type) or (named if kinds.page_format(named) else "")
    # Servers call scripts "text/plain", and answer a missing image with a page.
    is_asset = named in (kinds.IMAGES, kinds.SCRIPTS, kinds.MEDIA)
    is_success = 200 <= response.status < 300 or (response.status == 304 and record.type == "revisit")
    if record.is_ours and not is_success:  # /wiki/Node.js may be a page that is gone, or hidden
        is_asset = False
    if is_asset and (claimed != "html" or not is_success) and record.type != "conversion":
        return NonPage(named)
    if claimed and not kinds.page_format(claimed) and (is_success or named):
        return kinds.no_page(claimed, record.url, source)
    if not is_success:
        target = urls.public(response.headers.get("location", ""))
        leads_to = target and urls.Base(record.url).resolve(target.partition("#")[0])
        return Skip(record.url, reason_for(response.status, target), source, response.status, leads_to, record.date)
    document = Document(record.url, source, "revisit", b"", record.url, date=record.date, is_capture=True)
    document.payload_digest = record.payload_digest
    document.content_type = content_type
    if record.type == "revisit":
        document.refers_to = record.refers_to
        return document
    if record.length - response.body_start > limits.PAGE_BYTES:
        return Skip(record.url, limits.PAGE_TOO_LARGE, source) if claimed else NonPage(kinds.OTHER)
    stored = message[response.body_start :] + record.read(record.length)
    if record.truncated and not stored.strip():
        raise Unreadable(f"the crawler left its body out of the archive (WARC-Truncated: {record.truncated})")
    document.body, fault = salvage_body(stored, response.headers)
    kind = kinds.sniff(document.body[:HEAD_BYTES], claimed)
    format = "html" if kind == "bookmarks" else kinds.page_format(kind)
    if not format:
        return kinds.no_page(kind, record.url, source)
    if fault and not record.truncated:
        on_cut(record.url)
    document.format = format
    return document
