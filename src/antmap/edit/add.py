"""Adding pages to an atlas. The old ones keep their cells, topics and names."""

import hashlib
from dataclasses import dataclass

import numpy as np

from antmap.audit.flags import OFF_TOPIC
from antmap.common.arrays import Bools, Floats, Ints, objects, to_bytes
from antmap.common.errors import AntmapError
from antmap.common.page import Skip
from antmap.common.progress import Progress
from antmap.edit.cells import with_cells
from antmap.edit.commit import commit
from antmap.edit.new_topics import found_topics
from antmap.pipeline.describe import Changed
from antmap.pipeline.matching import NO_MATCH, Adopted, unused
from antmap.pipeline.predict import Labelled, Predictor
from antmap.reading.gather import no_pages
from antmap.reading.pile import Pile
from antmap.records.history import Change
from antmap.records.outcomes import SKIPPED, Growth
from antmap.records.pages import Pages
from antmap.records.topics import NO_SUBTOPIC
from antmap.store.state import State
from antmap.text.copies import find_originals, first_with_same


@dataclass(frozen=True)
class _Plan:
    """What becomes of the pages that were read, by their rows there, and which of the atlas's pages go."""

    unchanged: Ints  # they say the same as their match
    older: Ints  # they were captured before their match
    incoming: Ints  # all others
    removed: Ints


def add_pile(
    old: State, pile: Pile, prune: bool, vectors: Floats | None, jobs: int | None, progress: Progress
) -> tuple[State, Growth]:
    if old.settings.paper:
        raise AntmapError(
            "an atlas of the paper's method cannot grow, as its walk sorts all pages at once; cluster anew"
        )
    predictor = Predictor(old)
    read = predictor.read(pile, vectors is not None, jobs, progress, for_adding=True)
    if not read.pages:
        raise no_pages(read.ledger)
    if prune and any(notice.is_warning for notice in read.ledger.notices):
        raise AntmapError(
            "part of the source could not be read, so its pages may only seem to have vanished; add without --prune"
        )
    new = predictor.label(read, vectors, progress, for_adding=True)
    old = predictor.state
    plan = _plan(old, new, prune)
    state = _refresh_unchanged(old, new, plan.unchanged).replace(skipped=_skips(old.skipped, new.adopted))
    change = Change("add", {})
    if len(plan.incoming) or len(plan.removed):
        progress("Placing", 0, None)
        state = _take_in(state, new, plan)
        change = state.history[-1]

    arrived = state.pages.take(np.arange(len(state.pages) - len(plan.incoming), len(state.pages)))
    topics = old.pages.topic[new.matches]
    topics[plan.incoming] = arrived.topic
    labels = np.full(read.ledger.inputs, SKIPPED)
    labels[new.pages.position] = topics
    return state, Growth(
        added=list(change.added),
        updated=list(change.updated),
        removed=list(change.removed),
        unchanged=len(plan.unchanged),
        older=old.pages.id[new.matches[plan.older]].tolist(),
        off_topic=[id for id, flags in zip(arrived.id, arrived.flags, strict=True) if OFF_TOPIC in flags],
        new_topics=[topic for topic in state.main_topics if topic.topic >= old.topics_ever],
        skipped=new.adopted.skipped,
        notes=read.ledger.notes,
        labels=labels.tolist(),
    )


def _plan(old: State, new: Labelled, prune: bool) -> _Plan:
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
    is_gone = np.isin(old.index.sources, new.index.sources) & prune
    is_gone[new.matches[matched]] = False
    return _Plan(*map(np.flatnonzero, (is_unchanged, is_older, ~is_unchanged & ~is_older, is_gone)))


def _refresh_unchanged(state: State, new: Labelled, unchanged: Ints) -> State:
    """An unchanged page takes the later date, and its text if the atlas lacks that."""
    matches = new.matches[unchanged]
    pages = state.pages.with_values(matches, date=np.maximum(state.pages.date[matches], new.pages.date[unchanged]))
    gains_text = new.pages.has_text[unchanged] & ~pages.has_text[matches]
    state = state.replace(pages=pages.with_values(matches[gains_text], has_text=True))
    return _with_texts(state, matches[gains_text], new, unchanged[gains_text])


def _with_texts(state: State, pages: Ints, new: Labelled, rows: Ints) -> State:
    corpus = new.adopted.corpus
    keys = state.pages.key[pages].tolist()
    return state.replace(texts=state.texts.with_spooled(corpus.spool, keys, corpus.text_numbers[rows].tolist()))


def _skips(known: list[Skip], new: Adopted) -> list[Skip]:
    """What a source skips now replaces what it skipped before."""
    names = tuple(f"{source.name}/" for source in new.corpus.sources)
    others = [skip for skip in known if not f"{skip.source}/".startswith(names)]
    return known if set(known) == {*others, *new.skipped} else others + new.skipped


def _take_in(old: State, new: Labelled, plan: _Plan) -> State:
    """Put the incoming pages after the old ones, let them form new topics, and drop the pages that go."""
    matches = new.matches[plan.incoming]
    is_update = matches != NO_MATCH
    state = _appended(old, new, plan.incoming)
    arrived = np.arange(len(old.pages), len(state.pages))
    is_new_text = new.copy_of[plan.incoming] == NO_MATCH
    state = found_topics(state, arrived[is_new_text & (state.index.originals[arrived] == arrived)])
    state = _with_vectors_and_shared_topics(state, arrived, is_new_text)

    # A page that replaces another in the same subtopic takes its cell.
    pages = state.pages
    stays = is_update & (pages.topic[arrived] == pages.topic[matches])
    stays &= pages.subtopic[arrived] == pages.subtopic[matches]
    pages = pages.with_values(arrived[stays], x=pages.x[matches[stays]], y=pages.y[matches[stays]])
    has_cell = np.concatenate([np.ones(len(old.pages), bool), stays])
    kept = np.delete(np.arange(len(pages)), np.concatenate([plan.removed, matches[is_update]]))
    index = state.index.take(kept)
    state = state.replace(pages=with_cells(pages.take(kept), index.vectors, has_cell[kept]), index=index)

    change = Change(
        "add",
        {
            "incoming": len(arrived),
            "removed": len(plan.removed),
            "stamp": hashlib.sha256(index.fingerprints.tobytes()).hexdigest()[:8],  # tells it from others of its size
        },
        added=pages.id[arrived[~is_update]].tolist(),
        updated=pages.id[arrived[is_update]].tolist(),
        removed=pages.id[plan.removed].tolist(),
    )
    changed = Changed(
        new_pages=np.arange(len(kept) - len(arrived), len(kept)),
        topics=[(topic, NO_SUBTOPIC) for topic in range(old.topics_ever, state.topics_ever)],
        has_lost_pages=len(kept) < len(pages),
    )
    return commit(state, change, changed)


def _appended(old: State, new: Labelled, incoming: Ints) -> State:
    """The atlas with the incoming pages at its end, and still with those that they replace."""
    corpus = new.adopted.corpus
    copy_of = new.copy_of[incoming]
    is_copy = copy_of != NO_MATCH
    index = old.index.followed_by(
        new.index.take(incoming).replace(
            vectors=np.zeros((len(incoming), old.index.vectors.shape[1]), np.int8),
            is_fitted=is_copy & old.index.is_fitted[copy_of],
        )
    )
    originals = index.originals.copy()
    arrived = np.arange(len(old.pages), len(originals))
    originals[arrived[is_copy]] = old.index.originals[copy_of[is_copy]]
    fresh = arrived[~is_copy]
    if len(fresh):
        originals[fresh] = fresh[find_originals(index.fingerprints[fresh], index.sketches[fresh])]
    state = old.replace(
        pages=old.pages.followed_by(_with_identities(old, new.pages.take(incoming), new.matches[incoming])),
        index=index.replace(originals=first_with_same(originals)),
        sources=new.adopted.all_sources,
        rules=corpus.rules,
        inputs=old.inputs + corpus.ledger.inputs,
    )
    return _with_texts(state, arrived, new, incoming) if old.settings.keep_text else state


def _with_identities(old: State, new: Pages, matches: Ints) -> Pages:
    """A page that replaces another takes its id and its place among the inputs. No old id changes."""
    taken = set(old.pages.id)
    ids = []
    kept = []
    for page, was in enumerate(matches.tolist()):
        if was == NO_MATCH:
            ids.append(unused(new.id[page], taken, new.source[page]))
            kept.append(new.kept[page])
        else:
            ids.append(old.pages.id[was])
            kept.append(old.pages.kept[was] | new.kept[page])
    return new.replace(
        key=old.pages.key[-1] + 1 + np.arange(len(new)),
        id=objects(ids),
        kept=objects(kept),
        position=np.where(matches == NO_MATCH, old.inputs + new.position, old.pages.position[matches]),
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
