"""The links that a parsed page holds. The crawler and the atlas both read them here, so that they agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_LONGEST_ANCHOR = 100  # characters; a longer one is a teaser that is all one link
_LINKING = ':is(a[href]:not([href^="#"]), area[href], frame, iframe, meta[http-equiv=refresh i])'
_HEADING_TAGS = ("h1", "h2", "h3", "h4")
_HEADINGS = ", ".join(_HEADING_TAGS)
_REFRESH = re.compile(r"""\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")


def base_of(document: Any) -> str:
    """What the page says that its relative links start from, or ""."""
    base = document.query_selector("base[href]")
    return base["href"].strip() if base else ""


def read_links(document: Any) -> dict[str, str]:
    """Each reference, without its fragment, and the first text that the page gives it."""
    links: dict[str, str] = {}
    for reference, element in _links(document):
        if not links.get(reference):
            links[reference] = (element.text.strip() or element.getattr("alt", "").strip())[:_LONGEST_ANCHOR]
    return links


@dataclass(slots=True)
class MainLinks:
    """The links of a page's main content, as they lie among its headings."""

    anchors: dict[str, str] = field(default_factory=dict)  # as `read_links` gives them
    headings: dict[str, str] = field(default_factory=dict)  # for each reference, the last heading before it, or ""
    texts: dict[str, str] = field(default_factory=dict)  # the text of every link, to its reference
    teasers: dict[str, str] = field(default_factory=dict)  # the same for headings that are links
    levels: dict[str, str] = field(default_factory=dict)  # the text of every heading, to its tag


def read_main_links(body: Any, headline: Any) -> MainLinks:
    found = MainLinks()
    heading = None
    heading_text = ""
    link = None
    reference = ""
    for element in body.query_selector_all(f"{_LINKING}, {_HEADINGS}").values():
        text = " ".join(element.text.split())
        if element.tag in _HEADING_TAGS:
            text = text.rstrip("¶")
            found.levels[text] = element.tag
            heading = None if element == headline else element
            heading_text = text[:_LONGEST_ANCHOR] if heading else ""
            if heading and link and link.contains(heading):
                found.teasers[text] = reference
        elif reference := _reference(element):
            link = element
            if not found.anchors.get(reference):
                found.anchors[reference] = (text or element.getattr("alt", "").strip())[:_LONGEST_ANCHOR]
            found.headings.setdefault(reference, heading_text)
            found.texts[text] = reference
            if heading and text and heading_text.startswith(text[:_LONGEST_ANCHOR]) and heading.contains(link):
                found.teasers[text] = reference
    found.texts.pop("", None)
    return found


def nofollow_links(document: Any) -> set[str]:
    """The references that are marked `rel="nofollow"` wherever the page has them."""
    marked: set[str] = set()
    unmarked: set[str] = set()
    for reference, element in _links(document):
        (marked if "nofollow" in _relations(element) else unmarked).add(reference)
    return marked - unmarked


def feed_links(document: Any) -> list[str]:
    """The references of the RSS and Atom feeds that the page announces."""
    return [
        element["href"].strip()
        for element in document.query_selector_all("link[href][type]").values()
        if "alternate" in _relations(element) and element["type"].strip().lower().startswith(_FEED_TYPES)
    ]


def _links(document: Any) -> Iterator[tuple[str, Any]]:
    # Iterating over the list itself runs its query again for every element.
    for element in document.query_selector_all(_LINKING).values():
        if reference := _reference(element):
            yield reference, element


def _reference(element: Any) -> str:
    target: str = element.getattr("href") or element.getattr("src") or _refresh_target(element)
    return target.partition("#")[0].strip()


def _refresh_target(meta: Any) -> str:
    refresh = _REFRESH.match(meta.getattr("content", ""))
    return "".join(refresh.groups("")) if refresh else ""


def _relations(element: Any) -> list[str]:
    relations: str = element.getattr("rel", "")
    return relations.lower().replace(",", " ").split()
