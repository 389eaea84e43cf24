"""The default method: scents, eight colonies, their vote, and one more colony for the map."""

import warnings
from functools import partial

import numpy as np

from antmap.ants.colony import SETTLING, run_colony
from antmap.arrays import Ints
from antmap.errors import AntmapWarning
from antmap.film import Film
from antmap.parallel import map_threads
from antmap.partition.vote import vote, vote_on_number
from antmap.progress import Progress
from antmap.recipes.assemble import assemble, placement_of
from antmap.result import Result
from antmap.settings import Settings
from antmap.text.corpus import finish
from antmap.text.gather import Gathered
from antmap.vectors.scents import Space, build_space
from antmap.vectors.weights import term_weights, weighted_rows

_COLONIES = 8
_TOPIC_SHARE_OF_SCENT = 0.3


def run(read: Gathered, settings: Settings, progress: Progress, film: Film | None) -> Result:
    progress("Weighing words", 0, None)
    corpus = finish(read)
    originals, copy_of = np.unique(corpus.originals, return_inverse=True)
    counts = corpus.terms.counts[originals]
    space = build_space(weighted_rows(counts, term_weights(counts)))

    def sort(colony: int) -> Ints:
        return run_colony(space.scents, space.neighbours, np.random.default_rng([settings.seed, colony]))

    layouts = map_threads(sort, range(_COLONIES), partial(progress, "Sorting"))
    progress("Finding topics", 0, None)
    if settings.topics is None:
        labels = vote_on_number(space, layouts, settings.seed, partial(progress, "Finding topics")).labels
    else:
        if settings.topics > len(originals):
            message = f"only {len(originals)} of the pages differ, so there are not {settings.topics} topics"
            warnings.warn(message, AntmapWarning, stacklevel=3)
        labels = vote(space, layouts, min(settings.topics, len(originals)), settings.seed).labels

    progress("Laying out the map", 0, None)
    cells = _settle(space, labels, originals, copy_of, settings.seed, film)
    progress("Naming", 0, None)
    return assemble(corpus, placement_of(space.rows, labels, cells, copy_of), settings, film)


def _settle(space: Space, labels: Ints, originals: Ints, copy_of: Ints, seed: int, film: Film | None) -> Ints:
    """A cell for every page, copies too. Each smells of its topic as well, so that topics become regions."""
    marks = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    scents = np.hstack([np.sqrt(1 - _TOPIC_SHARE_OF_SCENT) * space.scents, np.sqrt(_TOPIC_SHARE_OF_SCENT) * marks])
    scents, neighbours = scents[copy_of], originals[space.neighbours[copy_of]].astype(np.int32)
    random = np.random.default_rng([seed, _COLONIES])
    watch = film.pages.append if film else None
    return run_colony(scents, neighbours, random, SETTLING, run_colony(scents, neighbours, random, watch=watch), watch)
