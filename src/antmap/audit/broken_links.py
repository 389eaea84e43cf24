"""Each link that fails or is redirected, with the page that has it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from antmap.audit.redirects import REDIRECT, Route, are_gone, find_routes
from antmap.common import urls
from antmap.records.dead_links import DeadLink
from antmap.records.findings import BrokenLink
from antmap.records.links import in_any_spelling
from antmap.store.state import State
from antmap.text.exact_links import exact_url
from antmap.text.links import address_hashes

_MISSING_FILE = Route("missing file", 0, "", 0)
_FEW_PAGES = 20  # so many rows hide no others


def find_broken_links(state: State) -> list[BrokenLink]:
    """Failures come before redirects. A link in a menu is listed there once, and for its other pages at the end."""
    routes = find_routes(state)
    links = [link for link in state.dead_links if link.target in routes or not urls.is_web(link.target)]
    if routes:
        links += _known_by_hash(state, routes, links)
    if not links:
        return []
    is_live = ~are_gone(state)
    ids = dict(zip(state.pages.key[is_live].tolist(), state.pages.id[is_live], strict=True))
    links = [link for link in links if link.key in ids]
    linking_pages = Counter(link.target for link in links)
    site_wide = max(len(ids) / 2, _FEW_PAGES)  # such a link is in a template, even if the markup does not say so
    found = [
        BrokenLink(
            page=ids[link.key],
            target=link.target,
            anchor=link.anchor,
            problem=(route := routes.get(link.target, _MISSING_FILE)).problem,
            status=route.status or None,
            leads_to=route.leads_to,
            redirects=route.redirects,
            in_menu=link.in_menu or linking_pages[link.target] > site_wide,
            linking_pages=linking_pages[link.target],
        )
        for link in links
    ]
    found.sort(key=lambda link: (link.problem == REDIRECT, not link.in_menu, link.target, link.page))
    first_pages = {link.target: link.page for link in reversed(found) if link.in_menu}
    return sorted(found, key=lambda link: link.in_menu and link.page != first_pages[link.target])


def _known_by_hash(state: State, routes: dict[str, Route], known: list[DeadLink]) -> Iterator[DeadLink]:
    """The links of pages that were not read together with the target's answer, as in an earlier crawl.

    A hash stands for several spellings of a URL, so it tells nothing if another of them works.
    """
    links = state.index.links
    hashes = dict(zip(routes, address_hashes(routes).tolist(), strict=True))
    faulty = set(map(exact_url, routes))
    working = {urls.key(url) for url in state.pages.url if url and exact_url(url) not in faulty}
    working |= {urls.key(route.leads_to) for route in routes.values() if route.problem == REDIRECT}
    targets = {hashes[url]: url for url in sorted(routes) if urls.key(url) not in working}
    seen = {(link.key, in_any_spelling(hashes[link.target])) for link in known if link.target in hashes}
    chosen = np.flatnonzero(np.isin(links.targets, list(targets)))
    for link, page in zip(chosen.tolist(), links.origins[chosen].tolist(), strict=True):
        key = int(state.pages.key[page])
        target = links.targets[link]
        if (key, in_any_spelling(target)) not in seen:
            seen.add((key, in_any_spelling(target)))
            listed = state.index.structure.listed
            in_menu = len(listed.targets) > 0 and target not in listed.of(page)  # format 1 does not tell
            yield DeadLink(key, targets[target], links.anchor_texts[links.anchors[link]], in_menu)
