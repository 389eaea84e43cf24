"""Which URLs a crawl still has to fetch, nearest to the start first."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from antmap.common import urls
from antmap.common.settings import CrawlOptions
from antmap.crawl.addresses import normalise
from antmap.crawl.discover import Listing, listed_urls, page_links, sitemap, unpacked
from antmap.crawl.failures import Cause, Failure, http_failure
from antmap.crawl.traps import Traps
from antmap.sources import kinds
from antmap.sources.files import is_excluded
from antmap.sources.http import Response, decode_body
from antmap.sources.streams import HEAD_BYTES, Unreadable

_MOST_REDIRECTS = 10  # as many as search engines follow
_SITEMAP_LEVELS = 3  # the protocol allows two, and some sites nest one more
_NOT_PAGES = (kinds.IMAGES, kinds.SCRIPTS, kinds.MEDIA, kinds.OFFICE, "workbook")


@dataclass(frozen=True)
class Task:
    url: str
    depth: int = 0
    follows_links: bool = False  # when no depth is given
    is_given: bool = False  # by the user, so that a redirect may lead it to another site
    sitemap_level: int = 0  # 1 or more for what is known to be a sitemap
    redirects: tuple[str, ...] = ()  # the URLs that led to this one


class Frontier:
    def __init__(self, options: CrawlOptions) -> None:
        self._options = options
        self._seen: set[str] = set()
        self._sites: set[str] = set()
        self._levels: dict[int, dict[str, deque[Task]]] = {}
        self.traps = Traps()
        self.failures: dict[str, Failure] = {}
        self.listings: set[str] = set()  # the URLs that are sitemaps, or were typed and may be
        self.passed_over: Counter[str] = Counter()
        self._too_deep: set[str] = set()

    @property
    def too_deep(self) -> int:
        return len(self._too_deep - self._seen)

    def waiting(self) -> int:
        return sum(len(queue) for level in self._levels.values() for queue in level.values())

    def queues(self, depth: int | None) -> dict[str, deque[Task]]:
        """The tasks at one depth, by host; at the least depth that has any if `depth` is None."""
        self._levels = {depth: level for depth, level in self._levels.items() if any(level.values())}
        return self._levels.get(min(self._levels, default=0) if depth is None else depth, {})

    def add(self, task: Task) -> None:
        if task.is_given:
            self._sites.add(urls.host(task.url))
        if task.sitemap_level or (task.is_given and task.follows_links):
            self.listings.add(task.url)
        if task.url in self._seen:
            return
        self._seen.add(task.url)
        if is_excluded(task.url, self._options.exclude):
            self.passed_over["excluded"] += 1
        elif urls.host(task.url) not in self._sites:
            self._seen.remove(task.url)  # its site may yet be added
            self.failures[task.url] = Failure("on another site", Cause.OUT_OF_BOUNDS)
        else:
            self.failures.pop(task.url, None)
            self._levels.setdefault(task.depth, {}).setdefault(urls.host(task.url), deque()).append(task)

    def add_listing(self, listing: Listing, parent: Task) -> None:
        level = max(parent.sitemap_level, 1) + 1 if listing.is_index else 0
        for entry in listing.urls:
            if not (url := normalise(entry)):
                self.failures[urls.without_credentials(entry.strip())[:200]] = Failure("not an http or https URL")
            elif level > _SITEMAP_LEVELS:
                self.failures[url] = Failure("sitemap indexes are nested too deeply")
            else:
                self.add(Task(url, parent.depth, is_given=not parent.url, sitemap_level=level))

    def follow(self, task: Task, response: Response, message: bytes) -> bool:
        """Add the URLs that an answer leads to. Returns whether it is a page."""
        if 300 <= response.status < 400 and "location" in response.headers:
            self._follow_redirect(task, response.headers["location"])
            return False
        if response.status >= 300:
            self.failures[task.url] = http_failure(response.status)
            return False
        raw = message[response.body_start :]
        try:
            may_list = task.sitemap_level or (task.is_given and "html" not in response.headers.get("content-type", ""))
            body = unpacked(unpacked(raw)) if may_list else decode_body(raw, response.headers)
        except Unreadable as error:
            self.failures[task.url] = Failure(str(error))
            return False
        if listing := sitemap(body) if task.sitemap_level or task.is_given else None:
            self.add_listing(listing, task)
            return False
        kind = kinds.sniff(body[:HEAD_BYTES], kinds.media_kind(response.headers.get("content-type", "")))
        if may_list and kind == "text" and body.lstrip().startswith(b"http"):
            self.add_listing(Listing(listed_urls(body.decode("utf-8", "replace"))), task)
            return False
        if kind == "html":
            self._follow_links(task, *page_links(body, task.url))
        return kinds.page_format(kind) is not None

    def _follow_redirect(self, task: Task, location: str) -> None:
        target = normalise(location, task.url)
        chain = (*task.redirects, task.url)
        if not target:
            self.failures[task.url] = Failure("redirects to no http or https URL", Cause.BAD_REDIRECT)
        elif target in chain or len(chain) > _MOST_REDIRECTS:
            reason = "redirects in a loop" if target in chain else "redirects too many times"
            self.failures[chain[0]] = Failure(reason, Cause.BAD_REDIRECT)
        elif task.is_given or urls.host(target) in self._sites:
            self.add(replace(task, url=target, redirects=chain))
        else:
            self.failures[task.url] = Failure(f"redirects to another site, {target}", Cause.OUT_OF_BOUNDS)

    def _follow_links(self, task: Task, links: Iterable[str], words: set[str]) -> None:
        if self._options.depth is None and not task.follows_links:
            return
        is_barren = self.traps.is_barren(task.url, words)
        for url in links:
            if url in self._seen or urls.host(url) not in self._sites:
                continue
            if (kind := kinds.suffix_kind(urls.path(url))) in _NOT_PAGES:
                self._seen.add(url)
                self.passed_over[kind if kind in _NOT_PAGES[:3] else kinds.OTHER] += 1
            elif self._options.depth is not None and task.depth >= self._options.depth:
                self._too_deep.add(url)
            elif self.traps.allows(url, is_barren):
                self.add(Task(url, task.depth + 1, task.follows_links))
