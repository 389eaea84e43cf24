"""The links that a parsed page holds."""

from typing import Any

_LONGEST_ANCHOR = 100  # characters; a longer one is a teaser that is all one link


def base_of(document: Any) -> str:
    """What the page says that its relative links start from, or ""."""
    base = document.query_selector("base[href]")
    return base["href"].strip() if base else ""


def read_links(document: Any) -> dict[str, str]:
    links: dict[str, str] = {}
    # Iterating over the list itself runs its query again for every element.
    for anchor in document.query_selector_all('a[href]:not([href^="#"])').values():
        reference = anchor["href"].partition("#")[0].strip()
        if reference and not links.get(reference):
            links[reference] = anchor.text.strip()[:_LONGEST_ANCHOR]
    return links
