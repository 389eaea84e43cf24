"""How a crawl went: what it left, what the user is warned of, and whether it was whole."""

from dataclasses import dataclass

from antmap.common import urls
from antmap.common.settings import CrawlOptions
from antmap.common.wording import counted
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.follow import NOFOLLOW_PAGE, Follower
from antmap.crawl.frontier import Frontier
from antmap.crawl.traps import family_of
from antmap.sources.warc import WHOLE_CRAWL

_TRAPS_SHOWN = 10  # skipped.csv has them all


@dataclass(frozen=True)
class CrawlReport:
    pages: int
    failures: dict[str, Failure]  # by URL
    unfetched: dict[str, str]  # the reason for each URL that was seen and, by a rule or a limit, not asked for
    passed_over: dict[str, int]  # what was no page, by kind
    limits: list[str]  # a line for each limit that left pages unfetched
    resumed: int  # the answers that an interrupted run had stored
    is_logged_in: bool  # the user's headers and cookies went to the site


def unfetched_urls(frontier: Frontier, answered: set[str]) -> dict[str, str]:
    """One entry a page, however many tokens it was seen with. `answered` are URLs without tokens."""
    reasons = frontier.left | dict.fromkeys(frontier.trapped, "in a family of pages that seems endless")
    reasons |= {task.url: "beyond --max-pages" for task in frontier.waiting()}
    accounted = answered | set(map(urls.public, frontier.failures))
    by_page = {urls.public(url): reason for url, reason in reasons.items()}
    return {url: reason for url, reason in by_page.items() if url not in accounted}


def _given_up_hosts(frontier: Frontier) -> list[str]:
    return sorted({urls.host(url) for url, failure in frontier.failures.items() if failure.cause is Cause.GIVEN_UP})


def ending(frontier: Frontier, follower: Follower) -> str:
    if any(frontier.waiting()) or frontier.too_deep():
        return "a limit"
    if _given_up_hosts(frontier):
        return "a host was given up"
    if follower.has_given_feed:
        return "a feed lists only its latest pages"
    # Nothing is known of what a sitemap or a feed listed. A page that fails is still in the atlas, with its links.
    failed = (frontier.failures.get(url) for url in follower.listings)
    if follower.unread_listings or any(failure and failure.may_hide_a_page for failure in failed):
        return "a sitemap failed"
    return WHOLE_CRAWL


def limit_lines(frontier: Frontier, options: CrawlOptions, pages: int) -> list[str]:
    lines = []
    if waiting := sum(1 for _ in frontier.waiting()):
        lines.append(
            f"--max-pages {options.max_pages} stopped the crawl; known URLs that were not fetched: {waiting:,}"
        )
    if too_deep := frontier.too_deep():
        lines.append(f"--depth {options.depth} stopped the crawl; known URLs that were not fetched: {too_deep:,}")
    lines += [f"{host} kept failing, and was given up" for host in _given_up_hosts(frontier)]
    # Most sites mark a few pages. It is worth a warning when that hides as much as was found.
    if (hidden := list(frontier.left.values()).count(NOFOLLOW_PAGE)) >= max(pages, 1):
        lines.append(f"the site marks its pages nofollow, which left {counted(hidden, 'URL')} unfetched")
    examples = {family_of(url): url for url in sorted(frontier.trapped, key=len, reverse=True)}
    for url in sorted(examples.values())[:_TRAPS_SHOWN]:
        lines.append(f"the pages like {urls.public(url)} seem endless and bring nothing new, so they were left")
    return lines
