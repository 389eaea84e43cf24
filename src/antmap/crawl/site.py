"""Crawling into a file of the user's choice, or into an output folder as a source of pages."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import count, product
from pathlib import Path
from typing import Self

from antmap.common import urls
from antmap.common.errors import AntmapError, UsageError
from antmap.common.file_lock import file_lock
from antmap.common.page import Entry, Notice, Skip
from antmap.common.progress import Progress
from antmap.common.settings import CRAWL_LIMITS, CrawlOptions, ReadOptions
from antmap.common.single_file import check_free
from antmap.common.wording import counted
from antmap.crawl.addresses import normalise
from antmap.crawl.crawler import crawl
from antmap.crawl.report import CrawlReport
from antmap.sources.folder import read_path
from antmap.sources.meter import Meter
from antmap.sources.place import Place
from antmap.sources.source import Source

_FRESH_SECONDS = 24 * 3600  # the pages of an older part would pass for the site as it is now
LOGIN = "login"  # the choice by which an atlas remembers that a site was crawled with one, and nothing more of it


def crawl_to_file(
    seeds: Sequence[str], path: Path, options: CrawlOptions, overwrite: bool, progress: Progress
) -> CrawlReport:
    """The file appears when the crawl ends. Until then it has .part after its name, from which a crawl resumes."""
    if not path.name.endswith(".warc.gz"):
        raise UsageError(f"the name of the archive must end in .warc.gz, unlike {path}")
    check_free(path, overwrite)
    unfinished = path.with_name(f"{path.name}.part")
    report = _crawl(seeds, unfinished, options, progress)
    check_free(path, overwrite)
    unfinished.replace(path)
    return report


def _crawl(seeds: Sequence[str], unfinished: Path, options: CrawlOptions, progress: Progress) -> CrawlReport:
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    report = crawl(seeds, unfinished, options, progress)
    if not report.pages:
        unfinished.unlink()
        reasons = {url: failure.reason for url, failure in report.failures.items()} or report.unfetched
        url, reason = next(iter(reasons.items()), (seeds[0], "it is not a page"))
        raise AntmapError(f"no page could be fetched: {urls.public(url)}: {urls.without_secrets(reason)}")
    return report


def _key(seeds: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(seeds)).encode()).hexdigest()[:32]


def _keys_of_spellings(seeds: Sequence[str]) -> tuple[str, ...]:
    """The key of the URLs as they were typed, and then of each other way to spell them."""
    keys = [_key(map(urls.without_credentials, seeds))]
    places = [urls.key(normalise(seed) or seed) for seed in seeds]
    for scheme, prefix, end in product(("http://", "https://"), ("", "www."), ("", "/")):
        keys.append(_key(f"{scheme}{prefix}{place}{end}" for place in places))
    return tuple(dict.fromkeys(keys))


class SiteSource(Source):
    """URLs that are crawled, when first read, into a dated WARC file that is never replaced."""

    is_crawl = True

    def __init__(self, seeds: Sequence[str], folder: Path, access: CrawlOptions, *, resume: bool) -> None:
        """`access` has the options that are never remembered: the login, and whether to allow private addresses."""
        self._seeds = seeds
        self._folder = folder
        self._access = access
        self._resume = resume
        self.name = urls.host(urls.without_credentials(seeds[0]))
        self.locations = _keys_of_spellings(seeds)
        self.key = self.locations[0]
        self._crawled: tuple[Path, CrawlReport] | None = None
        self._notes: list[str] = []

    def changed(self, **attributes: object) -> Self:
        source = super().changed(**attributes)
        source.remembered -= {LOGIN}  # it is no option that the site could be read with
        return source

    def prepare(self, progress: Progress) -> None:
        if self._crawled:
            return
        limits = {name: self.choices[name] for name in CRAWL_LIMITS if name in self.choices}
        options = replace(self._access, **limits, exclude=self.options.exclude)
        stem = _key([*self._seeds, LOGIN] if options.has_login else self._seeds)[:12]
        unfinished = self._folder / f".crawl-{stem}.part"
        with file_lock(self._folder / f".antmap-lock-{stem}"):
            if unfinished.exists() and time.time() - unfinished.stat().st_mtime > _FRESH_SECONDS and not self._resume:
                old = self._keep(unfinished)
                self._notes = [f"{self.name}: an unfinished crawl over a day old was not resumed; it is {old.name}"]
            report = _crawl(self._seeds, unfinished, options, progress)
            self._crawled = self._keep(unfinished), report
        if report.resumed:
            self._notes = [f"{self.name}: went on after {counted(report.resumed, 'answer')} from an earlier run"]

    def _keep(self, unfinished: Path) -> Path:
        """Give an archive its lasting name, by the time of its last record."""
        ended = datetime.fromtimestamp(unfinished.stat().st_mtime, UTC)
        stem = f"crawl-{re.sub('[^a-z0-9.-]', '_', self.name)}-{ended:%Y%m%dT%H%M%SZ}"
        paths = (self._folder / f"{stem}{f'-{number}' * (number > 1)}.warc.gz" for number in count(1))
        with file_lock(self._folder / ".antmap-lock-crawls"):  # or two crawls that end at once could take one name
            return unfinished.rename(next(path for path in paths if not os.path.lexists(path)))

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        assert self._crawled
        path, report = self._crawled
        yield from (Notice(note, is_warning=False) for note in self._notes)
        yield Notice(f"{self.name}: crawled into {path.name}", is_warning=False)
        yield from (Notice(f"{path.name}: {limit}") for limit in report.limits)
        if lost := sum(failure.may_hide_a_page for failure in report.failures.values()):
            yield Notice(f"{path.name}: {lost:,} of the URLs could not be fetched; skipped.csv says why")
        place = Place(path.name, self.name, path.name, options, is_named=True)
        self.meter = Meter(lambda: 1)
        if report.is_logged_in or not self.choices.get(LOGIN):
            yield from read_path(path, place, self.meter)
            return
        yield place.warning("the site needs --header or --cookies and got none this time, so no page counts as gone")
        yield from map(_as_told_to_a_stranger, read_path(path, place, self.meter))


def _as_told_to_a_stranger(entry: Entry) -> Entry:
    """Many sites tell whoever is not logged in that a private page is missing, or has moved for good."""
    if isinstance(entry, Skip) and entry.status >= HTTPStatus.MULTIPLE_CHOICES:
        return replace(entry, status=HTTPStatus.UNAUTHORIZED.value)
    return entry
