"""Taking in pages.csv, topics.csv or the workbook as somebody has edited it."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from antmap.common.arrays import Ints
from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.wording import first_few
from antmap.edit.apply.plan import Plan
from antmap.edit.apply.sheets import read_edited
from antmap.edit.apply.targets import Target
from antmap.edit.commit import commit
from antmap.edit.moves import with_moves
from antmap.edit.topics import with_name
from antmap.pipeline.describe import Changed
from antmap.records.applied import Applied, PageMove, Renaming
from antmap.records.history import Change
from antmap.records.kept import kept_headings
from antmap.records.topics import Topic, name_key
from antmap.store.state import State


def apply_file(old: State, path: Path) -> tuple[State, Applied]:
    """All of the file's edits as one change, or none of them."""
    plan = Plan(old, read_edited(path, set(kept_headings(old.pages.kept).values())))
    if plan.refusals:
        raise UsageError(f"nothing of {path} was applied. {plan.refusals}")
    if plan.emptied:
        message = f"rows with an empty topic or name change nothing ({len(plan.emptied):,}): {first_few(plan.emptied)}"
        warnings.warn(message, AntmapWarning, stacklevel=3)
    if not plan.names and not plan.moves:
        return old, Applied([], [], [])

    state = old
    renamed = [topic for topic in old.topics if topic.key in plan.names]
    for topic in renamed:
        state = with_name(state, topic, plan.names[topic.key])
    changed = Changed()
    if plan.moves:
        state, changed = with_moves(state, _by_target(old, plan.moves))
    rows = sorted(map(old.row_of, plan.moves), key=old.pages.position.__getitem__)
    moved = [PageMove(old.pages.id[row], _number(old, row), _number(state, row)) for row in rows]
    details = {
        "file": path.name.encode(errors="replace").decode(),
        "pages": [move.id for move in moved],
        "names": {topic.number: plan.names[topic.key] for topic in renamed},
    }
    state = commit(old, state, Change("apply", details), changed)
    numbers = {topic.topic for topic in old.topics}
    renamings = [Renaming(topic.number, topic.name, plan.names[topic.key]) for topic in renamed]
    return state, Applied(moved, renamings, [topic for topic in state.main_topics if topic.topic not in numbers])


def _by_target(state: State, moves: Mapping[str, Target]) -> dict[Target, Ints]:
    """In an order that the rows' order does not affect. A new name is spelled as most of its rows spell it."""
    spellings = Counter(target for target in moves.values() if isinstance(target, str))
    usual = {
        name_key(name): name for name in sorted(spellings, key=lambda name: (spellings[name], not name.islower(), name))
    }
    rows = defaultdict(list)
    for id, target in moves.items():
        rows[usual[name_key(target)] if isinstance(target, str) else target].append(state.row_of(id))
    return {target: np.sort(rows[target]) for target in sorted(rows, key=lambda target: str(target).casefold())}


def _number(state: State, row: int) -> str:
    [subtopic] = state.pages.take(np.array([row])).values("subtopic", ())
    return Topic(int(state.pages.topic[row]), subtopic).number
