"""How every edit ends."""

from antmap.pipeline.describe import Changed, describe
from antmap.records.history import Change
from antmap.store.state import State


def commit(state: State, change: Change, changed: Changed) -> State:
    """Work out what follows from an edit, and enter it in the history."""
    return describe(state, changed).replace(history=[*state.history, change])
