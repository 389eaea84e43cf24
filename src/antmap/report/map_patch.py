"""What turns the data of one served map into that of another. web/edit-patch.js applies it."""

from typing import Any

import numpy as np

from antmap.report.layout import lay_out
from antmap.report.web_map import CODED_COLUMNS, map_data, places, spelled, tier_of, words_and_similar
from antmap.store.state import State

_PATCHED_COLUMNS = (*CODED_COLUMNS, "words", "similar")


def _has_same_contents(old: State, new: State) -> bool:
    """Whether the new state's pages were all read for the old one. Taking pages away leaves the vocabulary alone."""
    return old.index.vocabulary is new.index.vocabulary and bool(np.isin(new.pages.key, old.pages.key).all())


def map_patch(old: State | None, new: State) -> dict[str, Any]:
    """`whole` replaces keys of the data. `gone` are old pages; `rows` are new ones, which have new `values`."""
    layout = lay_out(new)
    if old is None or tier_of(old) != tier_of(new) or not _has_same_contents(old, new):
        return {"whole": map_data(new, layout, None, served=True), "gone": [], "rows": [], "values": {}}
    stays = np.isin(old.pages.key, new.pages.key)
    is_changed = np.zeros(len(new.pages), bool)
    for name in _PATCHED_COLUMNS:
        if getattr(old.pages, name) is not getattr(new.pages, name):
            is_changed |= getattr(old.pages, name)[stays] != getattr(new.pages, name)
    rows = np.flatnonzero(is_changed)
    changed = new.pages.take(rows)
    return {
        "whole": places(new, layout),
        "gone": np.flatnonzero(~stays).tolist(),
        "rows": rows.tolist(),
        "values": {name: spelled(changed, name) for name in CODED_COLUMNS} | words_and_similar(new, changed),
    }
