"""Predictions for sources of any size, batch by batch, in this process or on a worker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from antmap.common.arrays import objects
from antmap.common.page import Entry
from antmap.common.progress import silent
from antmap.parallel import threads
from antmap.pipeline.grouping import with_model
from antmap.pipeline.predict import Predictor, version_warning
from antmap.reading.batches import in_piles
from antmap.reading.gather import Gathered
from antmap.records.texts import Texts
from antmap.report.label_parts import Label
from antmap.sources.source import Source
from antmap.store.state import State


@dataclass(frozen=True)
class Batch:
    labels: list[Label]
    warnings: list[str]


class Labeller:
    def __init__(self, state: State, has_several_sources: bool) -> None:
        self._state = state
        self._has_several_sources = has_several_sources
        # With the versions it would warn of them for each batch, and on a worker to nobody.
        self._predictor = Predictor(state.replace(rules=replace(state.rules, versions={})))

    def __reduce__(self) -> tuple[object, ...]:
        return Labeller, (_without_contents(self._state), self._has_several_sources)

    def label(self, sources: Iterable[tuple[Source, Iterator[Entry]]], jobs: int | None) -> Iterator[Batch]:
        for pile, notices in in_piles(sources):
            with threads(jobs):
                labels = self._labels(self._predictor.read(pile, False, jobs, silent, for_adding=False))
            warnings = [" ".join(notice.text.split()) for notice in notices if notice.is_warning]
            yield Batch(labels, list(filter(None, [version_warning(self._state.rules), *warnings])))

    def _labels(self, read: Gathered) -> list[Label]:
        predictions = self._predictor.predict(read, None, silent)
        labels = {
            position: Label(predictions[position], skip.source, "", skip.date)
            for position, skip in read.ledger.skipped.items()
        }
        for page in read.as_read:
            document = page.document
            prediction = predictions[page.position]
            is_one_of_several = self._has_several_sources or document.source != read.ledger.sources[page.origin].name
            if document.is_numbered and is_one_of_several:  # a table in another batch may have the same number
                prediction = replace(prediction, id=f"{document.source}/{page.own_id}")
            labels[page.position] = Label(prediction, document.source, document.url, document.date)
        return [labels[position] for position in sorted(labels)]


def _without_contents(state: State) -> State:
    """The model, and what it takes to know a copy or translation of a page. No text, excerpt or count of words."""
    state = with_model(state)
    count = len(state.pages)
    blank = objects([""] * count)
    none = objects([[]] * count)
    pages = state.pages.replace(has_text=np.zeros(count, bool), excerpt=blank, words=none, similar=none)
    index = state.index.replace(
        vocabulary=[],
        spellings=[],
        is_plain_word=np.zeros(0, bool),
        counts=sparse.csr_array((count, 0)),
        vectors=np.zeros((count, 0), np.int8),
    )
    return state.replace(
        pages=pages, index=index, texts=Texts(), skipped=[], link_suggestions=[], history=[], steps=[], origin=None
    )
