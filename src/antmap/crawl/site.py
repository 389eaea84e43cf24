"""Crawling into a file of the user's choice, or into an output folder as a source of pages."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from antmap.common import urls
from antmap.common.errors import AntmapError, UsageError
from antmap.common.page import Entry, Notice
from antmap.common.progress import Progress
from antmap.common.settings import CrawlOptions, ReadOptions
from antmap.common.single_file import check_free
from antmap.crawl.crawler import CrawlReport, crawl
from antmap.crawl.failures import Failure
from antmap.sources.folder import read_path
from antmap.sources.place import Place
from antmap.sources.source import Source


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
        failures = report.failures or {urls.without_credentials(seeds[0]): Failure("it is not a page")}
        url, failure = next(iter(failures.items()))
        raise AntmapError(f"no page could be fetched: {url}: {failure.reason}")
    return report


class SiteSource(Source):
    """URLs that are crawled, when first read, into a dated WARC file that is never replaced."""

    def __init__(self, seeds: Sequence[str], folder: Path, options: CrawlOptions) -> None:
        self._seeds = seeds
        self._folder = folder
        self._options = options
        self.name = urls.host(urls.without_credentials(seeds[0]))
        self.key = hashlib.sha256("\n".join(sorted(map(urls.without_credentials, seeds))).encode()).hexdigest()[:32]
        self._crawled: tuple[Path, CrawlReport] | None = None

    def prepare(self, progress: Progress) -> None:
        if not self._crawled:
            unfinished = self._folder / f".crawl-{self.key[:12]}.part"
            report = _crawl(self._seeds, unfinished, self._options, progress)
            stem = f"crawl-{re.sub('[^a-z0-9.-]', '_', self.name)}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
            paths = (self._folder / f"{stem}{f'-{number}' * (number > 1)}.warc.gz" for number in count(1))
            self._crawled = unfinished.rename(next(path for path in paths if not os.path.lexists(path))), report

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        assert self._crawled
        path, report = self._crawled
        yield Notice(f"{self.name}: crawled into {path.name}", is_warning=False)
        yield from (Notice(f"{path.name}: {limit}") for limit in report.limits)
        if lost := sum(failure.may_hide_a_page for failure in report.failures.values()):
            yield Notice(f"{path.name}: {lost:,} of the URLs could not be fetched; skipped.csv says why")
        yield from read_path(path, Place(path.name, self.name, path.name, options, is_named=True))
