"""The paper's method: weights, LSI, the walk, and k-means on the grid."""

from functools import cached_property

import numpy as np

from antmap.ants.walk import Walk, X, Y, page_cells, run_walk
from antmap.arrays import Floats, Ints, Sparse, largest_first, to_bytes
from antmap.film import Film
from antmap.partition.heaps import count_heaps
from antmap.partition.kmeans import kmeans
from antmap.partition.subtopics import NO_SUBTOPIC
from antmap.progress import Progress, silent
from antmap.recipes.describe import SIMILAR_PAGES, Placement, describe
from antmap.recipes.records import start_result
from antmap.result import Result
from antmap.settings import PaperSettings, Settings
from antmap.text.corpus import finish
from antmap.text.gather import Gathered
from antmap.text.terms import Terms
from antmap.vectors.distances import distance_matrix
from antmap.vectors.lsi import Factors, factor
from antmap.vectors.neighbours import nearest
from antmap.vectors.scents import word_vectors
from antmap.vectors.weights import boolean, full_rows, term_frequency, tf_idf, unit_length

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
    return cells, kmeans(cells, topics or count_heaps(cells, paper.heap_size), random, paper.kmeans_starts, steps=300)


def rank_note(rank: int, asked: list[int]) -> str:
    return f"The matrix has rank {rank}, so {', '.join(map(str, asked))} dimensions mean {rank}."


def describe_cut(result: Result, cells: Ints, labels: Ints, terms: Terms, film: Film | None = None) -> None:
    """Names, confidence and similar pages are antmap's own, and play no part in the paper's clustering."""
    rows = full_rows(result.contents.counts)
    vectors = word_vectors(rows)
    result.contents.vectors = to_bytes(vectors)
    placement = Placement(largest_first(labels), np.full(len(labels), NO_SUBTOPIC), cells)
    describe(result, placement, rows, nearest(vectors, SIMILAR_PAGES)[0], terms, film)


def run(read: Gathered, settings: Settings, progress: Progress, film: Film | None = None, own: None = None) -> Result:
    paper = settings.paper or PaperSettings()
    progress("Weighing words", 0, None)
    corpus = finish(read, settings)
    vectors = Vectors(corpus.index.counts, paper)
    cells, labels = sort_and_cut(vectors.distances(paper), settings.topics, paper, settings.seed, progress, film)
    progress("Naming", 0, None)
    result = start_result(corpus, settings)
    describe_cut(result, cells, labels, corpus.terms, film)
    if paper.dimensions != "all" and paper.dimensions > vectors.rank:
        result.notes.append(rank_note(vectors.rank, [paper.dimensions]))
    return result
