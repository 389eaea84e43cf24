"""The site's own name for a topic: the title of the page that lists it, that list's heading, or a breadcrumb."""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from antmap.common.arrays import Ints
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.sites.groups import NO_HUB, Groups, find_groups
from antmap.text.stop_words import NAVIGATION
from antmap.text.walls import TITLE_SEPARATOR

_LEAST_MATCH = 0.45  # the F-measure of a group's pages against the topic's
_LEAST_PAGES = 3  # that both have
_OF_PROSE = 0.8  # of its match counts for a page that is no listing, since prose links to more than its parts
_SECOND_NAME = 0.15  # what a second group must add to the match, to be named too
_CANDIDATES = 6
_LONGEST_NAME = 60  # characters; a longer title is a sentence
_SITE_NAME_SHARE = 0.3  # of a site's titles have a part that is its name
_STOCK_HEADING = 3  # pages; a heading that so many have over their links is "See also" or its like
_NUMBERING = re.compile(r"^(?:(?:[^\W\d]+ |第 ?)?(?:\d+|[IVXL]+|[A-Z])(?:\.\d+)*(?:[.:)]| ?章) +|\d+(?:\.\d+)+ +)")
_FILING = re.compile(
    r"^(?:tag(?:ged)?|category|topic|kategorie|catégorie|categoría)(?: archives?)? ?: *"
    r"|^(?:\w+ ){0,2}(?:tagged(?: with| as)?|filed under|in(?: the)? category):? +| archives?$|^page \d+\b.*",
    re.IGNORECASE,
)
_STOCK_WORDS = NAVIGATION | set("all also and index of on page pages posts recent related see table this".split())


class SiteNames:
    def __init__(self, pages: Pages, index: Index) -> None:
        self._pages = pages
        self._index = index

    @cached_property
    def _groups(self) -> Groups:
        return find_groups(self._pages, self._index)

    @cached_property
    def _heading_uses(self) -> Counter[str]:
        groups = self._groups
        return Counter(text for text, hub in zip(groups.headings, groups.hubs, strict=True) if hub != NO_HUB)

    @cached_property
    def _site_parts(self) -> set[tuple[str, str]]:
        """Each site with the parts of its titles that only name it."""
        originals = self._index.leaders
        sites = self._pages.site[originals]
        sizes = Counter(sites)
        titles = zip(sites, self._pages.title[originals], strict=True)
        uses = Counter((site, part) for site, title in titles for part in set(TITLE_SEPARATOR.split(title)))
        return {pair for pair, count in uses.items() if count > max(_SITE_NAME_SHARE * sizes[pair[0]], 2)}

    def _name(self, group: int) -> str:
        """Without numbering and the site's name; "" if that leaves nothing that could name a topic."""
        text = self._groups.headings[group]
        hub = self._groups.hubs[group]
        if text and self._heading_uses[text] >= _STOCK_HEADING:
            return ""
        if not text:
            parts = TITLE_SEPARATOR.split(self._pages.title[hub])
            own = (part for part in parts if (self._pages.site[hub], part) not in self._site_parts)
            text = max((_FILING.sub("", part) for part in own), key=len, default="")
        name = _FILING.sub("", _NUMBERING.sub("", text)).strip("¶#§:\"“”'‘’ ")
        is_stock = _STOCK_WORDS.issuperset(re.findall(r"[^\W\d]+", name.lower()))
        if is_stock or not 1 < len(name) <= _LONGEST_NAME:  # one letter heads a part of an index
            return ""
        return name[0].upper() + name[1:] if name.split()[0].isalpha() and name.islower() else name

    def _members(self, group: int) -> Ints:
        table = self._groups.members
        pages: Ints = table.indices[table.indptr[group] : table.indptr[group + 1]]
        return pages

    def candidates(self, pages: Ints) -> list[str]:
        """Names for a set of content pages, the best first."""
        groups = self._groups
        if not len(groups.hubs):
            return []
        is_own = np.zeros(len(self._pages), np.float32)
        is_own[pages] = 1
        shared = groups.members @ is_own
        is_prose = (groups.hubs != NO_HUB) & ~self._pages.is_listing[groups.hubs]
        trust = np.where(is_prose, _OF_PROSE, 1) * (shared >= min(_LEAST_PAGES, len(pages)))
        matches = trust * 2 * shared / (np.diff(groups.members.indptr) + len(pages))
        # Of two groups with the same pages, the one that is all of a page comes first, and has the page's title.
        best = [group for group in np.argsort(-matches, kind="stable")[: 3 * _CANDIDATES].tolist() if matches[group]]
        named = [(group, name) for group in best if (name := self._name(group))][:_CANDIDATES]
        names = [name for group, name in named if matches[group] >= _LEAST_MATCH]
        for other, name in named[1:]:
            first, first_name = named[0]
            both = np.union1d(self._members(first), self._members(other))
            match = min(trust[first], trust[other]) * 2 * is_own[both].sum() / (len(both) + len(pages))
            joined = f"{first_name}, {name}"
            if match >= max(matches[first] + _SECOND_NAME, _LEAST_MATCH) and len(joined) <= _LONGEST_NAME:
                return [joined, *names]
        return names
