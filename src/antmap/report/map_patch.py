"""What turns the data of one served map into that of another. web/edit-patch.js applies it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from antmap.common.arrays import Bools
from antmap.report.colouring import by_change
from antmap.report.layout import lay_out
from antmap.report.web_map import (
    CODED_COLUMNS,
    coded_groups,
    map_data,
    page_groups,
    places,
    spelled,
    tier_of,
    words_and_similar,
)
from antmap.store.state import State

_PATCHED_COLUMNS = (*CODED_COLUMNS, "words", "similar")
_READ_COLUMNS = ("id", "url", "title", "excerpt", "word_count", "kept")  # no edit changes them, but `add` may


def _differs(old: State, new: State, stays: Bools, names: Sequence[str]) -> Bools:
    """For each page of the new state."""
    differs = np.zeros(len(new.pages), bool)
    for name in names:
        if getattr(old.pages, name) is not getattr(new.pages, name):
            differs |= getattr(old.pages, name)[stays] != getattr(new.pages, name)
    return differs


def _has_no_new_contents(old: State, new: State) -> bool:
    stays = np.isin(old.pages.key, new.pages.key)
    if stays.sum() < len(new.pages) or tier_of(old) != tier_of(new):
        return False
    has_same_links = not stays.all() or np.array_equal(old.index.edges.targets, new.index.edges.targets)
    return has_same_links and not _differs(old, new, stays, _READ_COLUMNS).any()


def map_patch(old: State | None, new: State) -> dict[str, Any]:
    """`whole` replaces keys of the data. `gone` are old pages; `rows` are new ones, which have new `values`."""
    layout = lay_out(new)
    if old is None or not _has_no_new_contents(old, new):
        return {"whole": map_data(new, layout, None, served=True), "gone": [], "rows": [], "values": {}}
    stays = np.isin(old.pages.key, new.pages.key)
    rows = np.flatnonzero(_differs(old, new, stays, _PATCHED_COLUMNS))
    changed = new.pages.take(rows)
    whole = places(new, layout) | {"revision": new.revision, "changes": coded_groups(by_change(new))}
    if not stays.all() or _differs(old, new, stays, ("date", "published")).any():
        whole["groups"] = page_groups(new.pages)
    return {
        "whole": whole,
        "gone": np.flatnonzero(~stays).tolist(),
        "rows": rows.tolist(),
        "values": {name: spelled(changed, name) for name in CODED_COLUMNS} | words_and_similar(new, changed),
    }
