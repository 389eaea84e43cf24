"""Which new pages and sources are in an atlas already."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from antmap.common.arrays import Bools, Ints, objects
from antmap.common.page import Skip
from antmap.reading.corpus import Corpus
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.records.sources import SourceRecord

NO_MATCH = -1


def unused(name: str, taken: set[str], prefix: str = "") -> str:
    """The name, else with a prefix, else with a number too. It is taken from then on."""
    longer = f"{prefix}/{name}" if prefix else name
    candidates = (name if number == 0 else longer if number == 1 else f"{longer} ({number})" for number in count())
    chosen = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(chosen)
    return chosen


@dataclass(frozen=True)
class Adopted:
    """A corpus whose pages refer to the sources of an atlas."""

    corpus: Corpus
    skipped: list[Skip]
    all_sources: list[SourceRecord]  # the atlas's, then the new ones, each under a name of its own


def adopt_sources(known: list[SourceRecord], corpus: Corpus) -> Adopted:
    sources = list(known)
    names = {source.name for source in sources}
    numbers = []
    for source in corpus.sources:
        keys = [other.key for other in sources]
        if source.key not in keys:
            sources.append(replace(source, name=unused(source.name, names)))
        numbers.append(keys.index(source.key) if source.key in keys else len(keys))
    own = [sources[number] for number in numbers]

    def renamed(inner: str) -> str:
        """The name of a source, or of a table or archive inside one."""
        for given, adopted in zip(corpus.sources, own, strict=True):
            if f"{inner}/".startswith(f"{given.name}/"):
                return adopted.name + inner.removeprefix(given.name)
        return inner

    new_names = {name: renamed(name) for name in set(corpus.pages.source)}
    pages = corpus.pages.replace(source=objects(map(new_names.__getitem__, corpus.pages.source)))
    index = corpus.index.replace(sources=np.array(numbers)[corpus.index.sources])
    skipped = [replace(skip, source=renamed(skip.source)) for skip in corpus.ledger.skips]
    return Adopted(replace(corpus, pages=pages, index=index, sources=own), skipped, sources)


class Matcher:
    """Finds the page of an atlas that each new page stands for: it has the same URL, or the same id and source."""

    def __init__(self, pages: Pages, index: Index) -> None:
        self._pages = pages
        self._index = index
        self._by_key: dict[str | int, list[int]] = defaultdict(list)
        for page, (url, identity) in enumerate(zip(pages.url, index.identities.tolist(), strict=True)):
            self._by_key[identity].append(page)
            if url:
                self._by_key[url].append(page)

    def match(self, corpus: Corpus, has_sure_url: Bools) -> Ints:
        """For each page of the corpus its old page, or NO_MATCH. No two have the same.

        A URL that a saved page only claims counts if no other page claims it too. Where all captures are read, each
        capture of a URL is a page of its own.
        """
        new = corpus.pages
        keys = {*new.url, *corpus.index.identities.tolist()}
        candidates = np.unique(np.array([page for key in keys for page in self._by_key.get(key, ())], np.int64))
        matches = np.full(len(new), NO_MATCH)
        if not len(candidates):
            return matches
        old = self._pages.take(candidates)
        uses = Counter(old.url) | Counter(new.url)
        by_date = corpus.ledger.options.captures == "all"
        has_usable_url = has_sure_url | np.array([uses[url] == 1 for url in new.url])
        old_keys = _keys(old, self._index, candidates, np.ones(len(old), bool), by_date)
        new_keys = _keys(new, corpus.index, np.arange(len(new)), has_usable_url, by_date)
        for of_old, of_new in zip(old_keys, new_keys, strict=True):
            _pair_off(of_old, of_new, matches)
        return np.where(matches == NO_MATCH, NO_MATCH, candidates[matches])


def _keys(pages: Pages, index: Index, rows: Ints, has_usable_url: Bools, by_date: bool) -> list[Sequence[Hashable]]:
    """The keys by which to pair pages, the surest first. Among pages that share one, equal texts pair first."""
    dates = pages.date.tolist() if by_date else [""] * len(pages)
    by_url = [
        (url, date) if url and is_usable else None
        for url, date, is_usable in zip(pages.url, dates, has_usable_url, strict=True)
    ]
    by_id = list(zip(index.identities[rows].tolist(), dates, strict=True))
    fingerprints = index.fingerprints[rows].tolist()
    with_text = ([key and (key, text) for key, text in zip(by, fingerprints, strict=True)] for by in (by_id, by_url))
    return [*with_text, by_url, by_id]


def _pair_off(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable], matches: Ints) -> None:
    """Pages with the same key that have no match yet, one to one. A false key matches nothing."""
    taken = set(matches.tolist())
    waiting = defaultdict(list)
    for page, key in reversed(list(enumerate(old_keys))):
        if key and page not in taken:
            waiting[key].append(page)
    for page in np.flatnonzero(matches == NO_MATCH).tolist():
        if waiting.get(new_keys[page]):
            matches[page] = waiting[new_keys[page]].pop()
