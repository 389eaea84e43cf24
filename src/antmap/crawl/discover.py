"""The URLs in a page, in a sitemap, or in a file of the user's."""

import html
import io
import re
from dataclasses import dataclass
from pathlib import Path

import frostwork
from w3lib.encoding import html_to_unicode

from antmap.common.errors import UsageError
from antmap.common.urls import is_web
from antmap.crawl.addresses import normalise
from antmap.sources.bookmarks import is_bookmark_export, parse_bookmarks
from antmap.sources.streams import decompressed, read_up_to

_SITEMAP_BYTES = 64 << 20  # the protocol allows 50 MB
_SITEMAP = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex)\b")
# A pattern and no XML parser, so that there are no entities to expand. <image:loc> is not a page.
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w+:)?loc>\s*(?:<!\[CDATA\[([^\]]*)\]\]>|([^<]*))")
_LISTED_URL = re.compile(r"""(?<=")https?://[^"\s]+(?=")|https?://[^\s"<>]+""", re.IGNORECASE)
_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_QUERIES = (
    "a::attr(href), area::attr(href), frame::attr(src)",
    "base::attr(href)",
    "meta[http-equiv]::attr(content)",
    ", ".join(f"{tag}::text" for tag in ("title", "h1", "h2", "h3", "p", "li", "td", "div", "span", "a", "body")),
)


@dataclass(frozen=True)
class Listing:
    urls: list[str]
    is_index: bool = False  # its URLs are more sitemaps


def page_links(body: bytes, url: str) -> tuple[list[str], set[str]]:
    """The URLs that a page leads to, and its words."""
    links, bases, refreshes, texts = frostwork.extract(body, _QUERIES, url=url)
    base = (normalise(bases[0], url) if bases else None) or url
    links += [target[1] for content in refreshes if (target := _REFRESH.search(content))]
    found = (normalise(link, base) for link in dict.fromkeys(link.partition("#")[0] for link in links))
    return list(filter(None, found)), set(_WORD.findall(" ".join(texts).lower()))


def unpacked(data: bytes) -> bytes:
    contents = decompressed(data, io.BytesIO(data))
    return read_up_to(contents, _SITEMAP_BYTES) or b"" if contents else data


def sitemap(data: bytes) -> Listing | None:
    """None if the data is no XML sitemap."""
    kind = _SITEMAP.search(data, 0, 4000)
    if not kind:
        return None
    locations = _LOCATION.findall(html_to_unicode(None, data)[1])
    return Listing([raw or html.unescape(escaped) for raw, escaped in locations], kind[1] == b"sitemapindex")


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


def read_listing(path: Path) -> Listing:
    data = unpacked(path.read_bytes())
    listing = sitemap(data) or Listing(listed_urls(html_to_unicode(None, data)[1]))
    if not listing.urls:
        raise UsageError(f"no http or https URL in {path}")
    return listing
