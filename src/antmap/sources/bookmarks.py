"""Bookmark exports, in the Netscape format that every browser writes. The pages themselves are not fetched."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from antmap.common import urls
from antmap.common.page import Document, Entry, Notice, Skip
from antmap.sources.dates import from_timestamp
from antmap.sources.place import Place
from antmap.sources.streams import Stream, read_whole

# The format is not a tree: its DT and DD tags never close, so an HTML parser nests the descriptions unevenly.
_BOOKMARK = re.compile(r'<a\s((?:"[^"]*"|[^">])*)>([^<]*)(?:</a>)?\s*(?:<dd>([^<]*))?', re.IGNORECASE)
_ATTRIBUTE = re.compile(r'\b(href|add_date|tags)="([^"]*)"', re.IGNORECASE)


@dataclass(frozen=True)
class Bookmark:
    url: str
    title: str
    notes: str  # its description and its tags
    date: str


def is_bookmark_export(text: str) -> bool:
    return text.lstrip()[:40].upper().startswith("<!DOCTYPE NETSCAPE-BOOKMARK")


def parse_bookmarks(text: str) -> Iterator[Bookmark]:
    for match in _BOOKMARK.finditer(text):
        attributes = {name.lower(): html.unescape(value) for name, value in _ATTRIBUTE.findall(match[1])}
        yield Bookmark(
            url=urls.without_credentials(attributes.get("href", "")),
            title=html.unescape(match[2]),
            notes=f"{html.unescape(match[3] or '')}\n{attributes.get('tags', '')}".strip(),
            date=from_timestamp(attributes.get("add_date", "")),
        )


def read_bookmarks(stream: Stream, place: Place) -> Iterator[Entry]:
    source = place.inner_source
    yield Notice(f"{source}: bookmarks, so only their titles, notes and tags are read", is_warning=False)
    for mark in parse_bookmarks(html_to_unicode(None, read_whole(stream))[1]):
        if urls.is_web(mark.url):
            yield Document(mark.url, source, "text", mark.notes, mark.url, mark.title, mark.date)
        else:
            yield Skip(mark.title or mark.url[:100], "a bookmark that does not lead to a web page", source)
