"""`antmap cluster`, `antmap demo` and `antmap extract`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antmap.cli import options
from antmap.cli.paper_options import paper_options, paper_settings
from antmap.cli.progress import progress_bars
from antmap.cli.sources import file_options, open_pile, source_options
from antmap.cli.terminal import say, show_json_line
from antmap.common.errors import UsageError
from antmap.common.settings import METHODS

if TYPE_CHECKING:
    from antmap.reading.pile import Pile


_clustering = options.together(
    options.topics,
    options.categories,
    options.seed,
    options.jobs,
    click.option("--method", type=click.Choice(METHODS), default="colony", help="[default: colony]"),
    click.option("--text/--no-text", default=True, help="Whether the atlas keeps each page's text."),
    click.option("--animate", type=click.Path(), metavar="FILE.gif", help="Film the ants as they sort the grid."),
    click.option("--scheduler", metavar="ADDRESS", help="Read and encode on this Dask cluster."),
    options.headed(
        "Words",
        "--embed/--no-embed",
        default=None,
        help="Blend in a sentence encoder.  [default: for short texts and mixed languages]",
    ),
    options.headed(
        "Words", "--embed-all", is_flag=True, help="As --embed, but encode every page of a large pile, not a sample."
    ),
    options.headed("Words", "--model", metavar="NAME", help="The encoder, by its hub name or folder. Implies --embed."),
    options.headed("Words", "--links/--no-links", default=True, help="Whether links, anchors and URL words count."),
    options.headed("Words", "--query", metavar="TEXT", help="The pages are the results of this search."),
    options.headed("Words", "--language", metavar="CODE", help="Of all pages, such as de.  [default: each page's own]"),
    options.headed(
        "Words", "--stop-words", type=click.Path(exists=True, dir_okay=False), help="More words to leave out."
    ),
)
_PASSED_ON = (
    "topics",
    "categories",
    "seed",
    "jobs",
    "method",
    "animate",
    "scheduler",
    "model",
    "links",
    "text",
    "query",
    "language",
)


def _read_stop_words(path: str | None) -> list[str]:
    from w3lib.encoding import html_to_unicode

    lines = html_to_unicode(None, Path(path).read_bytes())[1].splitlines() if path else []
    return [word for line in lines for word in line.partition("#")[0].split()]


def _cluster_and_save(pile: "Pile", folder: Path, given: dict[str, Any], started: float) -> None:
    from antmap.cli.summary import show_run
    from antmap.clustering import cluster
    from antmap.store.ownership import check_writable

    if given["embed_all"] and given["embed"] is False:
        raise UsageError("--embed-all asks for an encoder, and --no-embed declines one; pass only one of them")
    choices = {name: given[name] for name in _PASSED_ON}
    choices["embed"] = "all" if given["embed_all"] else given["embed"]
    choices |= {"paper": paper_settings(given), "stop_words": _read_stop_words(given["stop_words"])}
    sources = [source.record() for source in pile.sources] if all(source.key for source in pile.sources) else None
    check_writable(folder, sources, [], given["overwrite"])  # before the work, not after it
    with progress_bars() as progress:
        for source in pile.sources:
            source.prepare(progress)
        atlas = cluster(pile, **choices, progress=progress)
        progress("Writing", 0, None)
        atlas.save(folder, overwrite=given["overwrite"])
    show_run(atlas.state, folder, time.perf_counter() - started)


@click.command("cluster", cls=options.HeadedCommand)
@options.output("antmap-out")
@_clustering
@source_options
@paper_options()
def cluster_command(**given: Any) -> None:
    """Sort pages into named topics and draw their map.

    A SOURCE is a folder, a zip or tar archive, a web archive (WARC, WET, ARC, WACZ), a table (CSV, TSV, xlsx,
    Parquet, JSON, JSON Lines), a bookmark export, a single page, - for standard input, a URL to crawl,
    or an fsspec URL such as s3://bucket/crawl/.
    """
    started = time.perf_counter()
    folder = Path(given["output"]).expanduser()
    _cluster_and_save(open_pile(given, folder), folder, given, started)


@click.command(cls=options.HeadedCommand)
@options.output("antmap-demo")
@_clustering
def demo(**given: Any) -> None:
    """Map the docstrings of Python's standard library. Nothing is downloaded."""
    started = time.perf_counter()
    from antmap.reading.pile import Pile
    from antmap.sources.docstrings import DocstringSource

    _cluster_and_save(Pile([DocstringSource()], {}), Path(given["output"]).expanduser(), given, started)


@click.command(cls=options.HeadedCommand)
@options.jobs
@file_options
def extract(**given: Any) -> None:
    """Print each page as it is read, as JSON Lines.

    The keys are id, url, title, text, date, links and published. Templates are not removed yet. What was skipped goes
    to standard error.
    """
    from antmap.cli.summary import left_out_lines
    from antmap.reading.gather import no_pages
    from antmap.records.kept import kept_headings

    pile = open_pile(given)
    for page in pile:
        row = {name: getattr(page, name) for name in ("id", "url", "title", "text", "date", "links", "published")}
        headings = kept_headings([page.kept], reserved=list(row))
        show_json_line(row | {headings[name]: value for name, value in page.kept.items()})
    sys.stdout.flush()
    if not pile.account.admitted:
        raise no_pages(pile.account)
    for skip in pile.skipped:
        say(f"skipped: {skip.id}: {skip.reason}")
    for line in left_out_lines([], pile.account.non_pages, pile.account.notes):
        say(line)


COMMANDS = cluster_command, demo, extract
