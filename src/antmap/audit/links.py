"""Content against link structure: how each page is linked, and which similar pages are not."""

import numpy as np

from antmap.arrays import Sparse
from antmap.audit.sections import site_of
from antmap.result import LinkSuggestion, Result

_LEAST_SIMILARITY = 0.3
_MOST_SUGGESTIONS = 5000


def audit_links(result: Result, rows: Sparse) -> None:
    """`rows` are those of the pages that are not copies. Where no page links to another, there is nothing to say."""
    index, pages = result.contents, result.pages
    edges = index.edges
    counts = (np.bincount(ends, minlength=len(pages)).tolist() for ends in (edges.targets, edges.origins))
    for page, links_in, links_out in zip(pages, *counts, strict=True):
        page.links_in, page.links_out = links_in, links_out
    result.link_suggestions = []
    if not len(edges.origins):
        return
    originals, row_of = np.unique(index.originals, return_inverse=True)
    row_of_id = {page.id: row for page, row in zip(pages, row_of.tolist(), strict=True)}
    sites = [site_of(pages[page]) for page in originals.tolist()]
    linked_sites = {sites[row] for row in np.unique(row_of[edges.origins]).tolist()}
    candidates = [
        (row, other)
        for row, page in enumerate(originals.tolist())
        for other in map(row_of_id.__getitem__, pages[page].similar[:3])
        if sites[row] == sites[other] and sites[row] in linked_sites and row != other
    ]
    pairs = np.sort(np.array(candidates, np.int64).reshape(-1, 2)) @ [len(originals), 1]
    linked = np.sort(np.column_stack([row_of[edges.origins], row_of[edges.targets]])) @ [len(originals), 1]
    one, other = np.divmod(np.setdiff1d(pairs, linked), len(originals))
    similarities = rows[one].multiply(rows[other]).sum(axis=1)
    for pair in np.argsort(-similarities, kind="stable")[:_MOST_SUGGESTIONS]:
        if similarities[pair] >= _LEAST_SIMILARITY:
            ids = (pages[originals[row]].duplicate_of or pages[originals[row]].id for row in (one[pair], other[pair]))
            result.link_suggestions.append(LinkSuggestion(next(ids), next(ids), round(float(similarities[pair]), 3)))
