"""What to do about each page that needs a look, the surest first."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from antmap.audit.competing import LEAST_SIMILARITY
from antmap.audit.flags import MISFILED, OFF_TOPIC, THIN, explain
from antmap.audit.orphans import edges_with_redirects, find_orphans
from antmap.audit.redirects import are_gone
from antmap.common.wording import counted
from antmap.records.findings import CompetingPair, Suggestion
from antmap.records.pages import CONTENT, PlacedPage
from antmap.store.state import State

MERGE = "merge into"
MOVE = "move to"
EXPAND = "expand"
LINK = "link from"

_UNSURE = 0.05  # a confidence at which the next best topic is as good
_ORPHAN_SURENESS = 0.5  # that nothing links to a page is certain, but it may be meant so
_MOST_ORPHANS = 0.5  # of a site's pages; with more, its links were not captured


def suggest_actions(state: State, competing: list[CompetingPair]) -> list[Suggestion]:
    """One for each page: its surest action, with all reasons for a look at it."""
    reviewer = _Reviewer(state, competing)
    found = []
    for page in reviewer.pages.values():
        if options := sorted(reviewer.options(page), key=lambda option: -option.sureness):
            best = options[0]
            why = " ".join(option.why for option in options)
            found.append(Suggestion(page.id, best.action, best.target, why, round(best.sureness, 3)))
    return sorted(found, key=lambda one: (-one.sureness, reviewer.pages[one.page].confidence, one.page))


class _Reviewer:
    def __init__(self, state: State, competing: list[CompetingPair]) -> None:
        live = state.pages.take(np.flatnonzero(~are_gone(state)))
        self.pages = {page.id: page for page in live.records(state.topics)}
        self._rivals = {pair.other: pair for pair in sorted(competing, key=lambda pair: pair.similarity)}
        is_orphan = find_orphans(state, edges_with_redirects(state))
        self._orphans = set(state.pages.id[is_orphan])
        orphans = Counter(state.pages.site[is_orphan])
        self._hubs: dict[tuple[str, int | None], str] = defaultdict(str)  # the best linked page of a site and topic
        for page in sorted(self.pages.values(), key=lambda page: page.links_in):
            if page.id not in self._orphans and orphans[page.site]:
                self._hubs[page.site, page.topic] = self._hubs[page.site, None] = page.id
        sizes = Counter(state.pages.site)
        self._linked_sites = {site for site in orphans if orphans[site] <= _MOST_ORPHANS * sizes[site]}

    def options(self, page: PlacedPage) -> Iterator[Suggestion]:
        is_own = page.kind == CONTENT and not page.duplicate_of and not page.translation_of
        if is_flagged := not {MISFILED, OFF_TOPIC, THIN}.isdisjoint(page.flags):
            yield Suggestion(page.id, *_for_flags(page), explain(page), page.flag_strength)
        if pair := self._rivals.get(page.id):
            yield _merging(pair)
        if page.id in self._orphans and page.site in self._linked_sites and not page.duplicate_of:
            yield self._linking(page)
        if is_own and not is_flagged and page.confidence < _UNSURE:
            yield self._between_topics(page)

    def _similar(self, page: PlacedPage) -> list[PlacedPage]:
        return [self.pages[id] for id in page.similar if id in self.pages]

    def _linking(self, page: PlacedPage) -> Suggestion:
        near = (other.id for other in self._similar(page) if other.site == page.site and other.id not in self._orphans)
        origin = next(near, "") or self._hubs[page.site, page.topic] or self._hubs[page.site, None]
        why = "only pages that cannot be reached link to it" if page.links_in else "no page links to it"
        return Suggestion(page.id, LINK, origin, f"It is an orphan: {why}.", _ORPHAN_SURENESS)

    def _between_topics(self, page: PlacedPage) -> Suggestion:
        similar = self._similar(page)
        for name, votes in Counter(other.topic_name for other in similar).most_common(1):
            if name != page.topic_name and 2 * votes > len(similar):
                why = f"It lies between topics, and {votes} of the {len(similar)} pages most like it are in {name!r}."
                return Suggestion(page.id, MOVE, f"the topic {name}", why, 0.0)
        return Suggestion(page.id, EXPAND, "", "It lies between topics, so its subject may be unclear.", 0.0)


def _for_flags(page: PlacedPage) -> tuple[str, str]:
    if page.duplicate_of:
        return MERGE, page.duplicate_of
    if MISFILED in page.flags:
        return MOVE, page.fits_section
    return (EXPAND, "") if THIN in page.flags else (MOVE, "another site")


def _merging(pair: CompetingPair) -> Suggestion:
    links = f"{counted(pair.links_in, 'link')} in against {pair.other_links_in:,}"
    lead = f"has {links}" if pair.links_in > pair.other_links_in else "is at least as long"
    why = f"It competes with {pair.page} (similarity {pair.similarity:.2f}), which {lead}."
    return Suggestion(pair.other, MERGE, pair.page, why, (pair.similarity - LEAST_SIMILARITY) / (1 - LEAST_SIMILARITY))
