"""The sections of sites, as their URLs and folders give them, and the words that each section uses."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from antmap.common import urls
from antmap.common.arrays import Bools, Floats, Ints, Objects, Sparse, factorise, members, objects
from antmap.model.centres import Centres, group_sums, with_new_columns
from antmap.records.links import Edges
from antmap.records.pages import Pages

_LEAST_SECTION_PAGES = 5  # fewer give no centre to speak of
_MOST_SECTIONS = 500  # more are not a site's own sorting, but a folder for each author or day
_NEARLY_ALL = 0.9  # a folder with this share of a site's pages is the site, not a section
_LEAST_AGREEMENT = 0.7  # below this, a site's sections are not by subject: they are years, say
# How many times nearer a misfiled page is to another section. The more of a site's pages lean to other sections, as
# where those are guides and references, the more it takes: 1.3 on a newspaper, and over 3 on a manual.
_LEAST_LEAD = 1.25
_LEAD_FOR_DISORDER = 14  # times the square of that share
# It also fits its own section less, and the other no far less, than their pages usually do.
_MOST_AT_HOME = 0.8
_LEAST_ELSEWHERE = 0.5
_NO_FIT = 0.005  # keeps the lead over a section with which a page shares no word finite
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
    usual_fits: list[float]  # the median cosine of each section's pages to it
    leads: dict[str, float]  # by site

    @classmethod
    def fit(cls, pages: Pages, rows: Sparse, by_source: bool) -> "Sections":
        """`rows` hold terms only, since the words of a URL would agree with any section."""
        paths = _folders(pages, by_source)
        depths = {}
        sites: list[str] = []
        names: list[str] = []
        usual_fits: list[float] = []
        leads = {}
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
            nearest, fits = Centres(sums).nearest(filed, labels)
            if (nearest == labels).mean() >= _LEAST_AGREEMENT:
                disorder = (np.bincount(labels, nearest != labels) / np.bincount(labels)).mean()
                leads[site] = _LEAST_LEAD + _LEAD_FOR_DISORDER * float(disorder) ** 2
                usual_fits += [float(np.median(fits[own])) for own in members(labels)]
                depths[site] = depth
                sites += [site] * len(found)
                names += found.tolist()
                all_sums.append(sums)
        return cls(depths, by_source, sites, names, sparse.vstack(all_sums, "csr"), usual_fits, leads)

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
        keys = []
        for url, id, folders in zip(pages.url, pages.id, _folders(pages, self.by_source), strict=True):
            # The page /guides/ or guides.html is the front page of the section of that name.
            own_name = (urls.path(url) if urls.is_web(url) else id).rstrip("/").rpartition("/")[2].partition(".")[0]
            keys.append((urls.site(url), _section([*folders, own_name], self.depths.get(urls.site(url), 1))))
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

    def better_sections(self, rows: Sparse, sections: Ints, is_in_centre: Bools) -> tuple[Objects, Floats]:
        """For each row, another section of its site with which its text clearly belongs, or "".

        Also returns how many times nearer the row is to that section than to its own.
        """
        better = objects([""] * len(sections))
        leads = np.zeros(len(sections))
        by_site = defaultdict(list)
        for page in np.flatnonzero(sections >= 0).tolist():
            by_site[self.sites[sections[page]]].append(page)
        for site, listed in by_site.items():
            pages = np.array(listed)
            first = self.sites.index(site)
            if site not in self._centres:
                self._centres[site] = Centres(self.sums[first : first + self.sites.count(site)])
            own = sections[pages] - first
            usual = np.array(self.usual_fits[first:])
            for block, cosines in self._centres[site].cosines(rows[pages], np.where(is_in_centre[pages], own, -1)):
                at_home = cosines[np.arange(len(cosines)), own[block]]
                best = cosines.argmax(axis=1)
                leads[pages[block]] = lead = cosines.max(axis=1) / np.maximum(at_home, _NO_FIT)
                is_astray = (lead > self.leads[site]) & (at_home < _MOST_AT_HOME * usual[own[block]])
                is_astray &= cosines.max(axis=1) > _LEAST_ELSEWHERE * usual[best]
                better[pages[block][is_astray]] = objects(
                    self.names[first + number] for number in best[is_astray].tolist()
                )
        return better, leads
