"""What Python users hold: `read`, `cluster`, `load`, and the `Atlas` that they give."""

import datetime
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from antmap.errors import UsageError
from antmap.page import Skip
from antmap.parallel import dask_cluster, threads
from antmap.progress import Progress, silent
from antmap.recipes import edit
from antmap.recipes.cluster import add_pile, checked_vectors, cluster_pile, load_recipe
from antmap.records import Records
from antmap.result import ATLAS_FILE, Growth, LinkSuggestion, PlacedPage, Result, Topic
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
from antmap.store.database import atlas_file, read_result
from antmap.store.folder import check_writable, locked, write_folder
from antmap.text.pile import Pile

if TYPE_CHECKING:
    from antmap.evaluation.labels import Labels
    from antmap.evaluation.scores import Evaluation
    from antmap.search import Hit, Searcher

AnyPath: TypeAlias = str | os.PathLike[str]


class Atlas:
    """Pages sorted into named topics, each page with its own cell on a map.

    `add`, `regroup`, `merge` and `rename` change the atlas in memory, and `save` stores it.
    """

    def __init__(self, result: Result, jobs: int | None = None) -> None:
        self.result = result
        self._jobs = jobs
        self._searcher: tuple[Result, Searcher] | None = None

    def __repr__(self) -> str:
        return (
            f"<Atlas of {len(self.result.pages):,} pages in {len(self.topics):,} topics, {len(self.skipped):,} skipped>"
        )

    def _repr_html_(self) -> str:
        from antmap.report.web_map import notebook_frame

        return notebook_frame(self.result)

    @property
    def pages(self) -> Records[PlacedPage]:
        """The pages, in the order of the input."""
        return Records(self.result.pages_as_given())

    @property
    def topics(self) -> Records[Topic]:
        """The topics, by their number."""
        return Records(self.result.main_topics)

    @property
    def subtopics(self) -> Records[Topic]:
        return Records(topic for topic in self.result.topics if topic.subtopic is not None)

    @property
    def skipped(self) -> Records[Skip]:
        """The documents that did not become pages, each with the reason."""
        return Records(self.result.skipped)

    @property
    def link_suggestions(self) -> Records[LinkSuggestion]:
        return Records(self.result.link_suggestions)

    @property
    def notes(self) -> list[str]:
        """What the run found worth saying, such as the columns that it used, or that the pile has no structure."""
        return self.result.notes

    @property
    def labels(self) -> list[int]:
        """A topic for each input, in order; -1 for one that was skipped or has been removed."""
        topics = {page.position: page.topic for page in self.result.pages}
        return [topics.get(position, -1) for position in range(self.result.inputs)]

    def search(self, words: str | None = None, *, like: str | None = None, limit: int = 10) -> Records["Hit"]:
        """The pages that best match some words, or that are most like the page with the id `like`."""
        from antmap.search import Searcher

        check_whole("the limit", limit, 1)
        if (words is None) == (like is None):
            raise UsageError("give either words to search for, or the id of a page with --like")
        if not self._searcher or self._searcher[0] is not self.result:
            self._searcher = self.result, Searcher(self.result)
        searcher = self._searcher[1]
        return Records(searcher.by_words(words or "", limit) if like is None else searcher.like(like, limit))

    def add(
        self,
        pages: object,
        *,
        prune: bool = False,
        source: str | None = None,
        vectors: Any = None,
        columns: Columns | None = None,
        progress: Progress = silent,
    ) -> Growth:
        """Place new pages, and replace those that have the same URL, or the same id in the same source.

        `prune` removes the pages that their source no longer has. Pages from Python are the same source as
        earlier ones if they are given the same `source` name.
        """
        pile = _as_pile(pages, columns, source)
        self.result, growth = add_pile(
            self.result, pile, prune, checked_vectors(vectors), self._jobs or pile.jobs, progress
        )
        return growth

    def regroup(self, topics: int | None = None, *, progress: Progress = silent) -> None:
        """Cut the pages into topics again, and lay out a new map. Names that you gave stay with their topics."""
        with threads(self._jobs):
            self.result = load_recipe("regroup", progress).regroup(self.result, topics, progress)

    def merge(self, *topics: int | str) -> Topic:
        """Join topics under the lowest of their numbers. No other number changes."""
        return edit.merge(self.result, topics)

    def rename(self, topic: int | str, name: str) -> None:
        """Name a topic, or a subtopic such as "3.1"."""
        edit.rename(self.result, topic, name)

    def save(self, folder: AnyPath, *, overwrite: bool = False) -> None:
        """Write atlas.sqlite, the CSV files and the maps. To replace other sources or others' edits, `overwrite`."""
        path = Path(folder).expanduser()
        check_writable(path, None, None, overwrite)
        with locked(path):
            self._write(path, overwrite)

    def _write(self, folder: Path, overwrite: bool) -> None:
        from antmap.report.drawn import draw_files

        with threads(self._jobs):
            write_folder(folder, self.result, draw_files, overwrite)

    def export(self, file: AnyPath, *, overwrite: bool = False) -> None:
        """Write the audit workbook (.xlsx), or the exact rows of the pages (.jsonl, .parquet)."""
        from antmap.report.export import export

        export(self.result, Path(file).expanduser(), overwrite)


def read(
    *sources: AnyPath | Iterable[AnyPath],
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
    return Pile(open_sources(paths), read_options(exclude, captures, since, until, columns), jobs)


def read_options(
    exclude: str | Sequence[str], captures: Any, since: object, until: object, columns: Columns | None
) -> ReadOptions:
    first, last = date_bound("since", since), date_bound("until", until)
    return ReadOptions(
        exclude=as_strings(exclude), captures=captures, since=first, until=last, columns=columns or Columns()
    )


def _as_pile(pages: object, columns: Columns | None, source: str | None) -> Pile:
    if not isinstance(pages, Pile):
        return Pile([ObjectSource(pages, source)], ReadOptions(columns=columns or Columns()))
    if columns or source:
        raise UsageError("for files, pass `columns` to antmap.read; they are sources by their paths")
    return pages


def cluster(
    pages: object,
    *,
    topics: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    query: str | None = None,
    language: str | None = None,
    stop_words: str | Iterable[str] = (),
    links: bool = True,
    embed: bool = False,
    model: AnyPath | None = None,
    vectors: Any = None,
    method: str = "colony",
    paper: PaperSettings | None = None,
    columns: Columns | None = None,
    source: str | None = None,
    animate: AnyPath | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Atlas:
    """Sort pages into named topics and lay them out on a map.

    The same pages and `seed` give the same result, in any order and with any number of `jobs`.

    pages: what `read` gave, a pandas or Polars frame, or an iterable of texts, dicts or `Page` objects.
    topics: their number, which is otherwise chosen.
    query: says that the pages are search results, and keeps these words out of the topics.
    language, stop_words: a two-letter code for all pages, and more words to leave out.
    links: whether links, anchor text and the words of URLs count.
    embed, model: blend in a sentence encoder, by default one that suits the pile's language.
    vectors: your own in place of an encoder's, with a row for each input.
    method, paper: "paper" follows the paper to the letter, with the constants in `paper`.
    columns, source: which columns of a frame or dict hold what, and a name under which to `add` more later.
    animate: a GIF file in which to film the ants.
    scheduler: the address of a Dask scheduler, whose workers then read and encode the pages.
    """
    check_whole("jobs", jobs, 1)
    check_choice("method", method, METHODS)
    if paper and method != "paper":
        raise UsageError('`paper` is used only by method="paper"')
    settings = Settings(
        topics=topics,
        seed=seed,
        paper=paper or PaperSettings() if method == "paper" else None,
        language=(language or "").lower().replace("_", "-").partition("-")[0],
        stop_words=as_strings(stop_words),
        query=query,
        links=links,
        model=(str(Path(model).resolve()) if Path(model).is_dir() else str(model)) if model else "" if embed else None,
        own_vectors=vectors is not None,
    )
    pile, film = _as_pile(pages, columns, source), None if animate is None else Path(animate)
    jobs = jobs or pile.jobs
    with dask_cluster(scheduler):
        return Atlas(cluster_pile(pile, settings, jobs, progress, film, checked_vectors(vectors)), jobs)


def load(path: AnyPath, *, jobs: int | None = None) -> Atlas:
    """Open an output folder, or its atlas.sqlite. The sources are not needed."""
    check_whole("jobs", jobs, 1)
    return Atlas(read_result(atlas_file(path)), jobs)


@contextmanager
def editing(folder: AnyPath, *, jobs: int | None = None) -> Iterator[Atlas]:
    """Load an atlas, and save it when the block ends without an error. Other writers wait meanwhile."""
    file = atlas_file(folder)
    if file.name != ATLAS_FILE:
        raise UsageError(f"to change {file}, put it in a folder under the name {ATLAS_FILE}")
    with locked(file.parent):
        atlas = load(file, jobs=jobs)
        yield atlas
        atlas._write(file.parent, overwrite=False)


def evaluate(atlas: Atlas | AnyPath, labels: "Labels | None" = None, *, by_folder: bool = False) -> "Evaluation":
    """Score an atlas's topics against labels: an `id,label` table, a mapping from id to label, or the top folders."""
    from antmap.evaluation.labels import evaluate_result

    return evaluate_result((atlas if isinstance(atlas, Atlas) else load(atlas)).result, labels, by_folder)
