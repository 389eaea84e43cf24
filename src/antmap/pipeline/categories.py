"""Sorting pages into the user's categories, by their examples, names and descriptions."""

from dataclasses import replace

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.progress import Progress
from antmap.model.fitting import Vectoriser
from antmap.partition.seeded import NO_CATEGORY, Seeds, sort_by_seeds
from antmap.partition.subtopics import find_subtopics
from antmap.pipeline.constraints import Constraints
from antmap.pipeline.subjects import Subjects, count_topics, find_subjects, find_topics, own_groups, space_of_part
from antmap.records.topics import Topic
from antmap.search.bm25 import Bm25
from antmap.search.query import parse_query
from antmap.store.state import State
from antmap.vectors.encoder import load_encoder
from antmap.vectors.scents import Space

_WORDS_BESIDE_MEANING = 0.35  # an encoder misses rare names, and words miss the pages that never say the name
_SPARE_SUBJECTS = (
    0.25  # of the number of categories: the pile is cut finer than the scheme, so that what it lacks shows
)


def sort_into_categories(
    state: State,
    vectoriser: Vectoriser,
    space: Space,
    constraints: Constraints,
    progress: Progress,
    rows: Ints,
    number: int | None,
) -> Subjects:
    """The topics of some of the fitted pages: the categories, and after those the further topics."""
    pages = vectoriser.fitted[rows]
    categories = len(constraints.categories)
    own_space = space_of_part(state, vectoriser, space, rows, own_groups(state, vectoriser.fitted))
    finer = min(categories + max(2, int(_SPARE_SUBJECTS * categories)), len(rows) // 4)
    count = min(max(count_topics(own_space, progress), finer, number or 1), len(rows))
    seeds = Seeds(
        examples=np.where(constraints.is_held[pages], constraints.homes[pages], NO_CATEGORY),
        evidence=_evidence(state, pages, constraints.categories),
    )
    topics = sort_by_seeds(own_space, seeds, find_topics(own_space, count, state.settings.seed, progress), number)
    if topics is None:
        found = find_subjects(state, vectoriser, space, progress, rows, number)
        leftovers = None if found.leftovers is None else categories + found.leftovers
        return replace(found, topics=categories + found.topics, leftovers=leftovers)
    return Subjects(topics, find_subtopics(own_space, np.unique(topics, return_inverse=True)[1], state.settings.seed))


def _evidence(state: State, pages: Ints, categories: list[Topic]) -> Floats:
    """(pages, categories): how well each name or description fits each page."""
    bm25 = Bm25(state)

    def of_words(text: str) -> Floats:
        """Nearly 1 for a page that often says a name of one word."""
        matches = bm25.match(parse_query(text).words, [])
        return matches.scores[pages] / max(float(np.linalg.norm(list(matches.idf.values()))), 1e-9)

    columns = [np.max([of_words(text) for text in (one.name, one.description) if text], axis=0) for one in categories]
    evidence: Floats = np.column_stack(columns)
    if state.rules.encoder and state.index.encoded is not None:
        encoder = load_encoder(state.rules.encoder)
        texts = [f"{one.name}: {one.description}" if one.description else one.name for one in categories]
        encoded = unit_rows(state.index.encoded[pages])
        cosines = encoded @ np.array([encoder.encode_query(text) for text in texts]).T
        # Some encoders give any two texts a high cosine.
        room = max(1 - float(np.square(encoded.mean(axis=0)).sum()), 1e-3)
        evidence = _WORDS_BESIDE_MEANING * evidence + (cosines - np.median(cosines, axis=0)) / room
    return evidence.astype(np.float32)
