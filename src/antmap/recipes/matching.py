"""Which pages that are being added are in the atlas already."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from antmap.result import Result


@dataclass(frozen=True)
class Comparison:
    """New pages against those of an atlas, by their places in the two lists."""

    matches: dict[int, int]  # the old page that a new one stands for
    unchanged: list[int]  # new pages that say the same as their match
    older: list[int]  # new pages that were captured before their match
    incoming: list[int]  # all other new pages
    vanished: list[int]  # old pages of the same sources that have no match


def compare(old: Result, new: Result, has_sure_url: Sequence[bool], by_date: bool) -> Comparison:
    matches = _match_pages(old, new, has_sure_url, by_date)
    is_ours = np.isin(old.contents.sources, new.contents.sources)
    is_ours[list(matches.values())] = False
    found = Comparison(matches, [], [], [], np.flatnonzero(is_ours).tolist())
    for page, now in enumerate(new.pages):
        if page in matches and _says_the_same(old, matches[page], new, page):
            found.unchanged.append(page)
        else:
            is_older = page in matches and "" < now.date < old.pages[matches[page]].date
            (found.older if is_older else found.incoming).append(page)
    return found


def _says_the_same(old: Result, was: int, new: Result, page: int) -> bool:
    before, now = old.pages[was], new.pages[page]
    return bool(
        old.contents.fingerprints[was] == new.contents.fingerprints[page]
        and before.url == now.url
        and now.kept.items() <= before.kept.items()
        and np.array_equal(old.contents.links.of(was), new.contents.links.of(page))
    )


def _pair_off(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable], matches: dict[int, int]) -> None:
    """Pages with the same key that have no match yet, one to one. A false key matches nothing."""
    taken, waiting = set(matches.values()), defaultdict(list)
    for page, key in reversed(list(enumerate(old_keys))):
        if key and page not in taken:
            waiting[key].append(page)
    for page, key in enumerate(new_keys):
        if page not in matches and waiting.get(key):
            matches[page] = waiting[key].pop()


def _match_pages(old: Result, new: Result, has_sure_url: Sequence[bool], by_date: bool) -> dict[int, int]:
    """For each new page that stands for an old one, that page: it has the same URL, or the same id and source.

    A URL that a saved page only claims counts if no other page claims it too. With `by_date`, each capture of
    a URL is a page of its own.
    """
    uses = Counter(page.url for page in old.pages) | Counter(page.url for page in new.pages)

    def keys(result: Result, is_sure: Sequence[bool]) -> list[Sequence[Hashable]]:
        dates = [page.date if by_date else "" for page in result.pages]
        triples = zip(result.pages, is_sure, dates, strict=True)
        by_url = [
            (page.url, date) if page.url and (sure or uses[page.url] == 1) else None for page, sure, date in triples
        ]
        by_id = list(zip(result.contents.identities.tolist(), dates, strict=True))
        prints = result.contents.fingerprints.tolist()
        # Among pages that share a key, those with the same text are paired first.
        with_text = ([key and (key, text) for key, text in zip(by, prints, strict=True)] for by in (by_id, by_url))
        return [*with_text, by_url, by_id]

    matches: dict[int, int] = {}
    for old_keys, new_keys in zip(keys(old, [True] * len(old.pages)), keys(new, has_sure_url), strict=True):
        _pair_off(old_keys, new_keys, matches)
    return matches


def unused(name: str, taken: set[str], prefix: str = "") -> str:
    """The name, else with a prefix, else with a number too. It is taken from then on."""
    longer = f"{prefix}/{name}" if prefix else name
    candidates = (name if number == 0 else longer if number == 1 else f"{longer} ({number})" for number in count())
    chosen = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(chosen)
    return chosen
