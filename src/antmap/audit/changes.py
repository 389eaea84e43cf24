"""What the last `add` changed."""

from antmap.common.arrays import Objects, objects
from antmap.store.state import State

NEW = "new"
CHANGED = "changed"


def last_changes(state: State) -> Objects:
    """For each page "new", "changed" or "", as of the last `add`."""
    last = next((change for change in reversed(state.history) if change.command == "add"), None)
    kinds = dict.fromkeys(last.added, NEW) | dict.fromkeys(last.updated, CHANGED) if last else {}
    return objects(kinds.get(id, "") for id in state.pages.id)
