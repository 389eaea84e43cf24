"""Which pages go into an export: by topic, without copies, or as a balanced sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Ints, members
from antmap.common.errors import UsageError
from antmap.common.settings import check_whole
from antmap.records.pages import Pages
from antmap.records.topics import find_topic
from antmap.store.state import State

_LEFT_OUT = -1


@dataclass(frozen=True, kw_only=True)
class Selection:
    topics: Sequence[int | str] = ()  # all, if there are none
    without_topics: Sequence[int | str] = ()
    no_copies: bool = False
    sample: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("the size of a sample", self.sample, 1)
        check_whole("the seed", self.seed, 0)

    @property
    def is_everything(self) -> bool:
        return not (self.topics or self.without_topics or self.no_copies or self.sample)


def select(state: State, selection: Selection) -> Ints:
    """Rows of the pages, in the order of the input."""
    pages = state.pages
    # A sample is shared out among the topics and subtopics that were asked for.
    groups = np.full(len(pages), _LEFT_OUT) if selection.topics else pages.topic.copy()
    for place, key in enumerate(sorted({find_topic(state.topics, number).key for number in selection.topics})):
        groups[pages.rows_in(key)] = place
    for number in selection.without_topics:
        groups[pages.rows_in(find_topic(state.topics, number).key)] = _LEFT_OUT
    rows: Ints = np.flatnonzero(groups != _LEFT_OUT)
    if selection.no_copies:
        rows = _without_copies(state, rows)
    if not len(rows):
        raise UsageError("these options leave no page to export")
    if selection.sample:
        rows = _sample(pages, [rows[group] for group in members(groups[rows])], selection.sample, selection.seed)
    return rows[np.argsort(pages.position[rows])]


def _without_copies(state: State, rows: Ints) -> Ints:
    """One of each set of copies: the page that the others are copies of, if that is among these."""
    pages = state.pages
    by_rank = rows[np.lexsort((pages.position[rows], pages.duplicate_of[rows] != ""))]
    sets = np.arange(len(pages))
    copies = np.flatnonzero(pages.duplicate_of != "")
    sets[copies] = [state.row_of(id) for id in pages.duplicate_of[copies]]
    return np.sort(by_rank[np.unique(sets[by_rank], return_index=True)[1]])


def equal_shares(sizes: Ints, total: int) -> Ints:
    """What small groups cannot give, the others make up. The largest give one more where it does not come out even."""
    shares = np.zeros(len(sizes), np.int64)
    left = total
    for place, group in enumerate(np.argsort(sizes, kind="stable").tolist()):
        shares[group] = min(sizes[group], left // (len(sizes) - place))
        left -= shares[group]
    return shares


def _sample(pages: Pages, groups: list[Ints], total: int, seed: int) -> Ints:
    """Each group is cut into as many runs of similar pages as it has a share, and one page is drawn from each run."""
    random = np.random.default_rng(seed)
    drawn = []
    for rows, share in zip(groups, equal_shares(np.array(list(map(len, groups))), total).tolist(), strict=True):
        if share:
            ends = np.arange(share + 1) * len(rows) // share
            drawn.append(_in_map_order(pages, rows, share)[random.integers(ends[:-1], ends[1:])])
    return np.concatenate(drawn)


def _in_map_order(pages: Pages, rows: Ints, runs: int) -> Ints:
    """By subtopic, and there in strips so wide that each of some runs is about a square of the map."""
    strips = pages.x[rows] // max(round(np.sqrt(len(rows) / runs)), 1)
    return rows[np.lexsort((pages.x[rows], np.where(strips % 2, -1, 1) * pages.y[rows], strips, pages.subtopic[rows]))]
