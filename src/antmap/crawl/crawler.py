"""The crawl itself: hand out requests, host by host and level by level, and archive what comes back."""

import os
import queue
import threading
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import httpcore2

from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.progress import Progress, silent
from antmap.common.settings import CrawlOptions
from antmap.crawl.addresses import endpoint, normalise
from antmap.crawl.archive import Archive
from antmap.crawl.credentials import Credentials
from antmap.crawl.discover import read_listing
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.fetch import Answer, Fetcher, FetchError
from antmap.crawl.follow import Follower, Outcome
from antmap.crawl.frontier import Frontier, Task
from antmap.crawl.guard import Guard, Resolver, system_resolver
from antmap.crawl.hosts import REQUESTS_AT_ONCE, Host
from antmap.crawl.report import CrawlReport, ending, limit_lines, unfetched_urls
from antmap.crawl.unwanted import unwanted_kind

_REQUESTS_IN_ALL = 16  # eight hosts at once, each with a thread for each request
_REQUESTS_A_PAGE = 5  # bounds a crawl that finds only redirects and errors
_STRIDE = 0.382  # of a queue; steps of the golden section spread evenly over it
_GIVEN_UP = Failure("its host kept failing, and was given up", Cause.GIVEN_UP)


def _is_wanted(task: Task, content_type: str) -> bool:
    return not unwanted_kind(task.url, content_type, may_be_listing=task.may_be_listing)


class _Crawl:
    def __init__(
        self, frontier: Frontier, follower: Follower, fetcher: Fetcher, archive: Archive, options: CrawlOptions
    ) -> None:
        self._frontier = frontier
        self._follower = follower
        self._fetcher = fetcher
        self._archive = archive
        self._options = options
        self._hosts: dict[str, Host] = {}
        self._busy: Counter[str] = Counter()
        self._done: queue.SimpleQueue[tuple[Task, Answer | Exception]] = queue.SimpleQueue()
        self._sent_cookies: dict[str, str] = {}  # by the URL of a detour
        self._deepest = 0
        self._requests = 0
        self.stop = threading.Event()
        self.pages = 0

    def run(self, progress: Progress) -> None:
        self._fetch_all(progress)
        # Sitemaps come last, so that a limit keeps the pages that are nearest to the start.
        for site in list(self._follower.starts):
            try:
                sitemaps = self._host(site).robots(site).sitemaps
            except FetchError as error:  # the start came from an earlier run
                self._follower.unread_listings.add(site)
                self._frontier.failures[f"{site}/robots.txt"] = error.failure
            else:
                self._follower.add_sitemaps(sitemaps, site, self._deepest + 1)
        self._fetch_all(progress)

    def _fetch_all(self, progress: Progress) -> None:
        depth = None
        while True:
            # A level ends before the next starts, so that each page has the depth of its shortest path.
            if not self._busy.total():
                depth = None
                self._follower.retry_turned_back(self._has_new_cookies)
                if not any(self._frontier.waiting()):
                    self._frontier.release_trapped()
            depth = self._start_requests(depth)
            if depth is None:
                return
            if self._busy.total():
                task, outcome = self._done.get()
                self._busy[urls.host(task.url)] -= 1
                self._finish(task, outcome)
            known = self.pages + self._busy.total() + self._frontier.count_waiting()
            progress("Crawling", self.pages, min(known, self._options.max_pages))

    def _has_new_cookies(self, url: str) -> bool:
        return self._fetcher.credentials.cookies(url) != self._sent_cookies.get(url)

    def _has_room(self) -> bool:
        most = self._options.max_pages
        busy = self._busy.total()
        return busy < _REQUESTS_IN_ALL and self.pages + busy < most and self._requests < _REQUESTS_A_PAGE * most + 100

    def _host(self, url: str) -> Host:
        name = urls.host(url)
        if name not in self._hosts:
            self._hosts[name] = Host(self._fetcher, self._options.delay, self.stop)
        return self._hosts[name]

    def _start_requests(self, depth: int | None) -> int | None:
        """Returns the depth that is being worked on, or None when the crawl is over."""
        queues = self._frontier.queues(depth)
        for name, tasks in list(queues.items()):
            while tasks and self._busy[name] < REQUESTS_AT_ONCE and self._has_room():
                depth = tasks[0].depth
                self._start_next(tasks)
            if not tasks:
                del queues[name]
            if not self._has_room():
                break
        return depth

    def _start_next(self, tasks: deque[Task]) -> None:
        host = self._host(tasks[0].url)
        if host.is_dead:
            self._give_up(host, tasks)
            return
        if host.is_failing:  # the fault may be one section's, so look elsewhere
            tasks.rotate(-round(len(tasks) * _STRIDE))
        task = tasks.popleft()
        if not self._frontier.is_still_wanted(task):
            return
        self._deepest = max(self._deepest, task.depth)
        self._requests += 1
        if not task.retries and (stored := self._archive.stored(task.url)):
            self.pages += self._follower.follow(task, stored) is Outcome.PAGE
            return
        self._busy[urls.host(task.url)] += 1
        # Daemon threads let an interrupt end the program without waiting for slow servers.
        threading.Thread(target=self._fetch, args=(host, task), daemon=True).start()

    def _give_up(self, host: Host, tasks: deque[Task]) -> None:
        """Only one level is given up, since the next may lie in another section."""
        while tasks:
            self._frontier.failures[tasks.popleft().url] = _GIVEN_UP
        host.give_another_chance()

    def _fetch(self, host: Host, task: Task) -> None:
        try:
            self._done.put((task, host.get(task.url, partial(_is_wanted, task))))
        except Exception as error:
            self._done.put((task, error))

    def _finish(self, task: Task, answer: Answer | Exception) -> None:
        if isinstance(answer, FetchError):
            self._frontier.failures[task.url] = answer.failure
            return
        if isinstance(answer, Exception):
            raise answer
        outcome = self._follower.follow(task, answer.message)
        if outcome is Outcome.DETOUR:
            self._sent_cookies[task.url] = answer.cookies
            self._archive.hold_redirect(task.url, answer)
        else:
            self._archive.add_response(task.url, answer, is_listing=outcome is Outcome.LISTING)
        self.pages += outcome is Outcome.PAGE


def crawl(
    seeds: Sequence[str],
    path: Path,
    options: CrawlOptions,
    progress: Progress = silent,
    *,
    resolve: Resolver = system_resolver,
    network: httpcore2.NetworkBackend | None = None,
) -> CrawlReport:
    """Fetch URLs, and the URLs in files, into the WARC at `path`. What that already holds is not fetched again."""
    typed = list(filter(None, map(normalise, seeds)))
    credentials = Credentials(typed, options)
    frontier = Frontier(options)
    follower = Follower(frontier, options)
    for seed in seeds:
        _add_seed(follower, seed)
    guard = Guard(map(endpoint, typed), options.allow_private, resolve)
    with (
        closing(Archive(path, list(seeds), has_login=options.has_login)) as archive,
        closing(Fetcher(guard, credentials, options.timeout, network)) as fetcher,
    ):
        run = _Crawl(frontier, follower, fetcher, archive, options)
        try:
            run.run(progress)
        finally:
            run.stop.set()
        archive.add_held_redirects()
        unfetched = unfetched_urls(frontier, set(map(urls.public, archive.urls)))
        for url, reason in ({url: failure.reason for url, failure in frontier.failures.items()} | unfetched).items():
            if urls.is_web(url) and normalise(url) == url and url not in archive.urls:
                archive.add_failure(url, reason)
        # A typed URL may redirect to a host that gets no login.
        strangers = [site for site in follower.starts if options.has_login and not credentials.go_to(site)]
        archive.add_ending("the login was not sent" if strangers else ending(frontier, follower))
    limits = limit_lines(frontier, options, run.pages)
    limits += [f"{site} got no --header or --cookies; to send them there, type that URL" for site in strangers]
    return CrawlReport(
        pages=run.pages,
        failures=frontier.failures,
        unfetched=unfetched,
        passed_over=dict(follower.passed_over),
        limits=limits,
        resumed=archive.resumed,
        is_logged_in=options.has_login and not strangers,
    )


def _add_seed(follower: Follower, seed: str) -> None:
    if url := normalise(seed):
        follower.add_start(url)
    elif os.path.exists(seed) and not Path(seed).is_dir():  # noqa: PTH110 - Path.exists raises on long names
        follower.add_listing(read_listing(Path(seed)), Task(""))
    else:
        raise UsageError(f"{urls.public(seed)} is no file, and no URL that starts with http:// or https://")
