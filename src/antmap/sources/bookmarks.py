"""Bookmark exports, in the Netscape format that every browser writes. The pages themselves are not fetched."""

import html
import re
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from antmap import urls
from antmap.page import Document, Entry, Notice, Skip
from antmap.sources.dates import from_timestamp
from antmap.sources.place import Place
from antmap.sources.streams import Stream, read_whole

# The format is not a tree: its DT and DD tags never close, so an HTML parser nests the descriptions unevenly.
_BOOKMARK = re.compile(r'<a\s((?:"[^"]*"|[^">])*)>([^<]*)(?:</a>)?\s*(?:<dd>([^<]*))?', re.IGNORECASE)
_ATTRIBUTE = re.compile(r'\b(href|add_date|tags)="([^"]*)"', re.IGNORECASE)


def read_bookmarks(stream: Stream, place: Place) -> Iterator[Entry]:
    yield Notice(f"{place.inner_source}: bookmarks, so only their titles, notes and tags are read", is_warning=False)
    for match in _BOOKMARK.finditer(html_to_unicode(None, read_whole(stream))[1]):
        attributes = {name.lower(): html.unescape(value) for name, value in _ATTRIBUTE.findall(match[1])}
        url, title = urls.without_credentials(attributes.get("href", "")), html.unescape(match[2])
        if not urls.is_web(url):
            yield Skip(title or url[:100], "a bookmark that does not lead to a web page", place.inner_source)
            continue
        text = f"{html.unescape(match[3] or '')}\n{attributes.get('tags', '')}".strip()
        date = from_timestamp(attributes.get("add_date", ""))
        yield Document(url, place.inner_source, "text", text, url, title, date)
