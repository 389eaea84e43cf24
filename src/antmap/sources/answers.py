"""What servers said of the URLs that gave no page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from antmap.common import urls
from antmap.common.page import Skip

NOT_FOUND = (404, 410)
_NOT_FOR_CRAWLERS = (401, 403, 407, 429)  # a visitor may well get the page
_REASON = re.compile(r"(?:a redirect to (.*)|the server gave no page) \(HTTP (\d+)\)|HTTP (\d+) on \d+ tries")


@dataclass(frozen=True, slots=True)
class Fault:
    """An error or a redirect."""

    url: str
    status: int
    location: str  # "" unless it is a redirect
    date: str


def reason_for(status: int, location: str) -> str:
    return f"{f'a redirect to {location}' if location else 'the server gave no page'} (HTTP {status})"


def faults_among(skips: Iterable[Skip]) -> list[Fault]:
    """They are read from the reasons: format 1 has nothing else, and pruning may keep an earlier `leads_to`."""
    faults = []
    for skip in skips:
        if stated := _REASON.fullmatch(skip.reason):
            status = skip.status or int(stated[2] or stated[3])
            location = urls.Base(skip.id).resolve(stated[1].partition("#")[0]) if stated[1] and status < 400 else ""
            if location or (status >= 400 and status not in _NOT_FOR_CRAWLERS):
                faults.append(Fault(skip.id, status, location, skip.date))
    return faults
