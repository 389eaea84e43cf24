"""The crawl itself: hand out requests, host by host and level by level, and archive what comes back."""

import os
import queue
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpcore

from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.progress import Progress, silent
from antmap.common.settings import CrawlOptions
from antmap.crawl.addresses import endpoint, normalise
from antmap.crawl.archive import Archive
from antmap.crawl.discover import read_listing
from antmap.crawl.failures import Failure
from antmap.crawl.fetch import Answer, Fetcher, FetchError
from antmap.crawl.frontier import Frontier, Task
from antmap.crawl.guard import Guard, Resolver, system_resolver
from antmap.crawl.hosts import REQUESTS_AT_ONCE, Host
from antmap.crawl.traps import BARREN_PAGES
from antmap.sources import kinds
from antmap.sources.http import parse_response
from antmap.sources.warc import WHOLE_CRAWL

_REQUESTS_IN_ALL = 16  # eight hosts at once, each with a thread for each request
_REQUESTS_A_PAGE = 5  # bounds a crawl that finds only redirects and errors


@dataclass(frozen=True)
class CrawlReport:
    pages: int
    failures: dict[str, Failure]  # by URL
    passed_over: dict[str, int]  # what was no page, by kind
    limits: list[str]  # a line for each limit that left pages unfetched
    resumed: int  # the answers that an interrupted run had stored


def _is_wanted(task: Task, content_type: str) -> bool:
    kind = kinds.media_kind(content_type)
    return (
        not kind
        or kinds.page_format(kind) is not None
        or (kind == kinds.OTHER and (task.is_given or task.sitemap_level > 0))
    )


class _Crawl:
    def __init__(self, frontier: Frontier, fetcher: Fetcher, archive: Archive, options: CrawlOptions) -> None:
        self._frontier = frontier
        self._fetcher = fetcher
        self._archive = archive
        self._options = options
        self._hosts: dict[str, Host] = {}
        self._busy: Counter[str] = Counter()
        self._done: queue.SimpleQueue[tuple[Task, Answer | Exception]] = queue.SimpleQueue()
        self.stop = threading.Event()
        self.pages = self.requests = 0

    def run(self, progress: Progress) -> None:
        depth = None
        while True:
            # A level ends before the next starts, so that each page has the depth of its shortest path.
            depth = self._start_requests(depth if self._busy.total() else None)
            if depth is None:
                return
            if self._busy.total():
                task, outcome = self._done.get()
                self._busy[urls.host(task.url)] -= 1
                self._finish(task, outcome)
            progress("Crawling", self.pages, None)

    def _has_room(self) -> bool:
        most = self._options.max_pages
        busy = self._busy.total()
        return busy < _REQUESTS_IN_ALL and self.pages + busy < most and self.requests < _REQUESTS_A_PAGE * most + 100

    def _start_requests(self, depth: int | None) -> int | None:
        """Returns the depth that is being worked on, or None when the crawl is over."""
        queues = self._frontier.queues(depth)
        for name, tasks in list(queues.items()):
            while tasks and self._busy[name] < REQUESTS_AT_ONCE and self._has_room():
                task = tasks.popleft()
                depth = task.depth
                self.requests = self.requests + 1
                if stored := self._archive.stored(task.url):
                    self.pages += self._frontier.follow(task, parse_response(stored), stored)
                    continue
                if name not in self._hosts:
                    self._hosts[name] = Host(self._fetcher, self._options.delay, self.stop)
                self._busy[name] += 1
                # Daemon threads let an interrupt end the program without waiting for slow servers.
                threading.Thread(target=self._fetch, args=(self._hosts[name], task), daemon=True).start()
            if not tasks:
                del queues[name]
            if not self._has_room():
                break
        return depth

    def _fetch(self, host: Host, task: Task) -> None:
        try:
            self._done.put((task, host.get(task.url, partial(_is_wanted, task))))
        except Exception as error:
            self._done.put((task, error))

    def _finish(self, task: Task, outcome: Answer | Exception) -> None:
        if isinstance(outcome, FetchError):
            self._frontier.failures[task.url] = outcome.failure
            return
        if isinstance(outcome, Exception):
            raise outcome
        response = parse_response(outcome.message)
        if outcome.is_whole or response.status >= 300:
            self._archive.add_response(task.url, outcome.message)
            self.pages += self._frontier.follow(task, response, outcome.message)
        else:
            self._frontier.passed_over[kinds.OTHER] += 1


def crawl(
    seeds: Sequence[str],
    path: Path,
    options: CrawlOptions,
    progress: Progress = silent,
    *,
    resolve: Resolver = system_resolver,
    network: httpcore.NetworkBackend | None = None,
) -> CrawlReport:
    """Fetch URLs, and the URLs in files, into the WARC at `path`. What that already holds is not fetched again."""
    frontier = Frontier(options)
    typed = []
    for seed in seeds:
        if url := normalise(seed):
            typed.append(url)
            frontier.add(Task(url, follows_links=True, is_given=True))
        elif os.path.exists(seed) and not Path(seed).is_dir():  # noqa: PTH110 - Path.exists raises on long names
            frontier.add_listing(read_listing(Path(seed)), Task(""))
        else:
            raise UsageError(f"{urls.public(seed)} is no file, and no URL that starts with http:// or https://")
    guard = Guard(map(endpoint, typed), options.allow_private, resolve)
    with closing(Archive(path, list(seeds))) as archive, closing(Fetcher(guard, options.timeout, network)) as fetcher:
        run = _Crawl(frontier, fetcher, archive, options)
        try:
            run.run(progress)
        finally:
            run.stop.set()
        for url, failure in frontier.failures.items():
            if urls.is_web(url) and normalise(url) == url and not archive.has(url):
                archive.add_failure(url, failure.reason)
        archive.add_ending(_ending(frontier))
    return CrawlReport(
        run.pages, frontier.failures, dict(frontier.passed_over), _limits(frontier, options), archive.resumed
    )


def _ending(frontier: Frontier) -> str:
    if frontier.waiting() or frontier.too_deep:
        return "a limit"
    # Nothing is known of what a sitemap listed. A page that fails is still in the atlas, with its links.
    failed = (frontier.failures.get(url) for url in frontier.listings)
    return "a sitemap failed" if any(failure and failure.may_hide_a_page for failure in failed) else WHOLE_CRAWL


def _limits(frontier: Frontier, options: CrawlOptions) -> list[str]:
    lines = []
    if waiting := frontier.waiting():
        lines.append(
            f"--max-pages {options.max_pages} stopped the crawl; known URLs that were not fetched: {waiting:,}"
        )
    if frontier.too_deep:
        lines.append(
            f"--depth {options.depth} stopped the crawl; known URLs that were not fetched: {frontier.too_deep:,}"
        )
    return lines + [
        f"the pages like {shape} seem endless, so no more than {BARREN_PAGES} without a new word were followed"
        for shape in sorted(frontier.traps.stopped)[:10]
    ]
