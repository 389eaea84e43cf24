"""The paper's experiment: dimensions by distance by runs, and what else is to be compared."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.progress import Progress, silent
from antmap.common.settings import DISTANCES, WEIGHTS, PaperSettings, Settings
from antmap.evaluation.experiment import Experiment, Run, Trial
from antmap.evaluation.labels import Labels, match_labels, mismatch_notes
from antmap.evaluation.scores import score
from antmap.parallel import map_threads, threads
from antmap.partition.heaps import count_heaps
from antmap.partition.kmeans import kmeans
from antmap.pipeline import colony
from antmap.pipeline.intake import read_pile
from antmap.pipeline.paper import KMEANS_STEPS, Vectors, rank_note, sort_and_cut
from antmap.pipeline.start import start_state
from antmap.reading.corpus import finish
from antmap.reading.gather import Gathered
from antmap.reading.pile import Pile

_MODIFICATIONS = {
    "none": (False, False, False),
    "speeds": (True, False, False),
    "memory": (False, True, False),
    "speeds and memory": (True, True, False),
    "all three": (True, True, True),
}


class _Bench:
    """Runs settings on one pile, which is factored once for each kind of weights."""

    def __init__(self, read: Gathered, labels: dict[int, str], seeds: range) -> None:
        self.counts = finish(read, Settings(paper=PaperSettings(), keep_text=False)).index.counts
        self.classes = len(set(labels.values()))
        self.seeds = seeds
        self._labels = labels
        self._vectors: dict[str, Vectors] = {}
        self._walks: dict[PaperSettings, list[Run]] = {}

    def vectors(self, paper: PaperSettings) -> Vectors:
        if paper.weights not in self._vectors:
            self._vectors[paper.weights] = Vectors(self.counts, paper)
        return self._vectors[paper.weights]

    def judge(self, topics: Ints, heaps: int | None = None, cells: Ints | None = None) -> Run:
        scores = score(list(self._labels.values()), topics[list(self._labels)])
        return Run(scores.f, scores.nmi, heaps, cells)

    def walks(self, paper: PaperSettings) -> list[Run]:
        if paper.dimensions != "all":
            paper = replace(paper, dimensions=max(min(paper.dimensions, self.vectors(paper).rank), 1))
        if paper not in self._walks:
            self._walks[paper] = map_threads(
                partial(self._walk, self.vectors(paper).distances(paper), paper), self.seeds
            )
        return self._walks[paper]

    def _walk(self, distances: Floats, paper: PaperSettings, seed: int) -> Run:
        cells, topics = sort_and_cut(distances, self.classes, paper, seed)
        return self.judge(topics, count_heaps(cells, paper.heap_size), cells)

    def plain_kmeans(self, paper: PaperSettings) -> list[Run]:
        points = self.vectors(paper).coordinates(paper)
        points = points / max(np.abs(points).max(), 1e-30)
        points = unit_rows(points * 1e6) if paper.distance == "cosine" else points

        def cut(seed: int) -> Run:
            return self.judge(
                kmeans(points, self.classes, np.random.default_rng(seed), paper.kmeans_starts, KMEANS_STEPS)
            )

        return map_threads(cut, self.seeds)


def sweep(
    pile: Pile,
    labels: Labels | None,
    by_folder: bool,
    paper: PaperSettings,
    dimensions: Sequence[int | Literal["all"]],
    compare: Collection[str],
    seeds: range,
    progress: Progress,
) -> Experiment:
    """Labels give the number of topics, as in the paper, and otherwise only judge the outcome."""
    read = read_pile(pile, Settings(paper=paper, keep_text=False), pile.jobs, progress)
    ids = read.column("document.id").tolist()
    matched = match_labels(ids, read.column("document.source").tolist(), labels, by_folder)
    paper = replace(paper, dimensions=paper.dimensions if paper.dimensions in dimensions else dimensions[0])
    with threads(pile.jobs):
        bench = _Bench(read, matched.labels, seeds)
        plan = list(_plan(bench, paper, dimensions, compare))
        if "baselines" in compare:
            plan.append((Trial("baselines", "antmap's default method", ""), partial(_default_runs, bench, pile, ids)))
        for done, (trial, run) in enumerate(plan):
            progress("Running", done * len(seeds), len(plan) * len(seeds))
            trial.runs = run()
        rank = bench.vectors(paper).rank
    notes = [rank_note(rank, capped)] if (capped := [k for k in dimensions if k != "all" and k > rank]) else []
    notes += mismatch_notes(matched.unlabelled_pages, matched.unmatched_labels)
    page_labels = [matched.labels.get(page, "") for page in range(len(ids))]
    return Experiment([trial for trial, _ in plan], page_labels, bench.counts.shape[1], str(paper.dimensions), notes)


def _plan(
    bench: _Bench, base: PaperSettings, dimensions: Sequence[int | Literal["all"]], compare: Collection[str]
) -> Iterator[tuple[Trial, Callable[[], list[Run]]]]:
    varied = [("dimensions", str(count), replace(base, dimensions=count)) for count in dimensions]
    if "weights" in compare:
        varied += [("weights", weights, replace(base, weights=weights)) for weights in WEIGHTS]
    if "modifications" in compare:
        for name, (speeds, memory, switches) in _MODIFICATIONS.items():
            varied.append(("modifications", name, replace(base, speeds=speeds, memory=memory, switches=switches)))
    for table, setting, paper in varied:
        for distance in DISTANCES:
            yield Trial(table, setting, distance), partial(bench.walks, replace(paper, distance=distance))
    if "baselines" in compare:
        pages = bench.counts.shape[0]
        draws = [np.random.default_rng(seed).integers(bench.classes, size=pages) for seed in bench.seeds]
        yield Trial("baselines", "one cluster", ""), lambda: [bench.judge(np.zeros(pages, int))]
        yield Trial("baselines", "random clusters", ""), lambda: [bench.judge(topics) for topics in draws]
        for distance in DISTANCES:
            same_vectors = partial(bench.plain_kmeans, replace(base, distance=distance))
            yield Trial("baselines", "k-means, no ants", distance), same_vectors


def _default_runs(bench: _Bench, pile: Pile, ids: list[str]) -> list[Run]:
    """The default method reads pages in its own way. Those that it skips form one more cluster."""
    settings = Settings(keep_text=False)
    state, terms = start_state(read_pile(pile, settings, pile.jobs, silent), settings, silent)
    runs = []
    for seed in bench.seeds:
        seeded = replace(settings, topics=min(bench.classes, len(state.pages)), seed=seed)
        pages = colony.group(state.replace(settings=seeded), terms.take, silent).pages
        topics = dict(zip(pages.id, pages.topic.tolist(), strict=True))
        runs.append(bench.judge(np.array([topics.get(id, -1) for id in ids])))
    return runs
