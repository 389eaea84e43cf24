"""`antmap cluster`, `antmap demo` and `antmap extract`."""

import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antmap.cli import options
from antmap.cli.paper_options import paper_options, paper_settings
from antmap.cli.terminal import progress_bars, say
from antmap.settings import METHODS

if TYPE_CHECKING:
    from antmap.text.pile import Pile


_PASSED_ON = ("topics", "seed", "jobs", "method", "animate")
_clustering = options.together(
    options.topics,
    options.seed,
    options.jobs,
    click.option("--method", type=click.Choice(METHODS), default="colony", help="[default: colony]"),
    click.option("--animate", type=click.Path(), metavar="FILE.gif", help="Film the ants as they sort the grid."),
)


def _cluster_and_save(pile: "Pile", given: dict[str, Any], started: float) -> None:
    from antmap.atlas import cluster
    from antmap.cli.summary import show_run
    from antmap.store.folder import check_writable

    paper = paper_settings(given)
    folder, keys = Path(given["output"]).expanduser(), [source.key for source in pile.sources]
    check_writable(folder, keys if all(keys) else None, given["overwrite"])  # before the work, not after it
    with progress_bars() as progress:
        atlas = cluster(pile, **{name: given[name] for name in _PASSED_ON}, paper=paper, progress=progress)
        progress("Writing", 0, None)
        atlas.save(folder, overwrite=given["overwrite"])
    show_run(atlas.result, folder, time.perf_counter() - started)


@click.command("cluster", cls=options.HeadedCommand)
@options.output("antmap-out")
@_clustering
@options.sources
@paper_options()
def cluster_command(**given: Any) -> None:
    """Sort pages into named topics and draw their map.

    A SOURCE is a folder, a zip or tar archive, a web archive (WARC, WET, ARC, WACZ), a table (CSV, TSV, xlsx,
    Parquet, JSON, JSON Lines), a bookmark export, a single page, or - for standard input.
    """
    started = time.perf_counter()
    _cluster_and_save(options.open_pile(given), given, started)


@click.command(cls=options.HeadedCommand)
@options.output("antmap-demo")
@_clustering
def demo(**given: Any) -> None:
    """Map the docstrings of Python's standard library. Nothing is downloaded."""
    started = time.perf_counter()
    from antmap.settings import ReadOptions
    from antmap.sources.docstrings import DocstringSource
    from antmap.text.pile import Pile

    _cluster_and_save(Pile([DocstringSource()], ReadOptions()), given, started)


@click.command(cls=options.HeadedCommand)
@options.jobs
@options.sources
def extract(**given: Any) -> None:
    """Print each page as it is read, as JSON Lines.

    The keys are id, url, title, text, date and links. Templates are not removed yet. What was skipped goes to
    standard error.
    """
    from antmap.cli.summary import left_out_lines
    from antmap.text.gather import no_pages

    pile = options.open_pile(given)
    for page in pile:
        row = {name: getattr(page, name) for name in ("id", "url", "title", "text", "date", "links")}
        row |= {f"kept_{name}" if name in row else name: value for name, value in page.kept.items()}
        sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
    sys.stdout.flush()
    if not pile.account.admitted:
        raise no_pages(pile.account)
    for skip in pile.skipped:
        say(f"skipped: {skip.id}: {skip.reason}")
    for line in left_out_lines([], pile.account.non_pages, pile.account.notes):
        say(line)


COMMANDS = cluster_command, demo, extract
