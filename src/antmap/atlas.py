"""What Python users hold: `read`, `cluster`, `load`, and the `Atlas` that they give."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from antmap.errors import UsageError
from antmap.page import Skip
from antmap.parallel import threads
from antmap.progress import Progress, silent
from antmap.recipes.cluster import cluster_pile
from antmap.result import ATLAS_FILE, PlacedPage, Result, Topic
from antmap.settings import (
    METHODS,
    Columns,
    PaperSettings,
    ReadOptions,
    Settings,
    as_strings,
    check_choice,
    check_whole,
)
from antmap.sources.dates import date_bound
from antmap.sources.given import ObjectSource, open_sources
from antmap.store.database import read_result
from antmap.store.folder import write_folder
from antmap.text.pile import Pile

if TYPE_CHECKING:
    from antmap.evaluation.labels import Labels
    from antmap.evaluation.scores import Evaluation


class Atlas:
    """Pages sorted into named topics, each page with its own cell on a map."""

    def __init__(self, result: Result, jobs: int | None = None) -> None:
        self.result = result
        self._jobs = jobs

    def __repr__(self) -> str:
        topics = sum(topic.subtopic is None for topic in self.topics)
        return f"<Atlas of {len(self.pages):,} pages in {topics:,} topics, {len(self.skipped):,} skipped>"

    @property
    def pages(self) -> list[PlacedPage]:
        """The pages, in the order of the input."""
        return self.result.pages

    @property
    def topics(self) -> list[Topic]:
        """The topics, largest first."""
        return self.result.topics

    @property
    def skipped(self) -> list[Skip]:
        """The documents that did not become pages, each with the reason."""
        return self.result.skipped

    @property
    def labels(self) -> list[int]:
        """A topic for each input, in order; -1 for one that was skipped."""
        topics = {page.position: page.topic for page in self.pages}
        return [topics.get(position, -1) for position in range(len(self.pages) + len(self.skipped))]

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write atlas.sqlite, the CSV files and the maps. An atlas of other sources needs `overwrite`."""
        from antmap.report.drawn import draw_files

        with threads(self._jobs):
            write_folder(Path(folder).expanduser(), self.result, draw_files, overwrite)


def read(
    *sources: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    exclude: str | Sequence[str] = (),
    captures: Literal["latest", "all"] = "latest",
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    columns: Columns | None = None,
    jobs: int | None = None,
) -> Pile:
    """The pages in folders, archives, tables and single files; "-" is standard input.

    Nothing is read until the pile is iterated or clustered, and it can be read again.
    `since` and `until` are a year, a month, a day or a time, and both are included.
    """
    check_whole("jobs", jobs, 1)
    paths = [path for given in sources for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    if not paths:
        raise UsageError("no source was given")
    options = ReadOptions(
        exclude=as_strings(exclude),
        captures=captures,
        since=date_bound("since", since),
        until=date_bound("until", until),
        columns=columns or Columns(),
    )
    return Pile(open_sources(paths), options, jobs)


def _as_pile(pages: object, columns: Columns | None) -> Pile:
    if not isinstance(pages, Pile):
        return Pile([ObjectSource(pages)], ReadOptions(columns=columns or Columns()))
    if columns:
        raise UsageError("for files, pass `columns` to antmap.read")
    return pages


def cluster(
    pages: object,
    *,
    topics: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    method: str = "colony",
    paper: PaperSettings | None = None,
    columns: Columns | None = None,
    animate: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Atlas:
    """Sort pages into named topics and lay them out on a map.

    `pages` is what `read` gave, a pandas or Polars frame, or an iterable of texts, dicts or `Page` objects.
    Without `topics` their number is chosen. The same pages and `seed` give the same result, in any order and
    with any number of `jobs`. `method="paper"` follows the paper to the letter, with the constants in `paper`.
    `animate` names a GIF file in which to film the ants.
    """
    check_whole("jobs", jobs, 1)
    check_choice("method", method, METHODS)
    if paper and method != "paper":
        raise UsageError('`paper` is used only by method="paper"')
    settings = Settings(topics=topics, seed=seed, paper=paper or PaperSettings() if method == "paper" else None)
    pile = _as_pile(pages, columns)
    jobs = jobs or pile.jobs
    return Atlas(cluster_pile(pile, settings, jobs, progress, None if animate is None else Path(animate)), jobs)


def load(path: str | os.PathLike[str]) -> Atlas:
    """Open an output folder, or its atlas.sqlite. The sources are not needed."""
    given = Path(path).expanduser()
    file = given / ATLAS_FILE if given.is_dir() else given
    if not file.exists():
        raise UsageError(f"no atlas at {given}")
    return Atlas(read_result(file))


def evaluate(
    atlas: Atlas | str | os.PathLike[str], labels: "Labels | None" = None, *, by_folder: bool = False
) -> "Evaluation":
    """Score an atlas's topics against labels: an `id,label` table, a mapping from id to label, or the top folders."""
    from antmap.evaluation.labels import evaluate_result

    return evaluate_result((atlas if isinstance(atlas, Atlas) else load(atlas)).result, labels, by_folder)
