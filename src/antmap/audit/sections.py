"""The sections of a site, as its URLs and links give them, held against what the pages say."""

from collections import Counter, defaultdict

import numpy as np

from antmap import urls
from antmap.arrays import Ints, Sparse, members
from antmap.index import Edges
from antmap.partition.refine import best_topics
from antmap.result import PlacedPage, Result
from antmap.vectors.weights import shared_columns

_LEAST_SECTION_PAGES = 5
_LEAST_AGREEMENT = 0.7  # below this, a site's sections are not by subject: they are years, say
_LEAD = 1.15
_LEAST_LINKS = 3


def site_of(page: PlacedPage) -> str:
    return urls.host(page.url) if urls.is_web(page.url) else ""


def _folders(page: PlacedPage, is_one_of_many: bool) -> list[str]:
    if urls.is_web(page.url):
        return urls.path(page.url).rstrip("/").split("/")[1:-1]
    return [page.source] * (is_one_of_many and bool(page.file)) + page.id.removeprefix(f"{page.source}/").split("/")[
        :-1
    ]


def _sections(paths: list[list[str]]) -> list[str]:
    """The first folder in which the paths part; "" for a page that has none. A few strays do not move it up."""
    depth = 0
    while True:
        names = Counter("/".join(path[: depth + 1]) for path in paths if len(path) > depth)
        if not names or max(names.values()) < 0.9 * len(paths):
            return ["/".join(path[: depth + 1]) if len(path) > depth else "" for path in paths]
        depth += 1


def _by_links(sections: list[str], edges: Edges, row_of: Ints) -> list[str]:
    """A page outside all folders is in the section from which nearly all of its links come."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    is_loose = np.array([not section for section in sections])[row_of[edges.targets]]
    for origin, target in zip(
        row_of[edges.origins[is_loose]].tolist(), row_of[edges.targets[is_loose]].tolist(), strict=True
    ):
        votes[target][sections[origin]] += 1
    filled = list(sections)
    for page, counts in votes.items():
        section, links = counts.most_common(1)[0]
        if links >= max(_LEAST_LINKS, 0.75 * counts.total()):
            filled[page] = section
    return filled


def misfiled_pages(result: Result, rows: Sparse, originals: Ints) -> dict[int, str]:
    """For each row whose text clearly belongs with another section of its site, that section."""
    pages, is_one_of_many = [result.pages[page] for page in originals.tolist()], len(result.sources) > 1
    if not is_one_of_many and not any(page.url or "/" in page.id for page in pages):
        return {}
    sites = members(np.unique([site_of(page) for page in pages], return_inverse=True)[1])
    sites = [site for site in sites if len(site) >= 2 * _LEAST_SECTION_PAGES]
    sections = np.full(len(pages), "", object)
    for site in sites:
        sections[site] = _sections([_folders(pages[row], is_one_of_many) for row in site.tolist()])
    index = result.contents
    sections[:] = _by_links(sections.tolist(), index.edges, originals.searchsorted(index.originals))
    found: dict[int, str] = {}
    for site in sites:
        sizes = Counter(sections[site])
        filed = np.array(
            [row for row in site.tolist() if sections[row] and sizes[sections[row]] >= _LEAST_SECTION_PAGES], int
        )
        names, labels = np.unique(sections[filed], return_inverse=True)
        if not 2 <= len(names) <= 500:
            continue
        some = rows[filed]
        best, nearest, own = best_topics(some[:, shared_columns(some)], labels)
        if (best == labels).mean() >= _LEAST_AGREEMENT:
            strays = (best != labels) & (nearest > _LEAD * own)
            found |= dict(zip(filed[strays].tolist(), names[best[strays]].tolist(), strict=True))
    return found
