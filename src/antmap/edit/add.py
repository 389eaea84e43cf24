"""Adding pages to an atlas. The old ones keep their cells, topics and names."""

import hashlib
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

import numpy as np

from antmap.audit.changes import measure_changes
from antmap.audit.flags import OFF_TOPIC
from antmap.common import urls
from antmap.common.arrays import Bools, Floats, Ints, to_bytes
from antmap.common.errors import AntmapError, UsageError
from antmap.common.page import Skip
from antmap.common.progress import Progress
from antmap.common.wording import counted, unused
from antmap.edit.cells import with_cells
from antmap.edit.commit import commit
from antmap.edit.forgetting import without_pages
from antmap.edit.kin import with_kin
from antmap.edit.new_topics import found_topics
from antmap.edit.pruning import Pruning, find_gone, with_earlier_targets
from antmap.pipeline.adoption import Adopted
from antmap.pipeline.describe import Changed
from antmap.pipeline.matching import NO_MATCH
from antmap.pipeline.predict import Labelled, Predictor
from antmap.reading.gather import no_pages
from antmap.reading.pile import Pile
from antmap.reading.recognition import remembered_notes
from antmap.records.history import Change
from antmap.records.index import NO_IDENTITY
from antmap.records.outcomes import SKIPPED, Growth
from antmap.records.pages import Pages
from antmap.records.sources import SourceRecord, with_all_captures
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State

_FEWEST_SHARED = 3  # any two sources may share a licence and a README


@dataclass(frozen=True)
class _Plan:
    """What becomes of the pages that were read, by their rows there, and which of the atlas's pages go."""

    unchanged: Ints  # they say the same as their match
    older: Ints  # they were captured before their match
    kept_out: Ints  # the user has removed them
    incoming: Ints  # all others
    removed: Ints


def add_pile(
    old: State, pile: Pile, prune: bool, restore: bool, vectors: Floats | None, jobs: int | None, progress: Progress
) -> tuple[State, Growth]:
    if old.settings.paper:
        raise AntmapError(
            "an atlas of the paper's method cannot grow, as its walk sorts all pages at once; cluster anew"
        )
    predictor = Predictor(old)
    read = predictor.read(pile, vectors is not None, jobs, progress, for_adding=True)
    if not len(read):
        raise no_pages(read.ledger)
    new = predictor.label(read, vectors, progress, for_adding=True)
    old = predictor.state
    _refuse_to_double(old, new)
    skipped = with_earlier_targets(old.skipped, new)
    pruning = find_gone(old, new, skipped) if prune else Pruning(np.zeros(0, np.int64), np.zeros(0, np.int64))
    plan = _plan(old, new, pruning.gone, restore)
    state = _refresh_unchanged(old, new, plan.unchanged).replace(
        skipped=_skips(old.skipped, skipped, new.adopted),
        sources=_sources(old, new.adopted, has_new_pages=len(plan.incoming) > 0),
    )
    change = Change("add", {})
    if len(plan.incoming) or len(plan.removed):
        progress("Placing", 0, None)
        seen = {(skip.id, skip.source) for skip in old.skipped} | set(zip(old.pages.id, old.pages.source, strict=True))
        state = _take_in(state, new, plan, seen)
        change = state.history[-1]

    arrived = state.pages.take(np.arange(len(state.pages) - len(plan.incoming), len(state.pages)))
    topics = old.pages.topic[new.matches]
    topics[plan.incoming] = arrived.topic
    topics[plan.kept_out] = SKIPPED
    labels = np.full(read.ledger.inputs, SKIPPED)
    labels[new.pages.position] = topics
    return state, Growth(
        added=list(change.added),
        updated=list(change.updated),
        removed=list(change.removed),
        unchanged=len(plan.unchanged),
        unconfirmed=old.pages.id[pruning.unconfirmed].tolist(),
        older=old.pages.id[new.matches[plan.older]].tolist(),
        kept_out=new.pages.take(plan.kept_out).as_given().id.tolist(),
        off_topic=[id for id, flags in zip(arrived.id, arrived.flags, strict=True) if OFF_TOPIC in flags],
        new_topics=[topic for topic in state.main_topics if topic.topic >= old.topics_ever],
        skipped=skipped,
        notes=[*remembered_notes(pile), *read.ledger.notes],
        labels=labels.tolist(),
    )


def _refuse_to_double(old: State, new: Labelled) -> None:
    """Stop at a source that the atlas does not know, if most of its pages or of an old source's are the other's."""
    sizes = np.bincount(old.index.sources)
    for number, source in zip(new.adopted.numbers, new.adopted.corpus.ledger.sources, strict=True):
        is_own = new.index.sources == number
        copied = np.unique(new.copy_of[is_own & (new.matches == NO_MATCH) & (new.copy_of != NO_MATCH)])
        if source.is_declared or number < len(old.sources) or not len(copied):
            continue
        [(other, shared)] = Counter(old.index.sources[copied].tolist()).most_common(1)
        is_the_same = shared == is_own.sum() == sizes[other]
        if is_the_same or (shared >= _FEWEST_SHARED and 2 * shared > min(is_own.sum(), sizes[other])):
            name = old.sources[other].name
            raise UsageError(
                f"the atlas has {counted(shared, 'page')} of {source.name} already, from its source {name!r}; "
                f"pass --source {shlex.quote(name)} if this is that source, or --source with a new name if it is not"
            )


def _plan(old: State, new: Labelled, gone: Ints, restore: bool) -> _Plan:
    is_unchanged = np.zeros(len(new.pages), bool)
    is_older = np.zeros(len(new.pages), bool)
    matched = np.flatnonzero(new.matches != NO_MATCH)
    for page, was in zip(matched.tolist(), new.matches[matched].tolist(), strict=True):
        is_unchanged[page] = (
            old.index.fingerprints[was] == new.index.fingerprints[page]
            and old.pages.url[was] == new.pages.url[page]
            and new.pages.kept[page].items() <= old.pages.kept[was].items()
            and np.array_equal(old.index.links.of(was), new.index.links.of(page))
        )
        is_older[page] = not is_unchanged[page] and "" < new.pages.date[page] < old.pages.date[was]
    is_kept_out = np.zeros(len(new.pages), bool)
    if len(old.removals.marks) and not restore:
        unmatched = np.flatnonzero(new.matches == NO_MATCH)
        all_captures = with_all_captures(new.adopted.all_sources)
        is_kept_out[unmatched] = old.removals.has(new.pages, new.index, unmatched, all_captures)
    return _Plan(
        unchanged=np.flatnonzero(is_unchanged),
        older=np.flatnonzero(is_older),
        kept_out=np.flatnonzero(is_kept_out),
        incoming=np.flatnonzero(~is_unchanged & ~is_older & ~is_kept_out),
        removed=gone,
    )


def _refresh_unchanged(state: State, new: Labelled, unchanged: Ints) -> State:
    """An unchanged page takes the later date, the date of publication, and its text if the atlas lacks that."""
    matches = new.matches[unchanged]
    pages = state.pages.with_values(matches, date=np.maximum(state.pages.date[matches], new.pages.date[unchanged]))
    published = new.pages.published[unchanged]
    pages = pages.with_values(matches[published != ""], published=published[published != ""])
    gains_text = new.pages.has_text[unchanged] & ~pages.has_text[matches]
    state = state.replace(pages=pages.with_values(matches[gains_text], has_text=True))
    state = _with_dead_links(state, matches, new, unchanged)
    return _with_texts(state, matches[gains_text], new, unchanged[gains_text])


def _with_texts(state: State, pages: Ints, new: Labelled, rows: Ints) -> State:
    corpus = new.adopted.corpus
    keys = state.pages.key[pages].tolist()
    return state.replace(texts=state.texts.with_spooled(corpus.spool, keys, corpus.text_numbers[rows].tolist()))


def _with_dead_links(state: State, pages: Ints, new: Labelled, rows: Ints) -> State:
    keys = dict(zip(new.pages.key[rows].tolist(), state.pages.key[pages].tolist(), strict=True))
    return state.replace(dead_links=state.dead_links.updated(new.adopted.corpus.dead_links, keys))


def _sources(old: State, new: Adopted, has_new_pages: bool) -> list[SourceRecord]:
    """A source that has no path and no name, and that brings no page, could never be asked for again."""
    is_nameless = not any(source.key for source in new.corpus.ledger.sources)
    return old.sources if is_nameless and not has_new_pages else new.all_sources


def _skips(known: list[Skip], skipped: list[Skip], new: Adopted) -> list[Skip]:
    """What a source skips now replaces what it skipped before."""
    names = tuple(f"{source.name}/" for source in new.corpus.sources)
    others = [skip for skip in known if not f"{skip.source}/".startswith(names)]
    facts = attrgetter("id", "reason", "source", "status", "leads_to")
    return known if set(map(facts, known)) == set(map(facts, others + skipped)) else others + skipped


def _take_in(old: State, new: Labelled, plan: _Plan, seen: set[tuple[str, str]]) -> State:
    """Put the incoming pages after the old ones, let them form new topics, and drop the pages that go."""
    matches = new.matches[plan.incoming]
    is_update = matches != NO_MATCH
    state = _appended(old, new, plan.incoming, seen)
    arrived = np.arange(len(old.pages), len(state.pages))
    measures = measure_changes(state, matches[is_update], arrived[is_update], plan.removed)
    is_new_text = new.follows[plan.incoming] == NO_MATCH
    is_founder = is_new_text & (state.index.originals[arrived] == arrived) & ~state.pages.is_listing[arrived]
    state = found_topics(state, arrived[is_founder])
    state = _with_vectors_and_shared_topics(state, arrived, is_new_text)

    # A page that replaces another in the same subtopic takes its cell.
    pages = state.pages
    stays = is_update & (pages.topic[arrived] == pages.topic[matches])
    stays &= pages.subtopic[arrived] == pages.subtopic[matches]
    pages = pages.with_values(arrived[stays], x=pages.x[matches[stays]], y=pages.y[matches[stays]])
    has_cell = np.concatenate([np.ones(len(old.pages), bool), stays])
    leaving = np.concatenate([plan.removed, matches[is_update]])
    state, outdated = without_pages(state.replace(pages=pages), leaving)
    index = state.index
    state = state.replace(pages=with_cells(state.pages, index.vectors, np.delete(has_cell, leaving)))

    change = Change(
        "add",
        {
            "incoming": len(arrived),
            "removed": len(plan.removed),
            "stamp": hashlib.sha256(index.fingerprints.tobytes()).hexdigest()[:8],  # tells it from others of its size
            **measures,
        },
        added=pages.id[arrived[~is_update]].tolist(),
        updated=pages.id[arrived[is_update]].tolist(),
        removed=pages.id[plan.removed].tolist(),
    )
    changed = Changed(
        new_pages=np.arange(len(state.pages) - len(arrived), len(state.pages)),
        topics={*((topic, NO_SUBTOPIC) for topic in range(old.topics_ever, state.topics_ever)), *outdated.keywords},
        same_names=outdated.keywords - outdated.names,
        has_lost_pages=len(leaving) > 0,
    )
    return commit(old, state, change, changed)


def _appended(old: State, new: Labelled, incoming: Ints, seen: set[tuple[str, str]]) -> State:
    """The atlas with the incoming pages at its end, and still with those that they replace."""
    corpus = new.adopted.corpus
    follows = new.follows[incoming]
    index = old.index.followed_by(
        new.index.take(incoming).replace(
            vectors=np.zeros((len(incoming), old.index.vectors.shape[1]), np.int8),
            is_fitted=(follows != NO_MATCH) & old.index.is_fitted[follows],
        )
    )
    arrived = np.arange(len(old.pages), len(index.originals))
    # Only what the atlas has not seen before counts as a further input.
    is_new_input = np.zeros(corpus.ledger.inputs, bool)
    is_new_input[new.pages.position[incoming[new.matches[incoming] == NO_MATCH]]] = True
    is_new_input[[position for position, skip in new.adopted.skipped.items() if (skip.id, skip.source) not in seen]] = (
        True
    )
    positions = old.inputs + np.cumsum(is_new_input) - 1
    pages = old.pages.followed_by(_with_identities(old, new, incoming, positions))
    languages = {*old.rules.languages.found, *pages.language[arrived]}
    pages, index = with_kin(pages, index, arrived, new.copy_of[incoming], follows, languages)
    state = old.replace(pages=pages, index=index, rules=corpus.rules, inputs=old.inputs + int(is_new_input.sum()))
    state = _with_dead_links(state, arrived, new, incoming)
    return _with_texts(state, arrived, new, incoming) if old.settings.keep_text else state


def _with_identities(old: State, new: Labelled, incoming: Ints, positions: Ints) -> Pages:
    """A page that replaces another takes its id and its place among the inputs. `positions` are for the others."""
    pages = new.pages.take(incoming)
    matches = new.matches[incoming]
    # In a table that the atlas has, a row's number is some other row's. It gets one after the last.
    is_renumbered = (new.index.identities[incoming] == NO_IDENTITY) & np.isin(
        new.index.sources[incoming], old.index.sources
    )
    numbers = count(max((int(id) for id in old.pages.id if id.isdecimal() and len(id) < 19), default=0) + 1)
    taken = set(old.pages.id)
    ids = pages.id.copy()
    kept = pages.kept.copy()
    for page in np.argsort(pages.position).tolist():
        was = matches[page]
        if was == NO_MATCH:
            ids[page] = unused(str(next(numbers)) if is_renumbered[page] else ids[page], taken, pages.source[page])
            continue
        ids[page] = old.pages.id[was]
        if urls.public(ids[page]) != ids[page]:  # format 1 kept tokens in ids
            ids[page] = unused(urls.public(ids[page]), taken)
        kept[page] = old.pages.kept[was] | kept[page]
    return pages.replace(
        key=old.pages.key[-1] + 1 + np.arange(len(pages)),
        id=ids,
        kept=kept,
        is_pinned=(matches != NO_MATCH) & old.pages.is_pinned[matches],
        position=np.where(matches == NO_MATCH, positions[pages.position], old.pages.position[matches]),
    )


def _with_vectors_and_shared_topics(state: State, arrived: Ints, is_new_text: Bools) -> State:
    """The new pages get their vectors, and copies among them the topic of their original."""
    if not len(arrived):
        return state
    assert state.model is not None
    pages = state.pages
    vectors = state.index.vectors.copy()
    vectors[arrived] = to_bytes(state.model.vectors(state.model.transform(pages, state.index, arrived)))
    fresh = arrived[is_new_text]
    originals = state.index.originals[fresh]
    pages = pages.with_values(fresh, topic=pages.topic[originals], subtopic=pages.subtopic[originals])
    return state.replace(pages=pages, index=state.index.replace(vectors=vectors))
