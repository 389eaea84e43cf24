"""What each answer adds to the frontier."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import Enum, auto

from antmap.common import urls
from antmap.common.settings import CrawlOptions
from antmap.crawl.addresses import normalise, origin
from antmap.crawl.discover import served_listing, unpacked
from antmap.crawl.failures import Cause, Failure, http_failure
from antmap.crawl.frontier import Frontier, Task
from antmap.crawl.headers import has_nofollow_header, location
from antmap.crawl.pages import Outline, read_outline
from antmap.crawl.session_ids import identity
from antmap.crawl.unwanted import FileNames, unwanted_kind
from antmap.crawl.xml_listings import Listing
from antmap.sources import kinds
from antmap.sources.http import Response, decode_body, parse_response
from antmap.sources.streams import HEAD_BYTES, Unreadable

NOFOLLOW_PAGE = "linked only from pages marked nofollow"
_MOST_REDIRECTS = 10  # as many as search engines follow
_SITEMAP_LEVELS = 3  # the protocol allows two, and some sites nest one more
_COOKIE_RETRIES = 2  # a check may set a test cookie, and then the real one
_MOVED_FOR_GOOD = (301, 308)
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")


class Outcome(Enum):
    PAGE = auto()
    LISTING = auto()  # a sitemap, a feed or a list of URLs
    DETOUR = auto()  # a redirect that may be only the way to a cookie
    OTHER = auto()


class Follower:
    def __init__(self, frontier: Frontier, options: CrawlOptions) -> None:
        self._frontier = frontier
        self._options = options
        self._file_names = FileNames()
        self._turned_back: dict[str, Task] = {}
        self._detours: dict[str, Task] = {}  # by URL, those that were sent on to a new URL for the time being
        self.starts: dict[str, None] = {}  # the origins of the typed URLs that are pages, after redirects
        self.unread_listings: set[str] = set()  # sitemaps and feeds that gave no list, and are not known to be gone
        self.listings: set[str] = set()  # the other URLs that may list pages: feeds, and whatever was typed
        self.has_given_feed = False
        self.passed_over: Counter[str] = Counter()  # what was no page, by kind

    def add_start(self, url: str) -> None:
        self._add(Task(url, follows_links=True, is_given=True))

    def add_sitemaps(self, references: Iterable[str], site: str, depth: int) -> None:
        """Those that a robots.txt names. They may lie on any host."""
        for reference in references:
            if url := normalise(reference, site):
                self._add(Task(url, depth, follows_links=True, sitemap_level=1), may_leave_site=True)

    def _add(self, task: Task, *, may_leave_site: bool = False) -> None:
        if task.sitemap_level and not task.redirects and not self._frontier.has_seen(task.url):
            self.unread_listings.add(task.url)
        if task.is_feed or urls.path(task.url).endswith(_FEED_SUFFIXES) or (task.is_given and task.follows_links):
            self.listings.add(task.url)
        self._frontier.add(task, may_leave_site=may_leave_site)

    def add_listing(self, listing: Listing, parent: Task) -> None:
        is_from_user = parent.is_given or not parent.url
        self.has_given_feed |= listing.is_feed and is_from_user
        entry = Task(
            "",
            depth=parent.depth if is_from_user or parent.sitemap_level else parent.depth + 1,
            follows_links=parent.follows_links and not is_from_user,
            # A feed is often served from another host than its pages.
            is_given=not parent.url or (listing.is_feed and is_from_user),
            sitemap_level=max(parent.sitemap_level, 1) + 1 if listing.is_index else 0,
        )
        for reference in listing.urls:
            url = normalise(reference)
            if not url:
                name = urls.without_credentials(reference.strip())[:200]
                self._frontier.failures[name] = Failure("not an http or https URL")
            elif entry.sitemap_level > _SITEMAP_LEVELS:
                self._frontier.failures[url] = Failure("sitemap indexes are nested too deeply")
            elif listing.is_index:
                self._add(replace(entry, url=url), may_leave_site=urls.host(url) == urls.host(parent.url))
            elif not entry.follows_links or self._frontier.is_on_site(url):
                self._add(replace(entry, url=url))

    def follow(self, task: Task, message: bytes) -> Outcome:
        """Add the URLs that an answer leads to."""
        response = parse_response(message)
        if (target := location(message, response)) is not None:
            return self._follow_redirect(task, target, response.status)
        if response.status >= 300:
            failure = http_failure(response.status)
            self._frontier.failures[task.url] = failure
            if failure.cause is Cause.GONE:
                self.unread_listings.discard(task.first_url)
            return Outcome.OTHER
        content_type = response.headers.get("content-type", "")
        if kind := unwanted_kind(task.url, content_type, may_be_listing=task.may_be_listing):
            self.passed_over[kind] += 1
            return Outcome.OTHER
        try:
            return self._follow_body(task, message, response)
        except Unreadable as error:
            self._frontier.failures[task.url] = Failure(str(error))
            return Outcome.OTHER

    def _follow_body(self, task: Task, message: bytes, response: Response) -> Outcome:
        content_type = response.headers.get("content-type", "")
        body = message[response.body_start :]
        may_be_text = bool(task.sitemap_level) or (task.is_given and "html" not in content_type)
        if may_be_text and (contents := unpacked(body)) is not body:  # a sitemap may be larger than a page
            body = unpacked(contents)
        else:
            body = decode_body(body, response.headers)
        kind = kinds.sniff(body[:HEAD_BYTES], kinds.media_kind(content_type))
        if listing := served_listing(body, content_type, task.url, may_be_text=may_be_text):
            self.unread_listings.discard(task.first_url)
            # Sites mark their feeds nofollow to keep them out of search results, so that mark is not read here.
            if task.may_be_listing or self._follows_links(task):
                self.add_listing(listing, task)
            return Outcome.LISTING
        if kind == "html" and task.is_feed:  # a bot check or a login, in its place
            self.unread_listings.add(task.url)
        if kind == "html" and self._follows_links(task):
            page = read_outline(task.url, content_type, body)
            if isinstance(page, Failure):
                self._frontier.failures[task.url] = page
            else:
                self._follow_links(task, page, page.is_nofollow or has_nofollow_header(message, response))
        return Outcome.PAGE if kinds.page_format(kind) else Outcome.OTHER

    def _follows_links(self, task: Task) -> bool:
        return task.follows_links or self._options.depth is not None

    def _follow_links(self, task: Task, page: Outline, is_nofollow: bool) -> None:
        frontier = self._frontier
        if task.is_given and task.follows_links:
            self.starts[origin(task.url)] = None
        links = [url for url in (*page.links, *page.feeds) if frontier.is_on_site(url) and not frontier.has_seen(url)]
        frontier.session_ids.visit(task.url, hash(page.wording))
        trail = frontier.traps.visit(task.url, task.trail, page, leads_on=not page.nofollow.issuperset(links))
        for url in links:
            self._file_names.see(url)
        for url in links:
            if reason := self._file_names.reason_to_leave(url):
                frontier.left[url] = reason
            elif is_nofollow or url in page.nofollow:
                frontier.left.setdefault(url, NOFOLLOW_PAGE if is_nofollow else "its links are marked nofollow")
            else:
                self._add(Task(url, task.depth + 1, task.follows_links, is_feed=url in page.feeds, trail=trail))

    def _follow_redirect(self, task: Task, reference: str, status: int) -> Outcome:
        frontier = self._frontier
        target = normalise(reference, task.url)
        chain = (*task.redirects, task.url)
        is_temporary = status not in _MOVED_FOR_GOOD
        if not target:
            frontier.failures[task.url] = Failure("redirects to no http or https URL", Cause.BAD_REDIRECT)
        elif target in chain:
            frontier.failures[chain[0]] = Failure("redirects in a loop", Cause.BAD_REDIRECT)
            self._turned_back[target] = replace(task, url=target, redirects=chain[: chain.index(target)])
            return Outcome.DETOUR
        elif len(chain) > _MOST_REDIRECTS:
            frontier.failures[chain[0]] = Failure("redirects too many times", Cause.BAD_REDIRECT)
        elif identity(target) in map(identity, chain):  # the same page, now with a session id
            frontier.enqueue(replace(task, url=target, redirects=chain))
            return Outcome.DETOUR
        elif frontier.has_seen(target):
            if is_temporary:  # several pages may share the one that sets the cookie
                self._turned_back[task.url] = task
            self._turned_back |= {url: self._detours.pop(url) for url in task.redirects if url in self._detours}
        elif task.is_given or task.sitemap_level or frontier.is_on_site(target):
            if is_temporary:
                self._detours[task.url] = task
            self._add(replace(task, url=target, redirects=chain), may_leave_site=True)
        else:
            frontier.failures[task.url] = Failure(f"redirects to another site, {target}", Cause.OUT_OF_BOUNDS)
        return Outcome.DETOUR if is_temporary else Outcome.OTHER

    def retry_turned_back(self, has_new_cookies: Callable[[str], bool]) -> None:
        """Ask again for each URL whose redirects led to nothing new, if they brought a cookie for it."""
        for task in self._turned_back.values():
            if task.retries < _COOKIE_RETRIES and has_new_cookies(task.url):
                self._frontier.failures.pop(task.first_url, None)
                self._frontier.enqueue(replace(task, retries=task.retries + 1))
        self._turned_back.clear()
