"""Which page of an atlas each new page stands for. A wrong match loses a page, so it takes real evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints
from antmap.pipeline.lookup import HashLookup, UrlLookup
from antmap.reading.corpus import Corpus
from antmap.records.index import NO_IDENTITY, Index
from antmap.records.links import Addresses
from antmap.records.pages import Pages
from antmap.text.copies import are_near_copies

NO_MATCH = -1


@dataclass(frozen=True, slots=True)
class _Facts:
    """What may tell that two pages are one."""

    identity: int  # of its source and its id there
    source: int
    text: int  # the fingerprint
    url: str
    loose_url: str
    has_sure_url: bool  # it was not only claimed by the page, as a canonical link is
    own_id: int  # of a row whose id is not its URL; else 0
    date: str
    kept: Hashable


def _facts(pages: Pages, index: Index, rows: Ints) -> list[_Facts]:
    addresses = Addresses(index.view("addresses")[rows])
    pages = pages.take(rows)
    return list(
        map(
            _Facts,
            index.identities[rows].tolist(),
            index.sources[rows].tolist(),
            index.fingerprints[rows].tolist(),
            pages.url,
            map(urls.loose, pages.url),
            addresses.has_sure_url.tolist(),
            addresses.own_ids.tolist(),
            pages.date,
            (tuple(sorted(cells.items())) for cells in pages.kept),
        )
    )


@dataclass(frozen=True)
class _Rule:
    key: Callable[[_Facts], Hashable]  # a false one matches nothing
    is_for: Bools  # the new pages that it may match
    needs_unique_key: bool = False  # among the old pages and among the new
    is_by_url: bool = False


def _rules(is_numbered: Bools, by_date: Bools, has_new_host: Bools) -> Iterator[_Rule]:
    """The surest first. Where several pages share a key, only those with the same text are paired."""
    # A row's number is no evidence.
    yield _Rule(lambda page: (page.source, page.text, page.kept), is_numbered)
    yield _Rule(lambda page: (page.source, page.text), is_numbered)
    # Where all captures are read, each capture of a URL is a page of its own.
    yield _Rule(lambda page: page.url and (page.loose_url, page.date, page.text), by_date)
    yield _Rule(lambda page: page.url and (page.loose_url, page.date), by_date, True, True)
    others = ~is_numbered & ~by_date
    yield _Rule(lambda page: page.identity and (page.identity, page.text), others)
    yield _Rule(lambda page: page.identity, others, True)
    yield _Rule(lambda page: page.url and (page.url, page.text), others, is_by_url=True)
    yield _Rule(lambda page: page.has_sure_url and not page.own_id and page.url, others, True, True)
    yield _Rule(lambda page: page.url and (page.loose_url, page.text), others, is_by_url=True)
    yield _Rule(lambda page: page.loose_url, others, True, True)
    yield _Rule(lambda page: page.url and (page.source, page.loose_url.partition("/")[2]), has_new_host, True)


class Matcher:
    """Looks only at the few pages of the atlas that share a URL, an id or a text with a batch."""

    def __init__(self, pages: Pages, index: Index) -> None:
        self._pages = pages
        self._index = index
        self._texts = HashLookup(index.fingerprints)
        self._identities = HashLookup(index.identities)
        self._urls = UrlLookup(pages)

    def match(self, corpus: Corpus, source_numbers: Sequence[int]) -> Ints:
        """For each page of the corpus its old page, or NO_MATCH. No two have the same.

        The corpus's index must number the sources as the atlas does, which `source_numbers` gives for each.
        """
        index = corpus.index
        moved = self._sources_on_a_new_host(corpus, source_numbers)
        is_candidate = np.zeros(len(self._pages), bool)
        is_candidate[self._texts.find(index.fingerprints)] = True
        is_candidate[self._identities.find(index.identities[index.identities != NO_IDENTITY])] = True
        is_candidate[self._urls.find(corpus.pages.url.tolist())] = True
        if moved:
            is_candidate |= np.isin(self._index.sources, moved)
        candidates = np.flatnonzero(is_candidate)
        matches = np.full(len(corpus.pages), NO_MATCH)
        if not len(candidates):
            return matches
        old = _facts(self._pages, self._index, candidates)
        new = _facts(corpus.pages, index, np.arange(len(matches)))

        def is_evidence(was: int, page: int) -> bool:
            """A URL is, unless a page only claims it, or both are rows with ids of their own. Then the texts decide."""
            ids = {old[was].own_id, new[page].own_id} - {0}
            if len(ids) == 2 and old[was].source == new[page].source:
                return False
            if old[was].text == new[page].text or (old[was].has_sure_url and new[page].has_sure_url and len(ids) < 2):
                return True
            return are_near_copies(self._index.view("sketches")[candidates[was : was + 1]][0], index.sketches[page])

        sources = zip(source_numbers, corpus.ledger.options, strict=True)
        by_date = np.isin(index.sources, [number for number, options in sources if options.captures == "all"])
        by_date &= Addresses(index.addresses).is_capture
        for rule in _rules(index.identities == NO_IDENTITY, by_date, np.isin(index.sources, moved)):
            _pair_off(rule, old, new, matches, is_evidence)
        return np.where(matches == NO_MATCH, NO_MATCH, candidates[matches])

    def _sources_on_a_new_host(self, corpus: Corpus, source_numbers: Sequence[int]) -> list[int]:
        """The crawls of one host that the user has declared to be an earlier crawl of another."""
        moved = []
        for number, source in zip(source_numbers, corpus.ledger.sources, strict=True):
            if source.is_crawl:
                old = set(map(urls.host, self._pages.url[self._index.sources == number]))
                new = set(map(urls.host, corpus.pages.url[corpus.index.sources == number]))
                if len(old) == len(new) == 1 and old != new:
                    moved.append(number)
        return moved


def _pair_off(
    rule: _Rule, old: list[_Facts], new: list[_Facts], matches: Ints, is_evidence: Callable[[int, int], bool]
) -> None:
    """Pair pages that have the same key and no match yet, one to one."""
    unmatched = np.flatnonzero(rule.is_for & (matches == NO_MATCH)).tolist()
    if not unmatched:
        return
    old_keys = list(map(rule.key, old))
    new_keys = list(map(rule.key, new))
    uses = Counter(old_keys) | Counter(new_keys)
    taken = set(matches.tolist())
    waiting = defaultdict(list)
    for was, key in reversed(list(enumerate(old_keys))):
        if key and was not in taken and (uses[key] == 1 or not rule.needs_unique_key):
            waiting[key].append(was)
    for page in unmatched:
        others = waiting.get(new_keys[page])
        if others and (not rule.is_by_url or is_evidence(others[-1], page)):
            matches[page] = others.pop()
