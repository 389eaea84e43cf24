"""What the last `add` changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from antmap.audit.redirects import are_gone
from antmap.common.arrays import Ints, Objects, objects
from antmap.records.findings import PageChange
from antmap.records.history import Change
from antmap.store.state import State
from antmap.text.pieces import words_in

NEW = "new"
CHANGED = "changed"
GONE = "gone"
KINDS = (NEW, CHANGED, GONE)


def last_add(state: State) -> Change | None:
    return next((change for change in reversed(state.history) if change.command == "add"), None)


def last_changes(state: State) -> Objects:
    """For each page "new", "changed" or "", as of the last `add`."""
    last = last_add(state)
    kinds = dict.fromkeys(last.added, NEW) | dict.fromkeys(last.updated, CHANGED) if last else {}
    return objects(kinds.get(id, "") for id in state.pages.id)


def measure_changes(state: State, earlier: Ints, later: Ints, removed: Ints) -> dict[str, Any]:
    """Details for the history, in the order of its ids. The state still has both versions of each page."""
    pairs = list(zip(earlier.tolist(), later.tolist(), strict=True))
    shares = [_share_changed(state, *pair) for pair in pairs]
    return {
        "shares_changed": shares,
        "parts_changed": [
            ["text"] * (share > 0) + _parts(state, *pair) for share, pair in zip(shares, pairs, strict=True)
        ],
        "topics_of_removed": state.pages.topic[removed].tolist(),
    }


def _share_changed(state: State, old: int, new: int) -> float:
    """The share of the longer version's pairs of neighbouring words that the other lacks. Without texts, of terms."""
    pages = state.pages
    if state.index.fingerprints[old] == state.index.fingerprints[new]:
        return 0.0
    bags: list[Counter[Any]]
    if pages.has_text[old] and pages.has_text[new]:
        texts = [state.texts.read(int(pages.key[page])) for page in (old, new)]
        if texts[0].split() == texts[1].split():
            return 0.0
        bags = [Counter(pairwise(["", *words_in([text]), ""])) for text in texts]
    else:
        rows = (state.index.counts[[page]] for page in (old, new))
        bags = [Counter(dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))) for row in rows]
    share = 1 - (bags[0] & bags[1]).total() / max(bags[0].total(), bags[1].total(), 1)
    return max(round(share, 3), 0.001)  # a new price in a long text is still a change


def _parts(state: State, old: int, new: int) -> list[str]:
    pages = state.pages
    differs = {
        "title": pages.title[old] != pages.title[new],
        "links": not np.array_equal(state.index.links.of(old), state.index.links.of(new)),
        "url": pages.url[old] != pages.url[new],
        "columns": pages.kept[old] != pages.kept[new],
    }
    return [part for part in differs if differs[part]]


def find_changes(state: State) -> list[PageChange]:
    """By topic, and within each the new pages, the changed ones from the most changed, and the gone ones."""
    names: dict[int | None, str] = {topic.topic: topic.name for topic in state.main_topics}
    topics = dict(zip(state.pages.id, state.pages.topic.tolist(), strict=True))
    last = last_add(state) or Change("add", {})
    changes: dict[str, PageChange] = {}

    def note(id: str, kind: str, topic: int | None, share: float | None = 1.0, parts: Sequence[str] = ()) -> None:
        changes[id] = PageChange(id, kind, topic if topic in names else None, names.get(topic, ""), share, list(parts))

    for id, topic in zip(last.removed, _topics_of_removed(state, last), strict=True):
        note(id, GONE, topic)
    for id in filter(topics.__contains__, last.added):
        note(id, NEW, topics[id])
    measures = last.details.get("shares_changed", []), last.details.get("parts_changed", [])
    for id, share, parts in zip_longest(last.updated, *measures):
        if id in topics:
            note(id, CHANGED, topics[id], share, parts or ())
    for id in state.pages.id[are_gone(state)]:
        note(id, GONE, topics[id])
    return sorted(
        changes.values(),
        key=lambda one: (one.topic is None, one.topic, KINDS.index(one.change), -(one.share_changed or 0), one.page),
    )


def _topics_of_removed(state: State, last: Change) -> Iterator[int | None]:
    """They follow a merge. After `regroup` the numbers mean other topics."""
    later = [change for change in state.history if change.revision > last.revision]
    is_regrouped = any(change.command == "regroup" for change in later)
    merges = [change.details["topics"] for change in later if change.command == "merge"]
    merges = [[number for number in merged if isinstance(number, int)] for merged in merges]  # subtopics are text
    for topic in last.details.get("topics_of_removed", [None] * len(last.removed)):
        for merged in merges:
            topic = min(merged) if topic in merged else topic
        yield None if is_regrouped else topic
