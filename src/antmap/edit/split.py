"""Cutting a topic or subtopic into parts, which share out its cells."""

from dataclasses import dataclass, replace

import numpy as np

from antmap.ants.regions import share_out
from antmap.common.arrays import Ints, largest_first, unit_rows
from antmap.common.errors import UsageError
from antmap.common.kernel import load_kernels
from antmap.common.progress import silent
from antmap.common.settings import check_whole
from antmap.common.wording import counted
from antmap.edit.commit import commit
from antmap.edit.relabel import keys_of, relabelled
from antmap.partition.subtopics import find_subtopics
from antmap.pipeline.describe import Changed
from antmap.pipeline.grouping import with_model
from antmap.pipeline.subjects import count_topics, find_topics, space_of
from antmap.records.history import Change
from antmap.records.topics import Topic, TopicKey, find_topic
from antmap.store.state import State
from antmap.vectors.neighbours import nearest_among

_MOST_UNASKED = 5  # parts; more are no correction of one topic, and can be had by splitting again
_NEARLY_ALL = 0.8  # of a part's pages, for it to be the subtopic that it comes from


@dataclass(frozen=True)
class _Cut:
    topics: Ints  # for each page of what is split
    subtopics: Ints
    parts: list[Topic]
    records: list[Topic]  # all that the atlas then has names for


def split(old: State, number: int | str, into: int | None) -> tuple[State, list[TopicKey]]:
    """Also returns the keys of the parts."""
    check_whole("the number of parts", into, 2)
    topic = find_topic(old.topics, number)
    rows = old.pages.rows_in(topic.key)
    load_kernels(silent)
    old = with_model(old)
    parts, within_parts = _parts(old, topic, rows, into)
    is_main = topic.subtopic is None
    cut = _into_topics(old, topic, rows, parts, within_parts) if is_main else _into_subtopics(old, topic, parts)

    state, changed = relabelled(old, rows, cut.topics, cut.subtopics)
    cells = state.pages.cells
    cells[rows] = share_out(cells[rows], [parts, cut.subtopics])
    state = state.replace(pages=state.pages.at_cells(cells), topics=cut.records)
    if is_main and topic.topic in (old.leftovers, old.listings):  # its parts are named by their words
        state = state.replace(**{"leftovers" if topic.topic == old.leftovers else "listings": None})
    keys = {*keys_of(state.pages, rows), *(part.key for part in cut.parts)}
    changed = Changed(moved_pages=np.union1d(changed.moved_pages, rows), topics=keys)
    change = Change("split", {"topic": topic.number, "parts": [part.number for part in cut.parts]})
    return commit(old, state, change, changed), [part.key for part in cut.parts]


def _parts(state: State, topic: Topic, rows: Ints, into: int | None) -> tuple[Ints, Ints]:
    """For each of the topic's pages its part, the largest first, and its subtopic within that."""
    assert state.model is not None
    originals, row_of = np.unique(state.index.originals[rows], return_inverse=True)
    least = into or 2
    if len(originals) < least:
        differing = "" if len(originals) == len(rows) else f", of which {len(originals):,} differ"
        raise UsageError(
            f"cannot split topic {topic.number} into {least}: it has {counted(len(rows), 'page')}{differing}"
        )
    content = originals[~state.pages.is_listing[originals]]
    shaping = content if len(content) >= least else originals
    vectors = unit_rows(state.index.vectors[shaping])
    joined = state.model.transform(state.pages, state.index, shaping).joined
    space = space_of(state, shaping, joined, unit_rows(vectors - vectors.mean(axis=0)))
    count = into or max(count_topics(space, silent, most=_MOST_UNASKED), 2)
    parts = find_topics(space, count, state.settings.seed, silent)
    subtopics = find_subtopics(space, parts, state.settings.seed)

    guides = np.minimum(shaping.searchsorted(originals), len(shaping) - 1)
    listings = np.flatnonzero(shaping[guides] != originals)
    if len(listings):
        guides[listings] = nearest_among(unit_rows(state.index.vectors[originals[listings]]), vectors, 1)[0][:, 0]
    return largest_first(parts[guides[row_of]]), subtopics[guides[row_of]]


def _into_subtopics(old: State, topic: Topic, parts: Ints) -> _Cut:
    last = int(old.pages.subtopic[old.pages.topic == topic.topic].max())
    numbers = np.array([topic.subtopic, *range(last + 1, last + 1 + parts.max())])
    results = [Topic(topic.topic, number) for number in numbers.tolist()]
    return _Cut(np.full(len(parts), topic.topic), numbers[parts], results, old.topics)


def _into_topics(old: State, topic: Topic, rows: Ints, parts: Ints, subtopics: Ints) -> _Cut:
    """A name that the user gave to a subtopic goes with most of its pages: to their part, or to a subtopic there."""
    named = [sub for sub in old.topics if sub.topic == topic.topic and sub.subtopic is not None and sub.is_renamed]
    bearers = [np.flatnonzero(old.pages.subtopic[rows] == sub.subtopic) for sub in named]
    bearers = [pages[parts[pages] == np.bincount(parts[pages]).argmax()] for pages in bearers]
    # After a merge a topic has the name of one of its subtopics, and that one's part is the topic again.
    first = next((parts[pages[0]] for sub, pages in zip(named, bearers, strict=True) if sub.name == topic.name), 0)
    numbers = np.insert(old.topics_ever + np.arange(parts.max()), first, topic.topic)
    topics = numbers[parts]
    results = {number: topic if number == topic.topic else Topic(number) for number in sorted(numbers.tolist())}

    subtopics = subtopics.copy()
    kept_apart = []
    for sub, pages in zip(named, bearers, strict=True):
        part = results[topics[pages[0]]]
        if len(pages) >= _NEARLY_ALL * (topics == part.topic).sum() and (not part.is_renamed or part.name == sub.name):
            results[part.topic] = replace(part, name=sub.name, description=sub.description, is_renamed=True)
        else:
            subtopics[pages] = max(subtopics.max(), 0) + 1
            kept_apart.append((sub, pages[0]))
    for number in {topics[page] for _, page in kept_apart}:
        subtopics[topics == number] = largest_first(subtopics[topics == number])
    records = [other for other in old.topics if other.topic != topic.topic] + list(results.values())
    records += [replace(sub, topic=int(topics[page]), subtopic=int(subtopics[page])) for sub, page in kept_apart]
    return _Cut(topics, subtopics, list(results.values()), records)
