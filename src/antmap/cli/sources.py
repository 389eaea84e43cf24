"""The options that say what to read or to crawl, and `antmap crawl`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antmap.cli import options
from antmap.cli.options import OWN_PROCESS, headed, together
from antmap.cli.progress import progress_bars
from antmap.cli.terminal import say, show
from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.settings import COLUMN_ROLES, CRAWL_LIMITS, Columns, CrawlOptions
from antmap.common.wording import counted

if TYPE_CHECKING:
    from antmap.reading.pile import Pile

_FAILURES_SHOWN = 50  # about a screen; the archive records them all
_SECONDS = click.FloatRange(0, 3600)

_exclude = headed("Sources", "--exclude", multiple=True, metavar="GLOB", help="Leave out matching paths and URLs.")
_crawling = together(
    headed(
        "Crawling", "--depth", type=click.IntRange(0), metavar="N", help="Links to follow.  [default: all of a site's]"
    ),
    headed("Crawling", "--max-pages", type=click.IntRange(1), metavar="N", help=f"[default: {CrawlOptions.max_pages}]"),
    headed(
        "Crawling",
        "--delay",
        type=_SECONDS,
        metavar="SECONDS",
        help=f"Between requests to one host.  [default: {CrawlOptions.delay}]",
    ),
    headed(
        "Crawling",
        "--timeout",
        type=_SECONDS,
        metavar="SECONDS",
        help=f"For a whole request.  [default: {CrawlOptions.timeout:g}]",
    ),
    headed(
        "Crawling",
        "--allow-private",
        is_flag=True,
        default=None,
        help="Connect to private addresses that you did not type.",
    ),
    headed(
        "Crawling", "--header", multiple=True, metavar='"NAME: VALUE"', help="Send this to the host that you typed."
    ),
    headed("Crawling", "--cookies", metavar="FILE", help="Send that host its cookies from this Netscape file."),
)
file_options = together(
    click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)),
    _exclude,
    headed(
        "Sources",
        "--captures",
        type=click.Choice(["latest", "all"]),
        help="Of one URL.  [default: latest]",
    ),
    headed("Sources", "--since", metavar="DATE", help="Only pages captured in or after this year, month or day."),
    headed("Sources", "--until", metavar="DATE", help="Only pages captured in or before this year, month or day."),
    *(
        headed("Tables", f"--{role.lower()}-column", metavar="NAME", help=f"The column that holds the {role}.")
        for role in ("text", "HTML", "URL", "title", "id")
    ),
    headed("Tables", "--date-column", metavar="NAME", help="The column that holds the date of publication."),
    headed("Tables", "--keep-column", multiple=True, metavar="NAME", help="Carry this column into the output."),
)
_resume = headed("Crawling", "--resume", is_flag=True, default=None, help="Go on from an unfinished crawl of any age.")
source_options = together(file_options, _crawling, _resume)
source_name = click.option("--source", metavar="NAME", help="The atlas's source that this is, or a name for a new one.")


def _given(given: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: given[name] for name in names if given.get(name) not in (None, ())}


def _access(given: dict[str, Any]) -> CrawlOptions:
    """The options that an atlas never remembers."""
    return CrawlOptions(
        allow_private=bool(given["allow_private"]),
        headers=tuple(filter(None, given["header"])),
        cookies=given["cookies"] or "",
    )


def open_pile(given: dict[str, Any], folder: Path | None = None) -> "Pile":
    """The pile that the options describe. With a `folder` to keep the archive in, URLs are sources too."""
    from antmap.parallel import fork_workers
    from antmap.reading.opening import read_choices
    from antmap.reading.pile import Pile
    from antmap.sources.given import open_sources

    if click.get_current_context().obj == OWN_PROCESS:
        fork_workers(given["jobs"])
    seeds = [source for source in given["sources"] if folder and urls.is_web(source)]
    sources = open_sources([source for source in given["sources"] if source not in seeds])
    columns = Columns(**{role: given[f"{role}_column"] for role in COLUMN_ROLES}, keep=given["keep_column"])
    choices = read_choices(given["exclude"] or None, given["captures"], given["since"], given["until"], columns)
    pile = Pile(sources, choices, given["jobs"])
    crawling = _given(given, (*CRAWL_LIMITS, "allow_private", "header", "cookies", "resume"))
    if folder and seeds:
        from antmap.crawl.site import LOGIN, SiteSource

        access = _access(given)
        site_choices = choices | _given(given, CRAWL_LIMITS)
        if "header" in crawling or "cookies" in crawling:
            site_choices[LOGIN] = access.has_login or ""  # an empty value clears a choice
        site = SiteSource(seeds, folder, access, resume="resume" in crawling)
        return pile.with_sources([*pile.sources, site.changed(choices=site_choices)])
    if crawling:
        raise UsageError(f"--{next(iter(crawling)).replace('_', '-')} is used only when a source is a URL")
    return pile


@click.command(cls=options.HeadedCommand)
@click.argument("seeds", metavar="URL...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(), default="site.warc.gz", show_default=True, help="Archive to write.")
@click.option("--overwrite", is_flag=True, help="Replace the archive if it exists.")
@_exclude
@_crawling
def crawl(**given: Any) -> None:
    """Fetch a site, a sitemap, a feed, a file of URLs or a bookmark export into a WARC file.

    After an interrupt, the same command goes on from where it stopped.
    """
    from antmap.crawl.site import crawl_to_file

    choices = replace(_access(given), **_given(given, CRAWL_LIMITS), exclude=given["exclude"])
    with progress_bars() as progress:
        report = crawl_to_file(
            given["seeds"], Path(given["output"]).expanduser(), choices, given["overwrite"], progress
        )
    for url, failure in list(report.failures.items())[:_FAILURES_SHOWN]:
        say(f"failed: {urls.public(url)}: {urls.without_secrets(failure.reason)}")
    for limit in report.limits:
        say(f"warning: {given['output']}: {limit}")
    resumed = f", after {counted(report.resumed, 'answer')} from an earlier run" if report.resumed else ""
    show(f"{counted(report.pages, 'page')} in {given['output']}{resumed}.")
    if report.failures:
        show(f"{counted(len(report.failures), 'URL')} failed. Clustering the archive lists them in skipped.csv.")
    for reason, number in Counter(report.unfetched.values()).most_common():
        show(f"Not fetched ({number:,}): {reason}")
    if report.passed_over:
        show("Not pages: " + ", ".join(f"{kind} ({number:,})" for kind, number in sorted(report.passed_over.items())))


COMMANDS = (crawl,)
