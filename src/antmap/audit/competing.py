"""Pages of one site that cover the same subject without being copies."""

import posixpath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from antmap.audit.overlap import containments, likely_pairs, shared_phrases
from antmap.audit.redirects import are_gone
from antmap.common import urls
from antmap.common.arrays import Bools, Floats, Ints, connect, objects
from antmap.records.findings import CompetingPair
from antmap.records.links import Addresses
from antmap.records.pages import Pages
from antmap.sites.series import has_series_title, numbered_sets
from antmap.sources import kinds
from antmap.store.state import State
from antmap.vectors.weights import full_rows, leading_counts

_SAME_SUBJECT = 0.6  # half of a page has about 0.8 with the whole; neighbours in a manual seldom reach this
LEAST_SIMILARITY = 0.4  # for a page that says nothing but what a far longer one does
_CONTAINED = 0.9  # the share of such a page's weight in words that the other has
_LEAST_WORDS = 20  # fewer cover no subject
_CROWD = 8  # pages; so many that are alike were made from one form, as the entries of a reference are
_LEAD = 0.2  # over each page's third most similar page; the pairs of a series differ by less


def find_competing(state: State) -> list[CompetingPair]:
    """By group, and the most similar first."""
    pages = state.pages
    chosen = _contenders(state)
    if len(chosen) < 2:
        return []
    rows = full_rows(leading_counts(state.index.counts, chosen))
    pairs, similarities = likely_pairs(rows)
    may_compete = _may_compete(pages.take(chosen), state.index.originals[chosen], pairs)
    pairs = pairs[may_compete]
    similarities = similarities[may_compete]
    is_similar = similarities >= _SAME_SUBJECT
    near = np.flatnonzero((similarities >= LEAST_SIMILARITY) & ~is_similar)
    is_similar[near] = containments(rows, pairs[near]) >= _CONTAINED
    order = np.flatnonzero(is_similar & ~_are_in_series(pages.title[chosen].tolist(), pairs, similarities))
    order = order[np.argsort(-similarities[order], kind="stable")]
    roots = connect(np.arange(len(chosen)), *pairs[order].T)
    groups: dict[int, int] = {}
    found = []
    for (first, second), similarity in zip(pairs[order].tolist(), similarities[order].tolist(), strict=True):
        pair = chosen[[first, second]].tolist()
        page, rival = sorted(pair, key=lambda page: (-pages.links_in[page], -pages.word_count[page], pages.id[page]))
        found.append(
            CompetingPair(
                page=pages.id[page],
                other=pages.id[rival],
                similarity=round(similarity, 3),
                group=groups.setdefault(roots[first], len(groups) + 1),
                shared_phrases=shared_phrases(state, rows, (first, second), pair),
                links_in=int(pages.links_in[page]),
                other_links_in=int(pages.links_in[rival]),
            )
        )
    return sorted(found, key=lambda pair: pair.group)


def _contenders(state: State) -> Ints:
    """Content pages that are no copies. Of the captures of one URL, the latest."""
    pages = state.pages
    is_content = ~pages.is_listing & ~state.index.structure.is_code & (pages.word_count >= _LEAST_WORDS)
    rows = np.flatnonzero(is_content & (pages.duplicate_of == "") & ~are_gone(state)).tolist()
    has_url = Addresses(state.index.addresses).has_sure_url
    rows.sort(key=pages.date.__getitem__)
    latest = {urls.loose(pages.url[row]) if has_url[row] else row: row for row in rows}
    return np.sort(np.fromiter(latest.values(), np.int64))


def _same(values: NDArray[Any], pairs: Ints) -> Bools:
    are_equal: Bools = values[pairs[:, 0]] == values[pairs[:, 1]]
    return are_equal


def _may_compete(pages: Pages, originals: Ints, pairs: Ints) -> Bools:
    # In a saved site, some files may state their URL and others not.
    is_one_site = _same(pages.site, pairs) | (_same(pages.source, pairs) & (pages.url == "")[pairs].any(axis=1))
    is_translation = (pages.translation_of[pairs] == pages.id[pairs[:, ::-1]]).any(axis=1)
    # Such as guide.html and guide.pdf, or the text that it was made from.
    names = [posixpath.basename(urls.path(url) or file) for url, file in zip(pages.url, pages.file, strict=True)]
    stems = objects(name.partition(".")[0] for name in names)
    formats = objects(map(kinds.suffix_kind, names))
    is_other_format = _same(stems, pairs) & ~_same(formats, pairs) & (formats != "")[pairs].all(axis=1)
    are_kin = _same(originals, pairs) | is_translation | is_other_format
    may_compete: Bools = is_one_site & _same(pages.language, pairs) & ~are_kin
    return may_compete


def _are_in_series(titles: list[str], pairs: Ints, similarities: Floats) -> Bools:
    """Pages of one form are alike without competing. `pairs` include the less similar ones.

    Titles that differ in a version or a date prove a series. Among titles that are only counted, and in a crowd of
    pages that are all alike, a pair still competes if it stands out.
    """
    sets = numbered_sets(titles)
    is_numbered = _same(sets, pairs) & (sets[pairs[:, 0]] >= 0) & ~_same(objects(titles), pairs)
    crowds = connect(np.arange(len(titles)), *pairs[similarities >= _SAME_SUBJECT].T)
    is_crowded = np.bincount(crowds)[crowds[pairs[:, 0]]] >= _CROWD
    ends = pairs.ravel()
    order = np.lexsort((-similarities.repeat(2), ends))
    thirds = order[np.arange(len(order)) - ends[order].searchsorted(ends[order]) == 2]
    usual = np.zeros(len(titles))
    usual[ends[thirds]] = similarities[thirds // 2]
    stands_out = similarities >= usual[pairs].max(axis=1, initial=0) + _LEAD
    in_series: Bools = (is_numbered & has_series_title(titles)[pairs[:, 0]]) | (
        (is_numbered | is_crowded) & ~stands_out
    )
    return in_series
