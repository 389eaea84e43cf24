"""The site's own groups of pages: those that one page lists, in all or under a heading, and those of a breadcrumb."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Floats, Ints, Sparse
from antmap.parallel import map_blocks
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.vectors.products import sparse_times
from antmap.vectors.weights import row_squares

NO_HUB = -1

_LEAST_PAGES = 2
_MENU_SHARE = 1 / 3  # a page that so many of the others link to is in a menu, and says nothing of them
_FULL_AGREEMENT = 0.15  # the mean cosine within a manual's chapter; pages drawn by chance have 0
_LINKS_IN_PROSE = 0.15  # their weight beside a listing's; prose links to what it uses, more than to its like
_FEWEST_FOR_A_MENU = 20  # pages that link to it


@dataclass(frozen=True)
class Groups:
    """Their members are content pages that stand for their copies and translations."""

    members: Sparse  # (groups, pages)
    hubs: Ints  # the page that lists each group; NO_HUB for a breadcrumb
    headings: list[str]  # of the list or the breadcrumb; "" for all that a page lists


def listed_pages(index: Index) -> tuple[Ints, Ints, Ints]:
    """The links in the main content of the pages that stand for others: from which, to which, and their headings."""
    listed = index.structure.listed
    origins = listed.origins
    found = listed.find(index.addresses) if len(origins) else origins
    targets = index.originals[found]
    kept = np.flatnonzero((found >= 0) & (index.originals[origins] == origins) & (targets != origins))
    kept = kept[np.unique(origins[kept] * len(index.originals) + targets[kept], return_index=True)[1]]
    links_in = np.bincount(targets[kept], minlength=len(index.originals))
    is_in_menu = links_in > max(_MENU_SHARE * len(index.leaders), _FEWEST_FOR_A_MENU)
    kept = kept[~is_in_menu[targets[kept]]]
    return origins[kept], targets[kept], listed.anchors[kept]


def find_isolated(index: Index) -> Bools:
    """The pages whose main content links to no other page, and to which none links."""
    listed = index.structure.listed
    targets = listed.find(index.addresses) if len(listed.targets) else listed.origins
    is_inside = (targets >= 0) & (targets != listed.origins)
    linked = index.originals[np.concatenate([listed.origins[is_inside], targets[is_inside]])]
    return ~np.isin(index.originals, linked)


def find_groups(pages: Pages, index: Index) -> Groups:
    count = len(pages)
    origins, targets, headings = listed_pages(index)
    texts = index.structure.listed.anchor_texts
    # Headings are numbered by their text, since their numbers depend on the order of the input.
    distinct = sorted({"", *(texts[heading] for heading in np.unique(headings).tolist())})
    places = {text: place for place, text in enumerate(distinct)}
    headings = np.array([places.get(text, 0) for text in texts], np.int64)[headings]
    hubs = np.unique(origins)
    has_heading = headings > 0
    keys = np.concatenate([origins, hubs]) * len(distinct)
    keys = np.concatenate([keys, (origins * len(distinct) + headings)[has_heading]])
    lists, groups = np.unique(keys, return_inverse=True)
    rows = np.concatenate([targets, hubs, targets[has_heading]])

    crumbs = index.structure.crumbs
    _, first, trails = np.unique(crumbs.targets, return_index=True, return_inverse=True)
    groups = np.concatenate([groups, len(lists) + trails])
    rows = np.concatenate([rows, crumbs.origins])
    names = [distinct[place] for place in (lists % len(distinct)).tolist()]
    names += [crumbs.anchor_texts[anchor] for anchor in crumbs.anchors[first].tolist()]
    all_hubs = np.concatenate([lists // len(distinct), np.full(len(first), NO_HUB)])

    is_member = (index.originals[rows] == rows) & ~pages.is_listing[rows]
    entries = np.ones(is_member.sum(), np.float32), (groups[is_member], rows[is_member])
    table = sparse.csr_array(entries, (len(names), count)).sign()
    kept = np.flatnonzero(np.diff(table.indptr) >= _LEAST_PAGES)
    return Groups(table[kept], all_hubs[kept], [names[group] for group in kept.tolist()])


def group_features(groups: Groups, is_listing: Bools, pages: Ints, vectors: Floats) -> Sparse:
    """(pages, groups): who is listed with whom, as evidence of a subject. No row is longer than 1.

    A group counts as far as the `vectors` of its pages agree, so that a month's archive or an index counts for nothing.
    """
    table = groups.members[:, pages]
    sizes = np.diff(table.indptr)
    useful = np.flatnonzero((sizes >= _LEAST_PAGES) & (sizes < _MENU_SHARE * len(pages)))
    table = table[useful]
    sizes = sizes[useful]

    def squared_sums(block: slice) -> Floats:
        squares: Floats = np.square(sparse_times(table[block], vectors)).sum(axis=1)
        return squares

    mean_cosines = (np.concatenate([*map_blocks(squared_sums, len(sizes)), []]) - sizes) / (sizes * (sizes - 1))
    weights = np.clip(mean_cosines / _FULL_AGREEMENT, 0, 1) * np.log(len(pages) / sizes) ** 0.5
    hubs = groups.hubs[useful]
    weights[(hubs != NO_HUB) & ~is_listing[hubs]] *= _LINKS_IN_PROSE
    features = (sparse.diags_array(weights) @ table)[np.flatnonzero(weights)].T.tocsr()
    lengths = np.sqrt(row_squares(features))
    if lengths.any():  # a page that is only in a weak group must not be bound to it as if by a strong one
        features = sparse.diags_array(1 / np.maximum(lengths, np.median(lengths[lengths > 0]) / 2)) @ features
    return features.astype(np.float32).tocsr()
