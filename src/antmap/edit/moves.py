"""Moving pages by hand, and finding the pages that would follow them."""

from collections.abc import Mapping

import numpy as np

from antmap.common.arrays import Ints, unit_rows
from antmap.common.errors import UsageError
from antmap.edit.cells import with_cells
from antmap.edit.commit import commit
from antmap.edit.relabel import relabelled
from antmap.pipeline.describe import Changed
from antmap.pipeline.grouping import with_model
from antmap.records.history import Change
from antmap.records.outcomes import Moved
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey, checked_name, find_topic, topics_named
from antmap.search.cosines import cosines
from antmap.store.state import State

# The pages most like the moved ones are tried first, and no more once next to none of a batch follows.
_CANDIDATES_AT_ONCE = 500
_NEXT_TO_NONE = 5


def move(
    old: State, ids: list[str], to: int | str | None, new: str | None, with_followers: bool
) -> tuple[State, Moved]:
    if (to is None) == (new is None):
        raise UsageError("give either the topic to move to, or the name of a new one")
    if not ids:
        raise UsageError("give the id of at least one page to move")
    rows = np.unique([old.row_of(id) for id in ids])
    target = _target(old, to, new)
    old = with_model(old)
    state = _moved(old, rows, target)
    followers = _followers(old, state, rows)
    if with_followers and len(followers):
        rows = np.concatenate([rows, followers])
        state = _moved(old, np.sort(rows), target)
        followers = _followers(old, state, rows)
    key = (int(state.pages.topic[rows[0]]), NO_SUBTOPIC) if isinstance(target, str) else target
    topic = next(topic for topic in state.topics if topic.key == key)
    return state, Moved(topic, state.pages.id[rows].tolist(), state.pages.id[followers].tolist())


def _target(state: State, to: int | str | None, new: str | None) -> TopicKey | str:
    if to is not None:
        topic = find_topic([*state.topics, *state.gaps], to)
        return topic.key if topic.pages else topic.name
    name = checked_name(new or "")
    if same := topics_named(state.main_topics, name):
        raise UsageError(f"topic {same[0].number} is named {same[0].name!r} already; move the pages to that one")
    return name


def _moved(old: State, rows: Ints, target: TopicKey | str) -> State:
    if (
        not isinstance(target, str)
        and np.isin(rows, old.pages.rows_in(target)).all()
        and old.pages.is_pinned[rows].all()
    ):
        return old
    state, changed = with_moves(old, {target: rows})
    topic, subtopic = (int(state.pages.topic[rows[0]]), NO_SUBTOPIC) if isinstance(target, str) else target
    number = Topic(topic, None if subtopic == NO_SUBTOPIC else subtopic).number
    change = Change("move", {"topic": number, "pages": state.pages.id[rows].tolist()})
    return commit(old, state, change, changed)


def with_moves(state: State, moves: Mapping[TopicKey | str, Ints], *, is_by_hand: bool = True) -> tuple[State, Changed]:
    """Pages in other topics, on free cells there. No other page changes its topic or its cell.

    A key is a subtopic; or a topic, for its nearest subtopic; or the name of a new topic, or of a gap.
    Pages that are not moved by hand are not pinned, and keep their cells within their topic.
    """
    state = with_model(state)
    topics = state.pages.topic.copy()
    subtopics = state.pages.subtopic.copy()
    for target, rows in moves.items():
        if isinstance(target, str):
            state, number = _with_new_topic(state, checked_name(target))
            topics[rows] = number
            subtopics[rows] = NO_SUBTOPIC
        else:
            topics[rows] = target[0]
            subtopics[rows] = _nearest_subtopics(state, rows, target[0]) if target[1] == NO_SUBTOPIC else target[1]
    has_cell = topics == state.pages.topic
    if is_by_hand:
        has_cell &= subtopics == state.pages.subtopic
    rows = np.concatenate(list(moves.values()))
    state, changed = relabelled(state, rows, topics[rows], subtopics[rows])
    pages = with_cells(state.pages, state.index.vectors, has_cell)
    return state.replace(pages=pages.with_values(rows, is_pinned=True) if is_by_hand else pages), changed


def _with_new_topic(state: State, name: str) -> tuple[State, int]:
    gap = next(iter(topics_named(state.gaps, name)), None)
    topic = gap or Topic(state.topics_ever, name=name, is_renamed=True, is_made_by_hand=True)
    state = state.replace(topics=[*state.topics, topic], topics_ever=max(state.topics_ever, topic.topic + 1))
    return state.replace(gaps=[other for other in state.gaps if other is not gap]), topic.topic


def _nearest_subtopics(state: State, rows: Ints, topic: int) -> Ints:
    """A page that is in the topic already keeps its subtopic."""
    assert state.model is not None
    joined = state.model.transform(state.pages, state.index, rows).joined
    nearest = state.model.centres.nearest_subtopics(joined, np.full(len(rows), topic))
    return np.where(state.pages.topic[rows] == topic, state.pages.subtopic[rows], nearest)


def _followers(old: State, new: State, moved: Ints) -> Ints:
    """The copies and translations of the moved pages, and the pages that only since the move belong with them.

    The most alike come first. None was placed by hand.
    """
    assert old.model is not None
    assert new.model is not None
    pages = new.pages
    topic = pages.topic[moved[0]]
    is_free = (pages.topic != topic) & ~pages.is_pinned
    is_kin = np.isin(old.index.originals, old.index.originals[moved])
    found = [np.flatnonzero(is_free & is_kin)]
    others = np.flatnonzero(is_free & ~is_kin & ~pages.is_listing)
    vectors = new.index.vectors
    likeness = cosines(vectors, unit_rows(vectors[moved]).sum(axis=0))[others]
    others = others[np.argsort(-likeness, kind="stable")]
    for start in range(0, len(others), _CANDIDATES_AT_ONCE):
        candidates = others[start : start + _CANDIDATES_AT_ONCE]
        rows = new.model.transform(pages, new.index, new.index.originals[candidates])
        found.append(candidates[(new.model.predict(rows) == topic) & (old.model.predict(rows) != topic)])
        if len(found[-1]) < _NEXT_TO_NONE:
            break
    return np.concatenate(found)
