"""Which pages a visitor cannot reach by links."""

import numpy as np
from scipy import sparse

from antmap.audit.redirects import REDIRECT, find_routes
from antmap.common import urls
from antmap.common.arrays import Bools, Ints, factorise
from antmap.records.links import Addresses, Edges, Links
from antmap.store.state import State
from antmap.text.links import address_hashes

_LEAST_REACHED = 0.5  # of a site's linked pages; an archive in which its start reaches fewer is a sample of it


def edges_with_redirects(state: State) -> Edges:
    """The links between pages, and those that arrive through redirects."""
    index = state.index
    edges = index.edges
    ends = {url: route.leads_to for url, route in find_routes(state).items() if route.problem == REDIRECT}
    if not ends:
        return edges
    landings = Links(np.array([len(ends)]), address_hashes(ends.values()), np.zeros(len(ends), np.int32), [""])
    landing_pages = landings.find(index.addresses)
    redirects = index.links.find(address_hashes(ends)[:, None])
    chosen = np.flatnonzero((redirects >= 0) & (landing_pages[redirects] >= 0))
    origins = np.concatenate([edges.origins, index.links.origins[chosen]])
    targets = np.concatenate([edges.targets, landing_pages[redirects[chosen]]])
    anchors = np.concatenate([edges.anchors, index.links.anchors[chosen]])
    kept = np.unique(origins * len(state.pages) + targets, return_index=True)[1]
    kept = kept[origins[kept] != targets[kept]]
    return Edges(origins[kept], targets[kept], anchors[kept])


def find_orphans(state: State, edges: Edges) -> Bools:
    """Pages that no other links to. In a crawl, all that its start does not lead to: only a sitemap knows them."""
    pages = state.pages
    if not len(edges.origins):
        return np.zeros(len(pages), bool)
    is_orphan: Bools = np.bincount(edges.targets, minlength=len(pages)) == 0
    captures = np.flatnonzero(Addresses(state.index.addresses).is_capture)
    if not len(captures):
        return is_orphan
    captures = captures[np.argsort(pages.position[captures])]
    _, sites = factorise(pages.site[captures])
    is_start = np.array([urls.path(url) in ("", "/") for url in pages.url[captures]])
    # A crawl may start below the home page. One that starts from a sitemap may begin with an orphan.
    firsts = np.unique(sites, return_index=True)[1]
    is_start[firsts] |= ~is_orphan[captures[firsts]] | (np.bincount(sites, is_start) == 0)
    is_reached = _reached(captures[is_start], edges, len(pages))[captures]
    is_linked = ~is_orphan[captures]
    is_whole = np.bincount(sites, is_reached & is_linked) > _LEAST_REACHED * np.bincount(sites, is_linked)
    is_orphan[captures] = np.where(is_whole[sites], ~is_reached, ~is_linked)
    return is_orphan


def _reached(starts: Ints, edges: Edges, pages: int) -> Bools:
    from scipy.sparse.csgraph import breadth_first_order

    # One more node links to all the starts.
    ends = np.append(edges.origins, np.full(len(starts), pages)), np.append(edges.targets, starts)
    graph = sparse.csr_array((np.ones(len(ends[0])), tuple(end.astype(np.int32) for end in ends)), (pages + 1,) * 2)
    return np.isin(np.arange(pages), breadth_first_order(graph, pages, return_predecessors=False))
