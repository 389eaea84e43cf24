"""The URLs in a file of the user's, or in an answer that may be a list of them."""

import io
import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from antmap.common.errors import UsageError
from antmap.common.urls import is_web
from antmap.crawl.xml_listings import Listing, xml_listing
from antmap.sources import kinds
from antmap.sources.bookmarks import is_bookmark_export, parse_bookmarks
from antmap.sources.streams import HEAD_BYTES, decompressed, read_up_to

_SITEMAP_BYTES = 64 << 20  # the protocol allows 50 MB
_LISTED_URL = re.compile(r"""(?<=")https?://[^"\s]+(?=")|https?://[^\s"<>]+""", re.IGNORECASE)


def unpacked(data: bytes) -> bytes:
    contents = decompressed(data, io.BytesIO(data))
    return read_up_to(contents, _SITEMAP_BYTES) or b"" if contents else data


def listed_urls(text: str) -> list[str]:
    """The URLs of a bookmark export, or the first on each line of a list or table."""
    if is_bookmark_export(text):
        return [bookmark.url for bookmark in parse_bookmarks(text) if is_web(bookmark.url)]
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    # Commas and semicolons belong to a URL, unless a header above it shows that they part columns.
    separator = next((mark for mark in ";," if lines and mark in lines[0] and "://" not in lines[0]), None)
    found = (_LISTED_URL.search(line) or re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?:[/:]\S*)?", line) for line in lines)
    urls = [url[0] if url.string[url.start() - 1] == '"' else url[0].split(separator)[0] for url in found if url]
    return [url if "://" in url else f"https://{url}" for url in urls]


def served_listing(body: bytes, content_type: str, url: str, *, may_be_text: bool) -> Listing | None:
    """The sitemap or feed that a body is, whatever its type claims; with `may_be_text`, also a plain list."""
    head = kinds.markup(body[:HEAD_BYTES])
    is_text = may_be_text and is_web(head.lstrip())
    if not is_text and not xml_listing(head):
        return None
    text = html_to_unicode(content_type or None, body)[1]
    return Listing(listed_urls(text)) if is_text else xml_listing(text, url)


def read_listing(path: Path) -> Listing:
    text = html_to_unicode(None, unpacked(path.read_bytes()))[1]
    listing = xml_listing(text) or Listing(listed_urls(text))
    if not listing.urls:
        raise UsageError(f"no http or https URL in {path}")
    return listing
