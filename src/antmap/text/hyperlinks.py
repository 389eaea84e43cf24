"""The links that a parsed page holds. The crawler and the atlas both read them here, so that they agree."""

import re
from collections.abc import Iterator
from typing import Any

_LONGEST_ANCHOR = 100  # characters; a longer one is a teaser that is all one link
_LINKING = ':is(a[href]:not([href^="#"]), area[href], frame, iframe, meta[http-equiv=refresh i])'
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
        target = element.getattr("href") or element.getattr("src") or _refresh_target(element)
        if reference := target.partition("#")[0].strip():
            yield reference, element


def _refresh_target(meta: Any) -> str:
    refresh = _REFRESH.match(meta.getattr("content", ""))
    return "".join(refresh.groups("")) if refresh else ""


def _relations(element: Any) -> list[str]:
    relations: str = element.getattr("rel", "")
    return relations.lower().replace(",", " ").split()
