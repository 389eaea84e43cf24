"""Which pages of an atlas are known to be gone. A page that merely could not be seen this time is not."""

from dataclasses import dataclass, replace

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, unique_hashes
from antmap.common.page import Skip
from antmap.pipeline.adoption import Adopted
from antmap.pipeline.matching import NO_MATCH
from antmap.pipeline.predict import Labelled
from antmap.reading.ledger import READ_AND_SKIPPED, Refusal, date_fault
from antmap.records.links import Addresses, Edges, in_any_spelling
from antmap.sources.answers import NOT_FOUND
from antmap.sources.files import is_excluded
from antmap.store.state import State

_MOVED_FOR_GOOD = (301, 308)  # the way to a login is a redirect of the other kinds
_ANYWHERE = "*"
_MOST_REDIRECTS = 10  # as many as the crawler follows


@dataclass(frozen=True)
class Pruning:
    gone: Ints
    unconfirmed: Ints  # the sources did not give them, and they stay


def find_gone(old: State, new: Labelled, skipped: list[Skip]) -> Pruning:
    """`skipped` are those of the new reading, from `with_earlier_targets`."""
    is_unmatched = np.ones(len(old.pages), bool)
    is_unmatched[new.matches[new.matches != NO_MATCH]] = False
    # A source that gave no page at all is more likely a disk that is not mounted than a site that was emptied.
    is_ours = np.isin(old.index.sources, new.index.sources) & is_unmatched
    is_capture = Addresses(old.index.addresses).is_capture
    is_gone = np.zeros(len(old.pages), bool)
    is_missing = is_ours.copy()
    live_urls = set(map(urls.loose, new.pages.url))
    targets = _redirect_targets(skipped)
    for page, skip in _answers(old, new.adopted, np.flatnonzero(is_ours | (is_unmatched & is_capture))).items():
        is_missing[page] = False
        has_moved = skip.status in _MOVED_FOR_GOOD and _final_target(skip.id, targets) in live_urls
        is_stale = "" < skip.date < old.pages.date[page]
        is_gone[page] = (skip.status in NOT_FOUND or (has_moved and is_ours[page])) and not is_stale

    is_hidden = is_missing & (_was_not_looked_for(old, new, is_missing) | _is_still_pointed_to(old, new, skipped))
    is_hidden |= is_ours & ~is_missing & ~is_gone
    stays = _with_linked(is_hidden, is_missing & is_capture, old.index.edges)
    return Pruning(np.flatnonzero(is_gone | (is_missing & ~stays)), np.flatnonzero(stays))


def _answers(old: State, new: Adopted, pages: Ints) -> dict[int, Skip]:
    """For each of these pages that the sources had and skipped, the latest skip."""
    refusals = sorted(new.corpus.ledger.refusals, key=lambda refusal: refusal.skip.date)
    identities = unique_hashes(f"{new.corpus.sources[one.origin].key}/{one.own_path}" for one in refusals).tolist()
    by_identity: dict[int, Refusal] = dict(zip(identities, refusals, strict=True))
    by_url = {urls.loose(refusal.url): refusal for refusal in refusals if refusal.url}
    by_url |= {refusal.url: refusal for refusal in refusals if refusal.url}
    own_ids = Addresses(old.index.addresses[pages]).own_ids
    answers = {}
    for page, own_id in zip(pages.tolist(), own_ids.tolist(), strict=True):
        url = "" if own_id or old.pages.file[page] else old.pages.url[page]
        refusal = by_url.get(url) or by_identity.get(int(old.index.identities[page])) or by_url.get(urls.loose(url))
        if refusal:
            answers[page] = refusal.skip
    return answers


def _redirect_targets(skipped: list[Skip]) -> dict[str, str]:
    return {skip.id: skip.leads_to for skip in skipped if skip.leads_to}


def _final_target(url: str, targets: dict[str, str]) -> str:
    for _ in range(_MOST_REDIRECTS):
        url = targets.get(url, url)
    return urls.loose(url)


def with_earlier_targets(earlier: list[Skip], new: Labelled) -> list[Skip]:
    """The skips of a reading. A URL that is no page itself, and that now fails, is still the way to where it led.

    For a redirect that is its old target. One that was read and skipped, such as a frameset, may lead anywhere.
    """
    skipped = list(new.adopted.skipped.values())
    was = {skip.id: skip for skip in earlier if skip.leads_to or skip.status == READ_AND_SKIPPED}
    targets = _redirect_targets(skipped)
    live_urls = set(map(urls.loose, new.pages.url))

    def target_of(skip: Skip) -> str:
        old = was.get(skip.id)
        if old is None or skip.status in NOT_FOUND or _final_target(skip.id, targets) in live_urls:
            return skip.leads_to
        if old.leads_to not in ("", _ANYWHERE):
            return old.leads_to
        has_no_answer = not skip.status or skip.status >= 500
        return _ANYWHERE if has_no_answer else skip.leads_to

    return [replace(skip, leads_to=target_of(skip)) for skip in skipped]


def _was_not_looked_for(old: State, new: Labelled, is_missing: Bools) -> Bools:
    """Pages in a part that was not read whole, that the options leave out, or that are newer than the archive."""
    ledger = new.adopted.corpus.ledger
    gaps = ledger.gaps
    options = dict(zip(new.adopted.numbers, ledger.options, strict=True))
    last_dates = {number: max(new.pages.date[new.index.sources == number], default="") for number in options}
    is_capture = Addresses(old.index.addresses).is_capture
    pages = old.pages
    found = np.zeros(len(pages), bool)
    for page in np.flatnonzero(is_missing).tolist():
        source = int(old.index.sources[page])
        path = f"{pages.source[page]}/{pages.file[page] or pages.id[page].removeprefix(f'{pages.source[page]}/')}"
        parts = path.split("/")
        inner_path = path.removeprefix(f"{old.sources[source].name}/")
        found[page] = (
            any("/".join(parts[:depth]) in gaps for depth in range(1, len(parts) + 1))
            or any(is_excluded(name, options[source].exclude) for name in (inner_path, pages.url[page]) if name)
            or bool(date_fault(pages.date[page], options[source]))
            or (is_capture[page] and "" < last_dates[source] < pages.date[page])
        )
    return found


def _is_still_pointed_to(old: State, new: Labelled, skipped: list[Skip]) -> Bools:
    """Captures that a page of the new archive links to, or that a redirect leads to, though it did not fetch them."""
    addresses = Addresses(old.index.addresses)
    if any(skip.leads_to == _ANYWHERE for skip in skipped):
        return addresses.is_capture
    redirected = unique_hashes(urls.key(skip.leads_to) for skip in skipped if skip.leads_to)
    wanted = in_any_spelling(np.concatenate([new.index.links.targets, redirected]))
    unfetched = np.setdiff1d(wanted, in_any_spelling(new.index.addresses))
    return addresses.is_capture & np.isin(in_any_spelling(addresses.urls), unfetched)


def _with_linked(stays: Bools, is_doubtful: Bools, edges: Edges) -> Bools:
    """The pages that stay, and the doubtful ones that they link to, directly or through each other."""
    stays = stays.copy()
    inside = np.flatnonzero(is_doubtful[edges.targets])
    while len(inside):
        is_followed = stays[edges.origins[inside]]
        if not is_followed.any():
            break
        stays[edges.targets[inside[is_followed]]] = True
        inside = inside[~stays[edges.targets[inside]]]
    return stays
