"""The `Atlas` that Python users hold, and the functions that open a stored one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from antmap.audit.findings import Findings
from antmap.common.errors import UsageError
from antmap.common.files import AnyPath
from antmap.common.page import Skip
from antmap.common.progress import Progress, silent
from antmap.common.settings import (
    Columns,
    as_strings,
    check_whole,
)
from antmap.common.wording import counted
from antmap.edit import topics as topic_edits
from antmap.edit.add import add_pile
from antmap.edit.moves import move
from antmap.edit.regroup import regroup
from antmap.edit.removal import remove
from antmap.edit.split import split
from antmap.parallel import threads
from antmap.pipeline.intake import checked_vectors
from antmap.pipeline.predict import Predictor
from antmap.reading.pile import as_pile
from antmap.reading.recognition import recognise
from antmap.records.applied import Applied
from antmap.records.counts import Count
from antmap.records.findings import BrokenLink, CompetingPair, PageChange, Suggestion
from antmap.records.frames import Records
from antmap.records.history import Change
from antmap.records.outcomes import SKIPPED, Growth, Labelling, LinkSuggestion, Moved, Prediction
from antmap.records.pages import PlacedPage
from antmap.records.texts import how_to_get_text
from antmap.records.topics import Topic, Topics, as_topics
from antmap.search.searcher import Hit, Searcher
from antmap.sources.categories import Categories, as_categories
from antmap.store.database import load_state
from antmap.store.folder import Draw, locked
from antmap.store.ownership import check_writable
from antmap.store.snapshot import Snapshot, atlas_file, editable_file
from antmap.store.state import State
from antmap.store.timeline import Timeline

if TYPE_CHECKING:
    from antmap.edit.naming import Answers
    from antmap.evaluation.labels import Labels
    from antmap.evaluation.scores import Evaluation


class _Views:
    """What is built from one state on first use, and dropped with it."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.predictor = Predictor(state)
        self.findings = Findings(state)

    @cached_property
    def pages(self) -> list[PlacedPage]:
        return self.state.pages.as_given().records(self.state.topics)

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.state)


class Atlas:
    """Pages sorted into named topics, each page with its own cell on a map.

    Edits such as `add`, `move` and `undo` change the atlas in memory, and `save` stores it. The records that it gives
    are frozen copies, which no later change affects.
    """

    def __init__(self, state: State, jobs: int | None = None) -> None:
        self._timeline = Timeline(state)
        self._last_views = _Views(state)
        self._jobs = jobs

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.state.pages), 'page')} in {counted(len(self.topics), 'topic')}"
        return f"<Atlas of {sizes}, {len(self.skipped):,} skipped>"

    def __reduce__(self) -> tuple[object, ...]:
        return Atlas, (self.state, self._jobs)

    def _repr_html_(self) -> str:
        from antmap.report.web_map import notebook_frame

        return notebook_frame(self.state)

    @property
    def state(self) -> State:
        """For antmap's own fronts. It is no part of the documented API."""
        return self._timeline.state

    @property
    def _views(self) -> _Views:
        if self._last_views.state is not self.state:
            self._last_views = _Views(self.state)
        return self._last_views

    @property
    def pages(self) -> Records[PlacedPage]:
        """The pages, in the order of the input."""
        return Records(self._views.pages)

    @property
    def topics(self) -> Records[Topic]:
        """The topics, by their number."""
        return Records(deepcopy(self.state.main_topics))

    @property
    def subtopics(self) -> Records[Topic]:
        return Records(deepcopy(topic) for topic in self.state.topics if topic.subtopic is not None)

    @property
    def gaps(self) -> Records[Topic]:
        """Your categories that no page fits."""
        return Records(deepcopy(self.state.gaps))

    @property
    def skipped(self) -> Records[Skip]:
        """The documents that did not become pages, each with the reason."""
        return Records(self.state.skipped)

    @property
    def link_suggestions(self) -> Records[LinkSuggestion]:
        return Records(self.state.link_suggestions)

    @property
    def competing_pages(self) -> Records[CompetingPair]:
        """Pairs of pages of one site that cover the same subject without being copies, by group."""
        return Records(deepcopy(self._views.findings.competing_pages))

    @property
    def broken_links(self) -> Records[BrokenLink]:
        """Each link that fails or is redirected, with its page and its text."""
        return Records(self._views.findings.broken_links)

    @property
    def changes(self) -> Records[PageChange]:
        """The pages that the last `add` found new, changed or gone, by topic."""
        return Records(deepcopy(self._views.findings.changes))

    @property
    def to_review(self) -> Records[Suggestion]:
        """An action for each page that needs a look, the surest first."""
        return Records(self._views.findings.to_review)

    @property
    def notes(self) -> list[str]:
        """What the run found worth saying, such as the columns that it used, or that the pile has no structure."""
        return self.state.all_notes

    @property
    def labels(self) -> list[int]:
        """A topic for each input, in order; -1 for one that was skipped or has been removed."""
        labels = np.full(self.state.inputs, SKIPPED)
        labels[self.state.pages.position] = self.state.pages.topic
        topics: list[int] = labels.tolist()
        return topics

    def text(self, id: str) -> str:
        """A page's text, without its site's templates."""
        pages = self.state.pages
        page = self.state.row_of(id)
        if not pages.has_text[page]:
            raise UsageError(f"the text of {id!r} is not kept; {how_to_get_text(self.state.settings.keep_text)}")
        return self.state.texts.read(int(pages.key[page]))

    def search(self, words: str | None = None, *, like: str | None = None, limit: int = 10) -> Records[Hit]:
        """The pages that best match some words, or that are most like the page with the id `like`."""
        check_whole("the limit", limit, 1)
        if (words is None) == (like is None):
            raise UsageError("give either words to search for, or the id of a page with --like")
        searcher = self._views.searcher
        return Records(searcher.by_words(words or "", limit) if like is None else searcher.like(like, limit))

    def tabulate(
        self,
        by: str,
        file: AnyPath | None = None,
        *,
        shares: bool = False,
        size: str | None = None,
        overwrite: bool = False,
    ) -> Records[Count]:
        """Count each topic's pages by "year", "month", "site", "folder", "language" or a kept column.

        A `file` gets the counts as .csv, or as a chart in .svg, .pdf or .png, of a `size` and perhaps of `shares`.
        """
        from antmap.report.groups import groups_by
        from antmap.report.tabulation import tabulate, write_tabulation

        table = tabulate(self.state.pages, self.state.topics, groups_by(self.state.pages, by))
        write_tabulation(table, None if file is None else Path(file).expanduser(), overwrite, shares, size)
        return Records(table.records())

    @overload
    def predict(self, pages: object, *, output: None = None, **options: Any) -> Records[Prediction]: ...

    @overload
    def predict(self, pages: object, *, output: AnyPath, **options: Any) -> Labelling: ...

    def predict(  # type: ignore[misc]  # the overloads do not repeat the options
        self,
        pages: object,
        *,
        source: str | None = None,
        vectors: Any = None,
        columns: Columns | None = None,
        scheduler: str | None = None,
        output: AnyPath | None = None,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> Records[Prediction] | Labelling:
        """Where each page would go, without changing the atlas. The first arguments are those of `add`.

        There is one prediction for each input, in order. One that was skipped has the topic -1, and the reason.
        With `output`, a folder or an fsspec URL, they are written there as Parquet and only their counts are returned.
        With the address of a Dask `scheduler`, its workers do the work. Either way pages are labelled batch by batch.
        """
        pile = recognise(as_pile(pages, columns, source), self.state.sources, source)
        jobs = self._jobs or pile.jobs
        if output is not None or scheduler:
            from antmap.pipeline.bulk import stream_predictions, write_predictions

            if vectors is not None:
                raise UsageError("`vectors` cannot be used with `output` or `scheduler`")
            if output is not None:
                return write_predictions(self.state, pile, output, overwrite, scheduler, jobs, progress)
            return Records(stream_predictions(self.state, pile, scheduler, progress))
        predictor = self._views.predictor
        own = checked_vectors(vectors)
        with threads(jobs):
            read = predictor.read(pile, own is not None, jobs, progress, for_adding=False)
            return Records(predictor.predict(read, own, progress))

    def add(
        self,
        pages: object,
        *,
        prune: bool = False,
        restore: bool = False,
        source: str | None = None,
        vectors: Any = None,
        columns: Columns | None = None,
        progress: Progress = silent,
    ) -> Growth:
        """Place new pages, and replace those that have the same URL, or the same id in the same source.

        `prune` removes the pages that are known to be gone, and `restore` takes in those that you had removed.
        `source` names the atlas's source that these pages are, or a new one. Without it a path is known by where it
        lies, and pages from Python are a new source.
        """
        pile = recognise(as_pile(pages, columns, source), self.state.sources, source)
        jobs = self._jobs or pile.jobs
        with threads(jobs):
            state, growth = add_pile(self.state, pile, prune, restore, checked_vectors(vectors), jobs, progress)
        self._timeline.advance(state)
        return replace(growth, new_topics=deepcopy(growth.new_topics), skipped=list(growth.skipped))

    def regroup(
        self, topics: int | None = None, *, categories: Categories | None = None, progress: Progress = silent
    ) -> None:
        """Fit the model and the topics again, and lay out a new map. Your names and the pages that you placed stay.

        So do the atlas's categories, unless you give others, or none as `[]`.
        """
        given = None if categories is None else as_categories(categories)
        with threads(self._jobs):
            self._timeline.advance(regroup(self.state, topics, given, progress))

    def merge(self, *topics: int | str) -> Topic:
        """Join topics or subtopics under the lowest of their numbers. No other number changes."""
        with threads(self._jobs):
            state, key = topic_edits.merge(self.state, topics)
        self._timeline.advance(state)
        return deepcopy(next(topic for topic in state.topics if topic.key == key))

    def move(
        self,
        ids: str | Iterable[str],
        to: int | str | None = None,
        *,
        new: str | None = None,
        with_followers: bool = False,
    ) -> Moved:
        """Put pages in the topic or subtopic `to`, or in a `new` topic of this name. They stay there from now on.

        The result lists the other pages that would now go there too. Those move only `with_followers`.
        """
        with threads(self._jobs):
            state, moved = move(self.state, list(as_strings(ids)), to, new, with_followers)
        self._timeline.advance(state)
        return deepcopy(moved)

    def split(self, topic: int | str, into: int | None = None) -> Records[Topic]:
        """Cut a topic or subtopic into parts, and return them. The largest keeps its number, and a name of yours."""
        with threads(self._jobs):
            state, keys = split(self.state, topic, into)
        self._timeline.advance(state)
        return Records(deepcopy(part) for part in state.topics if part.key in keys)

    def remove(self, ids: str | Iterable[str] = (), *, topic: Topics = ()) -> list[str]:
        """Remove pages, or all pages of a topic or of several, and return their ids. `add` does not bring them back."""
        with threads(self._jobs):
            self._timeline.advance(remove(self.state, list(as_strings(ids)), as_topics(topic)))
        return list(self.state.history[-1].removed)

    def rename(self, topic: int | str, name: str) -> None:
        """Name a topic, or a subtopic such as "3.1"."""
        self._timeline.advance(topic_edits.rename(self.state, topic, name))

    def name(
        self, model: Callable[[str], str], *, subtopics: bool = False, progress: Progress = silent
    ) -> Records[Topic]:
        """Have a language model name and describe the topics, and return those that changed. Your names stay.

        `model` takes a prompt and returns the answer, as a `ChatModel` does. Where it fails, refuses or gives no name,
        the old name stays, with a warning.
        """
        from antmap.edit.naming import ask, prompts_for

        return self.take_answers(ask(model, prompts_for(self.state, subtopics), progress))

    def take_answers(self, answers: "Answers") -> Records[Topic]:
        """The second half of `name`, for antmap's own fronts. It is no part of the documented API."""
        from antmap.edit.naming import take_answers

        state, changed = take_answers(self.state, answers)
        self._timeline.advance(state)
        return Records(deepcopy(changed))

    def apply(self, file: AnyPath) -> Applied:
        """Take in the moves and names of an edited pages.csv, topics.csv or workbook: all of them, or none."""
        from antmap.edit.apply import apply_file

        with threads(self._jobs):
            state, applied = apply_file(self.state, Path(file).expanduser())
        self._timeline.advance(state)
        return deepcopy(applied)

    def history(self) -> Records[Change]:
        """The changes since the pages were clustered, the oldest first."""
        return Records(deepcopy(self.state.history))

    def undo(self) -> Change | None:
        """Take back the last change, saved or not, and return it; None if it was a new run of `cluster`."""
        return deepcopy(self._timeline.undo())

    def save(self, folder: AnyPath, *, overwrite: bool = False) -> None:
        """Write atlas.sqlite, the CSV files and the maps. To replace other sources or others' edits, `overwrite`."""
        path = Path(folder).expanduser()
        check_writable(path, None, None, overwrite)
        with locked(path):
            self._write(partial(self._timeline.save, path, overwrite=overwrite))

    def _write(self, save: Callable[[Draw], None]) -> None:
        from antmap.report.drawn import draw_files

        with threads(self._jobs):
            save(draw_files)
        self._last_views = self._views  # drops those of an old state, which would hold its file open

    def export(
        self,
        file: AnyPath,
        *,
        text: bool = False,
        topic: Topics = (),
        without_topic: Topics = (),
        no_copies: bool = False,
        sample: int | None = None,
        seed: int = 0,
        colour_by: str | None = None,
        size: str | None = None,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Write the audit workbook (.xlsx), the pages' rows (.jsonl, .parquet) or a figure (.svg, .pdf, .png).

        Returns the number of pages in it.

        text: whether each row has its page's stored text.
        topic, without_topic, no_copies: which pages get a row.
        sample, seed: so many of those, in equal shares from the topics and spread over each.
        colour_by, size: of a figure, such as "year" and "180x120mm".
        """
        from antmap.report.export import ExportOptions, export
        from antmap.report.selection import Selection

        selection = Selection(
            topics=as_topics(topic),
            without_topics=as_topics(without_topic),
            no_copies=no_copies,
            sample=sample,
            seed=seed,
        )
        options = ExportOptions(text=text, selection=selection, colour_by=colour_by, size=size)
        with threads(self._jobs):
            return export(self.state, Path(file).expanduser(), options, overwrite, progress)


def load(path: AnyPath, *, jobs: int | None = None) -> Atlas:
    """Open an output folder, or its atlas.sqlite. The sources are not needed, and parts are read as they are used."""
    check_whole("jobs", jobs, 1)
    return Atlas(load_state(Snapshot(atlas_file(path))), jobs)


@contextmanager
def editing(folder: AnyPath, *, jobs: int | None = None) -> Iterator[Atlas]:
    """Load an atlas, and save it when the block ends without an error. Other writers wait meanwhile."""
    file = editable_file(folder)
    with locked(file.parent):
        atlas = load(file, jobs=jobs)
        yield atlas
        atlas._write(partial(atlas._timeline.save_and_draw, file.parent))


def undo_stored(folder: AnyPath) -> Change | None:
    """`undo` within `editing`, for antmap's own fronts. It makes no copy of a large atlas."""
    with editing(folder) as atlas:
        return atlas._timeline.undo_in_file()


def evaluate(atlas: Atlas | AnyPath, labels: "Labels | None" = None, *, by_folder: bool = False) -> "Evaluation":
    """Score an atlas's topics against labels: an `id,label` table, a mapping from id to label, or the top folders."""
    from antmap.evaluation.labels import evaluate_pages

    return evaluate_pages((atlas if isinstance(atlas, Atlas) else load(atlas)).state.pages, labels, by_folder)
