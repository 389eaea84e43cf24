"""The size of a figure or a chart, as the user writes it."""

import re
from dataclasses import dataclass

from antmap.common.errors import UsageError

FIGURE_SUFFIXES = (".svg", ".pdf", ".png")
POINTS_AN_INCH = 72
MM = POINTS_AN_INCH / 25.4
_SCREEN_DPI = 96  # a pixel in SVG and CSS
_PRINT_DPI = 300  # what journals ask for
_POINTS = {"mm": MM, "cm": 10 * MM, "in": POINTS_AN_INCH, "pt": 1, "px": POINTS_AN_INCH / _SCREEN_DPI}
_SIZE = re.compile(r"(\d*\.?\d+)(mm|cm|in|pt|px)?[x×](\d*\.?\d+)(mm|cm|in|pt|px)?")
_SHORTEST_MM = 50  # less has no room for a legend
_MOST_PIXELS = 8000  # a side; a square of it takes 256 MB


@dataclass(frozen=True)
class Size:
    width: float  # in points
    height: float
    dpi: float = _PRINT_DPI


def parse_size(text: str) -> Size:
    match = _SIZE.fullmatch("".join(str(text).lower().split()))
    if not match or match[2] not in (None, match[4]):
        raise UsageError(f"the size must be like 180x120mm, 7x5in, or 1600x900 for pixels, not {text!r}")
    unit = match[4] or "px"
    width, height = (float(side) * _POINTS[unit] for side in (match[1], match[3]))
    shortest = _SHORTEST_MM * MM
    longest = _MOST_PIXELS * _POINTS["px"]
    if min(width, height) < shortest or max(width, height) > longest:
        limits = f"{shortest / _POINTS[unit]:.4g} to {longest / _POINTS[unit]:.4g} {unit}"
        raise UsageError(f"each side must be from {limits}, unlike {text!r}; the units are mm, cm, in, pt and px")
    dpi = _SCREEN_DPI if unit == "px" else min(_PRINT_DPI, _MOST_PIXELS * POINTS_AN_INCH / max(width, height))
    return Size(width, height, dpi)
