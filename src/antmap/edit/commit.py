"""How every edit ends."""

import warnings

from antmap.common.errors import AntmapWarning
from antmap.pipeline.describe import Changed, describe
from antmap.records.history import Change
from antmap.report.colours import with_colours
from antmap.store.state import State


def commit(old: State, state: State, change: Change, changed: Changed) -> State:
    """Work out what follows from an edit that has made `state` of `old`, and enter it in the history."""
    described = describe(state, changed)
    left = {topic.key for topic in described.topics}
    for topic in state.topics:
        if topic.is_renamed and topic.key not in left:
            message = f"topic {topic.number} has no page left, so the name {topic.name!r} is gone"
            warnings.warn(message, AntmapWarning, stacklevel=5)
    return with_colours(described).replace(history=[*state.history, change])
