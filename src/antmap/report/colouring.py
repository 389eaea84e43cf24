"""What a figure's colours stand for: a colour for each page, and the rows of the legend."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antmap.audit.changes import last_changes
from antmap.common.arrays import Ints
from antmap.report.colours import BLANK_COLOUR, PALETTE, RAMP_STEPS, RARE_COLOUR, SAFE_COLOURS, ramp_colour
from antmap.report.groups import Grouper, Groups, grouped, groups_by
from antmap.store.state import State


@dataclass(frozen=True)
class Colouring:
    groups: Groups
    colours: list[str]  # for each group


def by_change(state: State) -> Groups:
    """By what the last `add` did."""
    groups = grouped("last add", last_changes(state), lambda kinds: sorted(kinds, reverse=True))
    return replace(groups, labels=groups.labels[: groups.valued] + ["unchanged"] * groups.has_blank, is_ordered=False)


def _by_number(heading: str, numbers: list[float]) -> Groups:
    return grouped(heading, map(str, numbers), lambda spelled: sorted(spelled, key=float))


def _in_steps(groups: Groups) -> Groups:
    """Ordered groups, joined into the steps of a ramp by the rule of web/colours.js: about as many pages in each."""
    sizes = groups.sizes[: groups.valued]
    filled = np.flatnonzero(sizes).tolist()
    steps: list[list[int]] = []
    left = int(sizes.sum())
    room = 0.0
    for group in filled:
        if room <= 0 or len(filled) <= RAMP_STEPS:
            room = left / (RAMP_STEPS - len(steps))
            steps.append([])
        steps[-1].append(group)
        room -= sizes[group]
        left -= sizes[group]
    places: Ints = np.full(len(groups.labels), len(steps))
    for place, step in enumerate(steps):
        places[step] = place
    labels = [" to ".join(dict.fromkeys((groups.labels[step[0]], groups.labels[step[-1]]))) for step in steps]
    return replace(groups, labels=labels + groups.labels[groups.valued :], codes=places[groups.codes])


def colouring_by(state: State, by: str) -> Colouring | None:
    """By all that `tabulate` knows, and by what else the map offers. None stands for the topics' own colours."""
    if by.lower() == "topic":
        return None
    pages = state.pages
    more: dict[str, Grouper] = {
        "confidence": lambda: _by_number("confidence", pages.confidence.tolist()),
        "length": lambda: _by_number("length in words", pages.word_count.tolist()),
        "flags": lambda: grouped("flags", map("; ".join, pages.flags)),
        "date": lambda: grouped("date", (date[:10] for date in pages.date), sorted),
        "published": lambda: grouped("published", (date[:10] for date in pages.published), sorted),
        "change": partial(by_change, state),
    }
    whole = groups_by(pages, by, more)
    if whole.is_ordered:
        groups = _in_steps(whole)
        colours = [ramp_colour(step / max(groups.valued - 1, 1)) for step in range(groups.valued)]
    else:
        groups = whole.largest(SAFE_COLOURS)
        colours = [*PALETTE[:SAFE_COLOURS], RARE_COLOUR][: groups.valued]
    return Colouring(groups, colours + [BLANK_COLOUR] * groups.has_blank)
