"""`predict` for more pages than fit in memory: into Parquet parts, on a cluster, or both."""

import math
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from antmap.common.errors import AntmapError, AntmapWarning
from antmap.common.files import AnyPath
from antmap.common.page import Document, Entry, Skip
from antmap.common.progress import Progress
from antmap.parallel import dask_cluster, map_cluster, on_every_worker
from antmap.pipeline.labeller import Batch, Labeller
from antmap.reading.pile import Pile
from antmap.reading.shares import Piece, opened, shares
from antmap.records.outcomes import Labelling, Prediction
from antmap.report.label_parts import PartFolder
from antmap.store.state import State

_BATCHES_A_PART = 100  # up to a million rows, in tens of megabytes
_LARGEST_ANSWERED_FILE = 32 << 20  # a task's predictions come back in one piece, unless it writes them


@dataclass
class _Outcome:
    """Of a task, or of all so far."""

    pages: int = 0
    skipped: int = 0
    first_skip: str = ""
    warnings: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # where the labels were written
    predictions: list[Prediction] = field(default_factory=list)  # or else these

    def count(self, batch: Batch) -> None:
        skips = [label.prediction for label in batch.labels if label.prediction.skipped]
        self.pages += len(batch.labels) - len(skips)
        self.skipped += len(skips)
        self.warnings += batch.warnings
        if skips and not self.first_skip:
            self.first_skip = f"{skips[0].id} ({skips[0].skipped})"


@dataclass
class _Total(_Outcome):
    shown: set[str] = field(default_factory=set)  # warnings; each batch may repeat one

    def add(self, outcome: _Outcome) -> None:
        self.pages += outcome.pages
        self.skipped += outcome.skipped
        self.first_skip = self.first_skip or outcome.first_skip
        self.parts += outcome.parts
        for message in outcome.warnings:
            if message not in self.shown:
                self.shown.add(message)
                warnings.warn(message, AntmapWarning, stacklevel=4)

    def check_has_pages(self, pile: Pile) -> None:
        if not self.pages:
            cause = f": {self.skipped:,} skipped, such as {self.first_skip}" if self.skipped else ""
            raise AntmapError(f"no pages in {', '.join(source.name for source in pile.sources[:5])}{cause}")


def write_predictions(
    state: State,
    pile: Pile,
    output: AnyPath,
    overwrite: bool,
    scheduler: str | None,
    jobs: int | None,
    progress: Progress,
) -> Labelling:
    folder = PartFolder(output)
    folder.check(overwrite, [source.folder for source in pile.sources if source.folder and not source.file])
    labeller = Labeller(state, len(pile.sources) > 1)
    total = _Total()
    with dask_cluster(scheduler), folder.unfinished():
        progress("Labelling", 0, None)
        if scheduler:
            with closing(_on_cluster(labeller, pile, folder)) as outcomes:
                for outcome in outcomes:
                    total.add(outcome)
                    progress("Labelling", total.pages, None)
        else:
            batches = labeller.label([(source, source.entries(source.options)) for source in pile.sources], jobs)
            total.add(_deliver(batches, folder, lambda pages: progress("Labelling", pages, None)))
        total.check_has_pages(pile)
        labelling = Labelling(total.pages, total.skipped, len(total.parts))
        folder.finish(total.parts, labelling)
    return labelling


def stream_predictions(
    state: State, pile: Pile, scheduler: str | None, progress: Progress, *, needs_pages: bool = False
) -> Generator[Prediction, None, None]:
    """From a cluster's workers, in the order of the input. With `needs_pages` it is an error if all is skipped."""
    total = _Total()
    labeller = Labeller(state, len(pile.sources) > 1)
    with dask_cluster(scheduler), closing(_on_cluster(labeller, pile, None)) as outcomes:
        for outcome in outcomes:
            total.add(outcome)
            progress("Labelling", total.pages, None)
            yield from outcome.predictions
    if needs_pages:
        total.check_has_pages(pile)


def _on_cluster(labeller: Labeller, pile: Pile, folder: PartFolder | None) -> Generator[_Outcome, None, None]:
    with on_every_worker(labeller) as get_labeller:
        work = partial(_label_share, get_labeller, folder)
        tasks = shares(pile.sources, math.inf if folder else _LARGEST_ANSWERED_FILE)
        yield from map_cluster(work, tasks, partial(_label_lost, work))


def _label_share(get_labeller: Callable[[], Labeller], folder: PartFolder | None, share: list[Piece]) -> _Outcome:
    if folder:
        folder.check_shared()
    return _deliver(get_labeller().label(opened(share), jobs=1), folder)


def _label_lost(work: Callable[[list[Piece]], _Outcome], piece: Piece, reason: str) -> _Outcome:
    """The skip for a file or a page that ends every worker that reads it."""
    source, part = piece
    if isinstance(part, Document):
        entries: Iterable[Entry] = [Skip(part.id, reason, part.source, date=part.date)]
    else:
        entries = [part] if isinstance(part, Entry) else part.place.failure(reason)
    share: list[Piece] = [(source, entry) for entry in entries]
    outcome, *_ = map_cluster(work, [share], _give_up)
    return outcome


def _give_up(piece: Piece, reason: str) -> _Outcome:
    raise AntmapError("the Dask workers keep dying before they read a page; is there memory for the model?")


def _deliver(
    batches: Iterable[Batch], folder: PartFolder | None, on_batch: Callable[[int], object] = lambda pages: None
) -> _Outcome:
    """Write the batches into parts as they come. Without a folder, keep their predictions."""
    outcome = _Outcome()

    def counted() -> Iterator[Batch]:
        for batch in batches:
            outcome.count(batch)
            on_batch(outcome.pages)
            if batch.labels:
                yield batch

    waiting = counted()
    for first in waiting:
        if folder:
            some = chain([first], islice(waiting, _BATCHES_A_PART - 1))
            outcome.parts.append(folder.write(batch.labels for batch in some))
        else:
            outcome.predictions += [label.prediction for label in first.labels]
    return outcome
