"""The paper's method: weights, LSI, the walk, and k-means on the grid."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from antmap.ants.walk import Walk, X, Y, page_cells, run_walk
from antmap.common.arrays import Floats, Ints, Sparse, largest_first, to_bytes
from antmap.common.progress import Progress, silent
from antmap.common.settings import PaperSettings
from antmap.model.fitting import fit_vectoriser
from antmap.partition.heaps import count_heaps
from antmap.partition.kmeans import kmeans
from antmap.pipeline.constrained import sort_constrained
from antmap.pipeline.constraints import constrain
from antmap.pipeline.describe import SIMILAR_PAGES, AtHand
from antmap.pipeline.grouping import Grouping, with_topics
from antmap.pipeline.subjects import Subjects
from antmap.records.film import Film
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State
from antmap.text.terms import Terms
from antmap.vectors.distances import distance_matrix
from antmap.vectors.lsi import Factors, factor
from antmap.vectors.neighbours import nearest
from antmap.vectors.weights import boolean, term_frequency, tf_idf, unit_length

KMEANS_STEPS = 300  # scikit-learn's limit; k-means converges long before it
_WEIGHTS = {"boolean": boolean, "tf": term_frequency, "tfidf": tf_idf}
_SIGMA_POWERS = {"printed": 1, "plain": 0, "inverse": -1}


class Vectors:
    """The pages under one kind of weights, factored at most once."""

    def __init__(self, counts: Sparse, paper: PaperSettings) -> None:
        rows = _WEIGHTS[paper.weights](counts)
        self._rows = unit_length(rows) if paper.unit_length else rows

    @cached_property
    def factors(self) -> Factors:
        return factor(self._rows)

    @property
    def rank(self) -> int:
        return len(self.factors.singular_values)

    def coordinates(self, paper: PaperSettings) -> Floats:
        """A vector a page. Without LSI these are the weighted rows, turned so that `rank` axes hold them."""
        if paper.dimensions == "all":
            return self.factors.fold(self.rank, 0)
        return self.factors.fold(paper.dimensions, _SIGMA_POWERS[paper.folding])

    def distances(self, paper: PaperSettings) -> Floats:
        if paper.dimensions == "all":
            return distance_matrix((self._rows @ self._rows.T).toarray(), paper.distance)
        coordinates = self.coordinates(paper)
        return distance_matrix(coordinates @ coordinates.T, paper.distance)


def sort_and_cut(
    distances: Floats,
    topics: int | None,
    paper: PaperSettings,
    seed: int,
    progress: Progress = silent,
    film: Film | None = None,
) -> tuple[Ints, Ints]:
    """The cell and the topic of each page."""

    def watch(walk: Walk, now: int, end: int) -> None:
        progress("Sorting", now, end)
        if film:
            film.pages.append(page_cells(walk))
            film.ants.append(walk.ants[:, [X, Y]])

    random = np.random.default_rng(seed)
    cells = run_walk(distances, paper, random, watch)
    return cells, cut_grid(cells, topics, paper, random)


def cut_grid(cells: Ints, topics: int | None, paper: PaperSettings, random: np.random.Generator) -> Ints:
    """k-means on the cells. Without a number of topics, there are as many as there are heaps."""
    return kmeans(cells, topics or count_heaps(cells, paper.heap_size), random, paper.kmeans_starts, KMEANS_STEPS)


def rank_note(rank: int, asked: list[int]) -> str:
    return f"The matrix has rank {rank}, so {', '.join(map(str, asked))} dimensions mean {rank}."


def with_cut(state: State, labels: Ints, text_of: Callable[[Ints], Terms]) -> State:
    """The model, names, confidence and similar pages are antmap's own, and play no part in the paper's clustering."""
    pages = np.arange(len(labels))
    vectoriser, vectors = fit_vectoriser(state.pages, state.index, pages, state.settings, state.rules)
    grouping = Grouping(largest_first(labels), np.full(len(labels), NO_SUBTOPIC), to_bytes(vectors))
    return with_topics(
        state, grouping, vectoriser, AtHand(pages, vectoriser.rows, nearest(vectors, SIMILAR_PAGES)[0], text_of)
    )


def cut_again(state: State, text_of: Callable[[Ints], Terms]) -> State:
    """The same grid with another cut, which keeps to the pages that the user placed."""
    settings = state.settings
    pages = np.arange(len(state.pages))

    def cut(rows: Ints, topics: int | None) -> Subjects:
        random = np.random.default_rng(settings.seed)
        labels = cut_grid(
            state.pages.cells[rows], topics and min(topics, len(rows)), settings.paper or PaperSettings(), random
        )
        return Subjects(labels, np.full(len(rows), NO_SUBTOPIC))

    state, constraints = constrain(state, ())
    found = (
        sort_constrained(constraints, pages, None, settings.topics, cut) if constraints else cut(pages, settings.topics)
    )
    return with_cut(state, found.topics, text_of)


def group(state: State, text_of: Callable[[Ints], Terms], progress: Progress, film: Film | None = None) -> State:
    settings = state.settings
    paper = settings.paper or PaperSettings()
    vectors = Vectors(state.index.counts, paper)
    cells, labels = sort_and_cut(vectors.distances(paper), settings.topics, paper, settings.seed, progress, film)
    if paper.dimensions != "all" and paper.dimensions > vectors.rank:
        state = state.replace(notes=[*state.notes, rank_note(vectors.rank, [paper.dimensions])])
    progress("Naming", 0, None)
    return with_cut(state.replace(pages=state.pages.at_cells(cells)), labels, text_of)
