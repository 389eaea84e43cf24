"""Which URLs a crawl still has to fetch, nearest to the start first, and why it leaves the others."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from antmap.common import urls
from antmap.common.settings import CrawlOptions
from antmap.common.tokens import Stripped
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.session_ids import SessionIds, identity
from antmap.crawl.traps import Trail, Traps
from antmap.crawl.unwanted import is_logout
from antmap.sources.files import is_excluded

TOO_DEEP = "beyond --depth"
_LONGEST_URL = 2000  # about the most that sitemaps and many servers allow


@dataclass(frozen=True)
class Task:
    url: str
    depth: int = 0
    follows_links: bool = False  # when no depth is given
    is_given: bool = False  # by the user, so that a redirect may lead it to another site
    sitemap_level: int = 0  # 1 or more for what is known to be a sitemap
    is_feed: bool = False  # by what the page that links to it says
    redirects: tuple[str, ...] = ()  # the URLs that led to this one
    retries: int = 0  # with new cookies
    trail: Trail = field(default_factory=Trail)

    @property
    def may_be_listing(self) -> bool:
        return self.is_given or self.is_feed or self.sitemap_level > 0

    @property
    def first_url(self) -> str:
        return self.redirects[0] if self.redirects else self.url


class Frontier:
    def __init__(self, options: CrawlOptions) -> None:
        self._options = options
        self._seen: set[Stripped] = set()
        self._sites: set[str] = set()
        self._levels: dict[int, dict[str, deque[Task]]] = {}
        self.traps = Traps()
        self.session_ids = SessionIds()
        self.trapped: dict[str, Task] = {}
        self.failures: dict[str, Failure] = {}
        self.left: dict[str, str] = {}  # the reason for each URL that is not to be fetched, unless it is added again

    def is_on_site(self, url: str) -> bool:
        return urls.host(url) in self._sites

    def has_seen(self, url: str) -> bool:
        return identity(url) in self._seen

    def waiting(self) -> Iterator[Task]:
        return (task for level in self._levels.values() for queue in level.values() for task in queue)

    def count_waiting(self) -> int:
        return sum(len(queue) for level in self._levels.values() for queue in level.values())

    def too_deep(self) -> int:
        return sum(reason == TOO_DEEP and not self.has_seen(url) for url, reason in self.left.items())

    def queues(self, depth: int | None) -> dict[str, deque[Task]]:
        """The tasks at one depth, by host; at the least depth that has any if `depth` is None."""
        self._levels = {depth: level for depth, level in self._levels.items() if any(level.values())}
        return self._levels.get(min(self._levels, default=0) if depth is None else depth, {})

    def add(self, task: Task, *, may_leave_site: bool = False) -> None:
        url = task.url
        if task.is_given:
            self._sites.add(urls.host(url))
        if self.has_seen(url):
            return
        if not self.is_on_site(url) and not may_leave_site:
            self.failures[url] = Failure("on another site", Cause.OUT_OF_BOUNDS)
        elif len(url) > _LONGEST_URL:
            self.left[url[:_LONGEST_URL]] = f"a URL of more than {_LONGEST_URL:,} characters"
        elif is_excluded(url, self._options.exclude):
            self.left[url] = "left out by --exclude"
        elif self._options.has_login and not task.is_given and is_logout(url):
            self.left[url] = "it might end the login"
        elif self._options.depth is not None and task.depth > self._options.depth:
            self.left[url] = TOO_DEEP
        else:
            self.enqueue(task)

    def enqueue(self, task: Task) -> None:
        """Without any check."""
        self._seen.add(identity(task.url))
        self.failures.pop(task.url, None)
        self.left.pop(task.url, None)
        self.trapped.pop(task.url, None)
        self._levels.setdefault(task.depth, {}).setdefault(urls.host(task.url), deque()).append(task)

    def is_still_wanted(self, task: Task) -> bool:
        """Asked as a task leaves its queue, since the pages before it may have shown that it is of no use."""
        if not task.redirects and self.session_ids.is_repeat(task.url):
            self.left[task.url] = "a page that was fetched under another session id"
            return False
        if self.traps.holds(task.url, task.trail):
            self._seen.discard(identity(task.url))  # a better page may yet link to it
            self.trapped[task.url] = task
            return False
        return True

    def release_trapped(self) -> None:
        """Go on with the families that have led to something new since they were left."""
        for task in list(self.trapped.values()):
            if not self.traps.holds(task.url, task.trail):
                self.add(task)
