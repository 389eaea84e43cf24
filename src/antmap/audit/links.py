"""Content against link structure: which similar pages do not link to each other."""

import numpy as np

from antmap.common import urls
from antmap.records.index import Index
from antmap.records.outcomes import LinkSuggestion
from antmap.records.pages import Pages
from antmap.sites.series import has_series_title
from antmap.vectors.products import pair_products
from antmap.vectors.term_rows import TermRows

_CANDIDATES = 3  # of each page's similar pages
_LEAST_SIMILARITY = 0.3  # a cosine of words at which pages share a subject, and not only a field
_LEAST_ACROSS_TOPICS = 0.45  # below this, pages of different topics mostly share only an example
_MOST_SUGGESTIONS = 5000  # more than anybody will act on


def suggest_links(pages: Pages, index: Index, rows: TermRows) -> list[LinkSuggestion]:
    """`rows` are those of the pages that stand for the others. A site whose pages have no links gets no suggestion."""
    edges = index.edges
    if not len(edges.origins):
        return []
    originals = index.leaders
    row_of = index.leader_places
    row_of_id = dict(zip(pages.id, row_of.tolist(), strict=True))
    sites = [urls.site(url) for url in pages.url[originals]]
    linked_sites = {sites[row] for row in np.unique(row_of[edges.origins]).tolist()}
    # A listing links to all that it is meant to, and the pages of a series are alike without being related.
    is_series = index.structure.is_code[originals] | has_series_title(pages.title[originals].tolist())
    is_content = (~pages.is_listing[originals] & ~is_series).tolist()
    places = [urls.loose(url) or row for row, url in enumerate(pages.url[originals])]  # captures of one URL are one
    languages = pages.language[originals]

    def may_link(row: int, other: int) -> bool:
        is_of_one_site = sites[row] == sites[other] and sites[row] in linked_sites
        is_pair = places[row] != places[other] and languages[row] == languages[other]
        return is_of_one_site and is_pair and is_content[row] and is_content[other]

    candidates = [
        (row, other)
        for row, similar in enumerate(pages.similar[originals])
        for other in map(row_of_id.__getitem__, similar[:_CANDIDATES])
        if may_link(row, other)
    ]
    # Each pair, in either direction, as one number.
    pairs = np.sort(np.array(candidates, np.int64).reshape(-1, 2)) @ [len(originals), 1]
    linked = np.sort(np.column_stack([row_of[edges.origins], row_of[edges.targets]])) @ [len(originals), 1]
    one, other = np.divmod(np.setdiff1d(pairs, linked), len(originals))
    similarities = pair_products(rows, one, other)
    topics = pages.topic[originals]
    similarities[(topics[one] != topics[other]) & (similarities < _LEAST_ACROSS_TOPICS)] = 0
    ids = np.where(pages.duplicate_of == "", pages.id, pages.duplicate_of)[originals]
    return [
        LinkSuggestion(ids[one[pair]], ids[other[pair]], round(float(similarities[pair]), 3))
        for pair in np.argsort(-similarities, kind="stable")[:_MOST_SUGGESTIONS]
        if similarities[pair] >= _LEAST_SIMILARITY
    ]
