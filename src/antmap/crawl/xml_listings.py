"""The URLs in an XML sitemap, or in an RSS or Atom feed.

They are read with patterns and no XML parser, so that there are no entities to expand, and a stray `&` spoils nothing.
"""

import html
import re
from dataclasses import dataclass

from antmap.crawl.addresses import normalise

_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_FIRST_ELEMENT = re.compile(r"<(?:\w+:)?(\w+)([^<>]*)>")
_ENTITY = re.compile(r"&#?\w+;")
_ATTRIBUTE = re.compile(r"""\s([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w+:)?loc>([^<]*)")  # <image:loc> is not a page
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)(\s[^<>]*|)>(.*?)(?:</(?:\w+:)?(?:item|entry)\s*>|\Z)", re.DOTALL)
# These hold the links of the article's text, and of the feed that the entry was copied from.
_FOREIGN_PART = re.compile(r"<(content|summary|description|source)(?:\s[^<>]*)?(?<!/)>.*?(?:</\1\s*>|\Z)", re.DOTALL)
_LINK = re.compile(r"<(?:\w+:)?link(\s[^<>]*|)>([^<]*)")
_GUID = re.compile(r"<guid(\s[^<>]*|)>([^<]*)")
_HEAD_CHARACTERS = 4000  # hold the declaration, a style sheet and the first element with its namespaces


@dataclass(frozen=True)
class Listing:
    urls: list[str]
    is_index: bool = False  # its URLs are more sitemaps
    is_feed: bool = False


def xml_listing(text: str, url: str = "") -> Listing | None:
    """None if the text is neither a sitemap nor a feed. Relative links start from `url`."""
    head = text[:_HEAD_CHARACTERS].lstrip()
    root = _FIRST_ELEMENT.search(_plain(head)) if head.startswith("<") else None
    if root and root[1] in ("urlset", "sitemapindex"):
        locations = [_resolved(_unescaped(location), url) for location in _LOCATION.findall(_plain(text))]
        return Listing(locations, is_index=root[1] == "sitemapindex")
    if root and root[1] in ("rss", "feed", "RDF"):
        base = _base(_attributes(root[2]), url)
        links = (_entry_link(entry, _base(_attributes(tag), base)) for tag, entry in _ENTRY.findall(_plain(text)))
        return Listing(list(filter(None, links)), is_feed=True)
    return None


def _plain(text: str) -> str:
    """Without comments, and with each CDATA section as escaped text."""
    return _COMMENT_OR_CDATA.sub(lambda found: html.escape(found[1] or ""), text)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()  # "&copy=1" is no entity in XML


def _attributes(tag: str) -> dict[str, str]:
    return {name: _unescaped(double or single) for name, double, single in _ATTRIBUTE.findall(tag)}


def _resolved(reference: str, base: str) -> str:
    return normalise(reference, base) or reference


def _base(attributes: dict[str, str], outer: str) -> str:
    return _resolved(attributes.get("xml:base", ""), outer)


def _entry_link(entry: str, base: str) -> str:
    entry = _FOREIGN_PART.sub("", entry)
    for tag, text in _LINK.findall(entry):
        attributes = _attributes(tag)
        reference = attributes.get("href") or _unescaped(text)
        if reference and attributes.get("rel", "alternate") == "alternate":
            return _resolved(reference, _base(attributes, base))
    guid = _GUID.search(entry)
    if guid and _attributes(guid[1]).get("isPermaLink") != "false":
        return normalise(_unescaped(guid[2])) or ""
    return ""
