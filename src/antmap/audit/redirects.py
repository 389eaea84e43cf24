"""What a link to a URL meets: an error, or redirects and whatever is at their end."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Bools
from antmap.records.links import Addresses
from antmap.sources.answers import NOT_FOUND, Fault, faults_among
from antmap.store.state import State
from antmap.text.exact_links import exact_url

REDIRECT = "redirect"


@dataclass(frozen=True, slots=True)
class Route:
    problem: str
    status: int  # of the first answer
    leads_to: str
    redirects: int


def _latest_faults(state: State) -> dict[str, Fault]:
    """By exact URL, for the URLs whose last answer was no page."""
    faults = {exact_url(one.url): one for one in sorted(faults_among(state.skipped), key=lambda one: one.date)}
    if not faults:
        return faults
    is_capture = Addresses(state.index.addresses).is_capture
    for url, date in zip(map(exact_url, state.pages.url[is_capture]), state.pages.date[is_capture], strict=True):
        # A redirect to the same URL only set a cookie, or added a session id.
        if url in faults and (date > faults[url].date or exact_url(faults[url].location) == url):
            del faults[url]
    return faults


def find_routes(state: State) -> dict[str, Route]:
    """For each URL that fails or redirects."""
    faults = _latest_faults(state)
    return {fault.url: _follow(fault, faults) for fault in faults.values()}


def _follow(first: Fault, faults: dict[str, Fault]) -> Route:
    passed: set[str] = set()
    fault: Fault | None = first
    end = ""
    while fault and fault.location:
        if fault.url in passed:
            return Route("redirect loop", first.status, "", len(passed))
        passed.add(fault.url)
        end = fault.location
        fault = faults.get(exact_url(end))
    if fault is None:
        return Route(REDIRECT, first.status, end, len(passed))
    failure = "not found" if fault.status in NOT_FOUND else "error"
    return Route(f"redirect to {failure}" if passed else failure, first.status, end, len(passed))


def are_gone(state: State) -> Bools:
    """The pages that are still in the atlas, though their URL has since answered that there is no such page."""
    gone = {url for url, fault in _latest_faults(state).items() if fault.status in NOT_FOUND}
    if not gone:
        return np.zeros(len(state.pages), bool)
    has_gone_url: Bools = np.array([exact_url(url) in gone for url in state.pages.url])
    return has_gone_url & Addresses(state.index.addresses).is_capture
