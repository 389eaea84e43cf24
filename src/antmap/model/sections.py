"""The sections of sites, as their URLs and folders give them, and the words that each section uses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, Objects, Sparse, factorise, members, objects
from antmap.model.centres import Centres, group_sums, with_new_columns
from antmap.records.links import Edges
from antmap.records.pages import Pages

_LEAST_SECTION_PAGES = 5  # fewer give no centre to speak of
_MOST_SECTIONS = 500  # more are not a site's own sorting, but a folder for each author or day
_NEARLY_ALL = 0.9  # a folder with this share of a site's pages is the site, not a section
_LEAST_AGREEMENT = 0.7  # below this, a site's sections are not by subject: they are years, say
_LEAD = 1.15  # times the cosine to its own section; a page that lies between two is not misfiled
# A page outside all folders is in the section from which it has this many links, and this share of them.
_LEAST_LINKS = 3
_SHARE_OF_LINKS = 0.75


def _folders(pages: Pages, by_source: bool) -> list[list[str]]:
    """The folders above each page. With `by_source`, a source that is a folder is the top one."""
    paths = []
    for id, url, source, file in zip(pages.id, pages.url, pages.source, pages.file, strict=True):
        if urls.is_web(url):
            paths.append(urls.path(url).rstrip("/").split("/")[1:-1])
        else:
            folders = id.removeprefix(f"{source}/").split("/")[:-1]
            paths.append([source, *folders] if by_source and file else folders)
    return paths


def _section(path: list[str], depth: int) -> str:
    return "/".join(path[:depth]) if len(path) >= depth else ""


def _parting_depth(paths: list[list[str]]) -> int:
    """How many folders down the paths part. A few strays do not move it up."""
    depth = 1
    while True:
        sizes = Counter(_section(path, depth) for path in paths if len(path) >= depth)
        if max(sizes.values(), default=0) < _NEARLY_ALL * len(paths):
            return depth
        depth += 1


@dataclass(frozen=True)
class Sections:
    """The sections of the sites whose sections are by subject. Those of one site lie together."""

    depths: dict[str, int]  # by site
    by_source: bool
    sites: list[str]  # of each section
    names: list[str]
    sums: Sparse  # (sections, terms)

    @classmethod
    def fit(cls, pages: Pages, rows: Sparse, by_source: bool) -> "Sections":
        """`rows` hold terms only, since the words of a URL would agree with any section."""
        paths = _folders(pages, by_source)
        depths = {}
        sites: list[str] = []
        names: list[str] = []
        all_sums = [sparse.csr_array((0, rows.shape[1]), dtype=np.float32)]
        hosts, numbers = factorise(map(urls.site, pages.url))
        for site, group in zip(hosts, members(numbers), strict=True):
            if len(group) < 2 * _LEAST_SECTION_PAGES:
                continue
            depth = _parting_depth([paths[page] for page in group.tolist()])
            sections = objects(_section(paths[page], depth) for page in group.tolist())
            sizes = Counter(sections)
            is_filed = np.array([bool(name) and sizes[name] >= _LEAST_SECTION_PAGES for name in sections])
            found, labels = np.unique(sections[is_filed], return_inverse=True)
            if not 2 <= len(found) <= _MOST_SECTIONS:
                continue
            filed = rows[group[is_filed]]
            sums = group_sums(filed, labels, len(found))
            if (Centres(sums).nearest(filed, labels)[0] == labels).mean() >= _LEAST_AGREEMENT:
                depths[site] = depth
                sites += [site] * len(found)
                names += found.tolist()
                all_sums.append(sums)
        return cls(depths, by_source, sites, names, sparse.vstack(all_sums, "csr"))

    def with_new_terms(self, count: int) -> "Sections":
        return replace(self, sums=with_new_columns(self.sums, self.sums.shape[1], count))

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        return {pair: number for number, pair in enumerate(zip(self.sites, self.names, strict=True))}

    @cached_property
    def _centres(self) -> dict[str, Centres]:
        """By site, filled as sites are met."""
        return {}

    def of(self, pages: Pages) -> Ints:
        """The section in which each page is filed; -1 for none."""
        if not self.names:
            return np.full(len(pages), -1)
        pairs = zip(map(urls.site, pages.url), _folders(pages, self.by_source), strict=True)
        keys = ((site, _section(path, self.depths.get(site, 1))) for site, path in pairs)
        return np.array([self._numbers.get(key, -1) for key in keys], np.int64)

    def by_links(self, pages: Pages, filed: Ints, edges: Edges) -> Ints:
        """`filed`, with each page outside all folders in the section from which nearly all of its links come."""
        is_unfiled = filed[edges.targets] < 0
        votes: dict[int, Counter[int]] = defaultdict(Counter)
        for section, page in zip(filed[edges.origins[is_unfiled]], edges.targets[is_unfiled].tolist(), strict=True):
            votes[page][int(section)] += 1
        sections = filed.copy()
        paths = _folders(pages.take(np.array(list(votes), np.int64)), self.by_source)
        for (page, counts), path in zip(votes.items(), paths, strict=True):
            section, links = counts.most_common(1)[0]
            site = urls.site(pages.url[page])
            is_clear = section >= 0 and links >= max(_LEAST_LINKS, _SHARE_OF_LINKS * counts.total())
            if is_clear and self.sites[section] == site and not _section(path, self.depths[site]):
                sections[page] = section
        return sections

    def better_sections(self, rows: Sparse, sections: Ints, is_in_centre: Bools) -> Objects:
        """For each row, another section of its site with which its text clearly belongs, or ""."""
        better = objects([""] * len(sections))
        by_site = defaultdict(list)
        for page in np.flatnonzero(sections >= 0).tolist():
            by_site[self.sites[sections[page]]].append(page)
        for site, listed in by_site.items():
            pages = np.array(listed)
            first = self.sites.index(site)
            if site not in self._centres:
                self._centres[site] = Centres(self.sums[first : first + self.sites.count(site)])
            own = sections[pages] - first
            for block, cosines in self._centres[site].cosines(rows[pages], np.where(is_in_centre[pages], own, -1)):
                at_home = cosines[np.arange(len(cosines)), own[block]]
                is_astray = cosines.max(axis=1) > _LEAD * np.maximum(at_home, 1e-6)
                better[pages[block][is_astray]] = _names(self.names, first + cosines.argmax(axis=1)[is_astray])
        return better


def _names(names: Sequence[str], numbers: Ints) -> Objects:
    return objects(names[number] for number in numbers.tolist())
