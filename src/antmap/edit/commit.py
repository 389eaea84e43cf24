"""How every edit ends."""

import warnings
from dataclasses import replace

from antmap.common.errors import AntmapWarning
from antmap.pipeline.describe import Changed, describe
from antmap.records.history import Change
from antmap.report.colours import with_colours
from antmap.store.state import State


def commit(old: State, state: State, change: Change, changed: Changed) -> State:
    """Work out what follows from an edit that has made `state` of `old`, and enter it in the history."""
    described = describe(state, changed)
    left = {topic.key for topic in described.topics}
    emptied = [topic for topic in state.topics if topic.is_renamed and topic.key not in left]
    for topic in emptied:
        fate = f"{topic.name!r} is now a gap" if topic.is_category else f"the name {topic.name!r} is gone"
        warnings.warn(f"topic {topic.number} has no page left, so {fate}", AntmapWarning, stacklevel=5)
    if gaps := [topic.as_gap() for topic in emptied if topic.is_category]:
        described = described.replace(gaps=sorted([*state.gaps, *gaps], key=lambda gap: gap.topic))
    revision = max([old.revision, *(step.revision for step in old.steps)]) + 1
    return with_colours(described).replace(history=[*state.history, replace(change, revision=revision)]).following(old)
