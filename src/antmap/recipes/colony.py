"""The default method: scents, colonies and their vote, subtopics, and one more colony for the map."""

import warnings
from functools import partial

import numpy as np

from antmap.ants.colony import run_colony
from antmap.ants.regions import lay_out_regions
from antmap.arrays import Floats, Ints, largest_first, spread_sample, to_bytes
from antmap.errors import AntmapWarning
from antmap.film import Film
from antmap.parallel import map_threads
from antmap.partition.linkage import link_results
from antmap.partition.number import choose_number, has_structure
from antmap.partition.refine import nearest_topics, refine
from antmap.partition.subtopics import NO_SUBTOPIC, find_subtopics
from antmap.partition.vote import vote
from antmap.progress import Progress
from antmap.recipes.describe import Placement, describe
from antmap.recipes.records import start_result
from antmap.recipes.spaces import encode, result_similarities, space_of
from antmap.result import Result
from antmap.settings import Settings
from antmap.text.corpus import finish
from antmap.text.gather import Gathered
from antmap.text.terms import Terms
from antmap.vectors.features import has_short_pages
from antmap.vectors.scents import Space
from antmap.vectors.weights import tuned_rows

COLONIES = 4
_MOST_COUNTED = 3000
_MOST_VOTERS = 5000
_VOTERS_A_TOPIC = 30
_MOST_SEARCH_RESULTS = 1000
_VERY_SHORT_TERMS = 22
NO_STRUCTURE = "These pages show no topic structure: they share words no more than by chance."
EMBED_WOULD_HELP = 'These pages are short, so --embed would give better topics; it needs: pip install "antmap[embed]"'


def run(
    read: Gathered, settings: Settings, progress: Progress, film: Film | None = None, vectors: Floats | None = None
) -> Result:
    progress("Weighing words", 0, None)
    corpus = finish(read, settings)
    result = start_result(corpus, settings)
    corpus.index.encoded = encode(result, corpus, vectors, progress)
    if corpus.index.encoded is None and has_short_pages(corpus.index.counts, _VERY_SHORT_TERMS):
        result.notes.append(EMBED_WOULD_HELP)
    terms = corpus.terms.shortened()
    del read, corpus  # the words of a huge pile take gigabytes
    group(result, terms, progress, film)
    return result


def group(result: Result, terms: Terms, progress: Progress, film: Film | None = None) -> None:
    """Give every page of a result a topic and a cell, from its index alone. `terms` is the text for the names."""
    index, settings = result.contents, result.settings
    originals, copy_of = np.unique(index.originals, return_inverse=True)
    space = space_of(result, originals)
    leftovers = None
    if settings.query is not None and settings.topics is None and 1 < len(originals) <= _MOST_SEARCH_RESULTS:
        labels, leftovers = link_results(result_similarities(index, originals))
    else:
        labels = find_topics(space, _number(result, originals), settings.seed, progress)
    topics = largest_first(labels[copy_of])
    leftovers = None if leftovers is None else int(topics[originals[labels == leftovers][0]])
    subtopics = np.full(len(topics), NO_SUBTOPIC)
    if NO_STRUCTURE not in result.notes:
        subtopics = find_subtopics(space, topics[originals], settings.seed)[copy_of]

    progress("Laying out the map", 0, None)
    index.vectors = to_bytes(space.vectors)[copy_of]
    rows, nearest, scents = space.rows, space.neighbours, space.scents[copy_of]
    del space  # the layout of a huge pile needs the room
    random, watch = np.random.default_rng([settings.seed, COLONIES]), film.pages.append if film else None
    cells = lay_out_regions(scents, originals[nearest[copy_of]], topics, subtopics, random, watch)
    del scents
    progress("Naming", 0, None)
    describe(result, Placement(topics, subtopics, cells, leftovers), rows, nearest, terms, film)


def _number(result: Result, originals: Ints) -> int | None:
    """The number of topics, where the user or the pile settles it without a vote."""
    index, wanted = result.contents, result.settings.topics
    sample = originals[spread_sample(len(originals), _MOST_VOTERS)]
    if index.encoded is None and not has_structure(tuned_rows(index.counts[sample])) and len(originals) > 2:
        result.notes.append(NO_STRUCTURE)
        wanted = wanted or 1
    if wanted and wanted > len(originals):
        message = f"only {len(originals)} of the pages differ, so there are not {wanted} topics"
        warnings.warn(message, AntmapWarning, stacklevel=5)
    return wanted and min(wanted, len(originals))


def find_topics(space: Space, topics: int | None, seed: int, progress: Progress) -> Ints:
    """In a large pile a sample votes, and the other pages join the topics that it found."""
    if topics == 1:
        return np.zeros(len(space.scents), np.int64)
    sample = spread_sample(len(space.scents), max(_MOST_VOTERS, _VOTERS_A_TOPIC * (topics or 0)))
    voters = space.take(sample)

    def sort(colony: int) -> Ints:
        return run_colony(voters.scents, voters.neighbours, np.random.default_rng([seed, colony]))

    layouts = map_threads(sort, range(COLONIES), partial(progress, "Sorting"))
    topics = topics or choose_number(
        voters.take(spread_sample(len(sample), _MOST_COUNTED)), partial(progress, "Counting topics")
    )
    progress("Voting", 0, None)
    voted = vote(voters, layouts, topics, seed)
    if voters is space:
        return voted
    labels, _ = nearest_topics(voters.rows, voted, space.rows)
    labels[sample] = voted
    return refine(space.rows, labels, sweeps=6)
