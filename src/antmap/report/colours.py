"""A colour for each topic: unlike its neighbours', not repeated nearby, and kept for as long as the topic lives."""

from dataclasses import replace

import numpy as np

from antmap.common.arrays import Floats, Ints, members
from antmap.report.colour_vision import least_differences
from antmap.store.state import State

# Paul Tol's and Okabe and Ito's hues, which readers with the common kinds of colour blindness can tell apart.
PALETTE = (
    *("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377"),
    *("#ee7733", "#44aa99", "#8877cc", "#999933", "#cc99bb", "#997755"),
)
SAFE_COLOURS = 6  # the first of them, which all such readers tell apart even as single tiles
RARE_COLOUR = "#a6a6a6"
BLANK_COLOUR = "#d9dbde"
# Lightness rises steadily from blue to yellow, so the order shows without colour vision too.
RAMP = ((52, 63, 140), (42, 122, 150), (88, 178, 120), (238, 214, 70))
RAMP_STEPS = 7  # more could not be told apart, nor found in the legend
_EASILY_CONFUSED = 15  # a difference in CIELAB, as between the two yellows
# Both are against 1, which is the cost of the very colour that a neighbour has.
_COST_OF_REPEATING = 0.4
_COST_OF_DARKER = 0.15
_ROUNDS = 3  # the first topics choose blindly, and again when the others have chosen


def nth_colour(number: int) -> str:
    """Past its end the palette starts again, darker each time."""
    turn, place = divmod(number, len(PALETTE))
    return "#" + bytes(round(channel * 0.75**turn) for channel in bytes.fromhex(PALETTE[place][1:])).hex()


TOPIC_COLOURS = [nth_colour(number) for number in range(2 * len(PALETTE))]


def ramp_colour(share: float) -> str:
    stops = np.linspace(0, 1, len(RAMP))
    return "#" + bytes(round(np.interp(share, stops, channel)) for channel in zip(*RAMP, strict=True)).hex()


def _resemblance() -> Floats:
    """Between each two of the colours, from 0 to 1, for the reader who confuses them most."""
    resemblance: Floats = np.exp(-np.square(least_differences(TOPIC_COLOURS) / _EASILY_CONFUSED))
    return resemblance


def _nearness(cells: Ints, labels: Ints) -> Floats:
    """Between each two labels, taken as discs: 1 if they touch, and less with each island that would fit between."""
    groups = members(labels)
    centres = np.array([cells[pages].mean(axis=0) for pages in groups])
    radii = np.array([np.sqrt(2 * cells[pages].var(axis=0).sum()) for pages in groups]) + 2  # with their shores
    gaps = np.maximum(np.linalg.norm(centres[:, None] - centres, axis=2) - radii[:, None] - radii, 0)
    nearness: Floats = (1 + np.square(gaps / radii.mean())) ** -2
    np.fill_diagonal(nearness, 0)
    return nearness


def with_colours(state: State) -> State:
    """The state with a colour for each topic that has none yet."""
    topics = state.main_topics
    waiting = [place for place, topic in enumerate(topics) if not topic.colour]
    if not waiting:
        return state
    nearness = _nearness(state.pages.cells, np.searchsorted([topic.topic for topic in topics], state.pages.topic))
    resemblance = _resemblance()
    is_darker = np.arange(len(TOPIC_COLOURS)) >= len(PALETTE)
    worn = np.array([[topic.colour == colour for colour in TOPIC_COLOURS] for topic in topics], float)
    for place in waiting * _ROUNDS:
        worn[place] = 0
        costs = nearness[place] @ worn @ resemblance + _COST_OF_DARKER * is_darker
        costs += np.sqrt(nearness[place]) @ worn  # the very same colour is noticed from farther away
        uses = worn.sum(axis=0)
        costs += _COST_OF_REPEATING * (uses + (resemblance * (uses > 0)).max(axis=1))  # they meet in the legend
        worn[place, costs.argmin()] = 1
    chosen = {topics[place].key: TOPIC_COLOURS[worn[place].argmax()] for place in waiting}
    return state.replace(topics=[replace(topic, colour=chosen.get(topic.key, topic.colour)) for topic in state.topics])
