"""An option for every constant of the paper's method."""

from collections.abc import Collection
from typing import Any, Literal

import click

from antmap.cli.options import Decorator, headed, together
from antmap.common.errors import UsageError
from antmap.common.settings import DISTANCES, EDGES, FOLDINGS, WEIGHTS, PaperSettings

_VECTORS = "The paper's method: vectors"
_WALK = "The paper's method: the walk"
_MODIFICATIONS = "The paper's method: modifications"
_CLUSTERS = "The paper's method: clusters"
_SWITCH = "on or off"

# The name of a setting, its heading, its type or its choices, and its help.
_OPTIONS: tuple[tuple[str, str, Any, str], ...] = (
    ("weights", _VECTORS, WEIGHTS, "Equations 1 to 3."),
    ("unit_length", _VECTORS, _SWITCH, "Scale each page's weights to unit length, which the paper does not."),
    ("dimensions", _VECTORS, "N|all", "k of equation 5, or all for no LSI."),
    ("folding", _VECTORS, FOLDINGS, "Equation 6 times Sigma as printed, without it, or times its inverse."),
    ("distance", _VECTORS, DISTANCES, "Euclidean, or 1 - cosine."),
    ("alpha", _WALK, float, "The scale of equation 7, as a multiple of the mean distance."),
    ("window", _WALK, int, "s of equation 7; odd."),
    ("k1", _WALK, float, "Of equation 8."),
    ("k2", _WALK, float, "Of equation 9."),
    ("cells_per_page", _WALK, float, "The size of the grid."),
    ("edges", _WALK, EDGES, "Whether the grid ends or wraps around."),
    ("ants", _WALK, int, "The number of ants."),
    ("steps", _WALK, int, "Steps of all ants together, for each page."),
    ("speeds", _MODIFICATIONS, _SWITCH, "Ants of different speeds (equation 10)."),
    ("max_speed", _MODIFICATIONS, int, "v max."),
    ("memory", _MODIFICATIONS, _SWITCH, "Short-term memory."),
    ("memory_size", _MODIFICATIONS, int, "m, the drops that an ant remembers."),
    ("switches", _MODIFICATIONS, _SWITCH, "Behavioural switches."),
    ("switch_after", _MODIFICATIONS, int, "Idle steps before an ant starts to destroy."),
    ("kmeans_starts", _CLUSTERS, int, "Starts of k-means on the grid; the best counts."),
    ("heap_size", _CLUSTERS, int, "Touching pages that make a heap. Without --topics, heaps are counted."),
)
_NEEDS = {"max_speed": "speeds", "memory_size": "memory", "switch_after": "switches"}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_dimensions(text: str) -> int | Literal["all"]:
    if text.strip().lower() == "all":
        return "all"
    if not text.strip().isdecimal() or not int(text):
        raise UsageError(f"dimensions must be a whole number of 1 or more, or all, not {text!r}")
    return int(text)


def paper_options(without: Collection[str] = ()) -> Decorator:
    def option(name: str, heading: str, kind: Any, text: str) -> Decorator:
        default = getattr(PaperSettings, name)
        flag = _flag(name)
        if kind == _SWITCH:
            text = f"{text}  [default: {'on' if default else 'off'}]"
            return headed(heading, f"{flag}/--no-{flag[2:]}", default=None, help=text)
        text = f"{text}  [default: {default}]"
        if isinstance(kind, tuple):
            return headed(heading, flag, type=click.Choice(kind), help=text)
        if isinstance(kind, str):
            return headed(heading, flag, type=parse_dimensions, metavar=kind, help=text)
        return headed(heading, flag, type=kind, metavar="N" if kind is int else "X", help=text)

    return together(*(option(*row) for row in _OPTIONS if row[0] not in without))


def paper_settings(given: dict[str, Any], also_used: Collection[str] = ()) -> PaperSettings | None:
    """The settings for `--method paper`, or None for the default method. An option without effect is an error."""
    chosen = {name: given[name] for name, *_ in _OPTIONS if given.get(name) is not None}
    if given.get("method", "paper") != "paper":
        if chosen:
            raise UsageError(f"{_flag(next(iter(chosen)))} is used only by --method paper")
        return None
    paper = PaperSettings(**chosen)
    for name, switch in _NEEDS.items():
        if name in chosen and not getattr(paper, switch) and switch not in also_used:
            raise UsageError(f"{_flag(name)} is used only with {_flag(switch)}")
    return paper
