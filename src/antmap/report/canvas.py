"""A sheet to draw on with matplotlib: real text, no markup, and the same bytes each time."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.textpath import text_to_path
from numpy.typing import ArrayLike

from antmap.common.errors import AntmapWarning
from antmap.report.figure_size import MM, POINTS_AN_INCH, Size
from antmap.report.fonts import font_for

PAGE_WIDTH = 180 * MM  # two columns of a journal
PAGE_HEIGHT = 240 * MM
MARGIN = 6
TEXT_SIZE = 7  # points; journals ask for 5 to 8
INK = "#1c2028"
FAINT = "#5f6672"
_SLIDE_HEIGHT = 100 * MM  # a sheet that is higher than this and wider than a page gets larger letters
_OWN_FONT = "DejaVu Sans"  # comes with matplotlib
_STYLE = {
    "font.sans-serif": ["Arial", "Liberation Sans", _OWN_FONT],
    "svg.fonttype": "none",
    "svg.hashsalt": "antmap",
    "pdf.fonttype": 42,  # TrueType; publishers refuse Type 3
    "text.parse_math": False,
    "text.hinting": "none",  # so that text is as wide as it was measured
    "path.simplify": False,
}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_LONGEST_TEXT = 200  # characters; no line has room for more


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text[:_LONGEST_TEXT]).strip()


class Canvas:
    """Lengths are points from the top left corner. A slide or a poster is drawn as a page is, and enlarged."""

    def __init__(self, size: Size, lacking: set[str]) -> None:
        self._zoom = max(1, min(size.width / PAGE_WIDTH, size.height / _SLIDE_HEIGHT))
        self._lacking = lacking
        self._widths: dict[str, float] = {}
        self.width = size.width / self._zoom
        self.height = size.height / self._zoom
        self.figure = Figure((size.width / POINTS_AN_INCH, size.height / POINTS_AN_INCH), size.dpi)
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        self._axes.set_axis_off()

    def legible(self, text: str, substitute: str) -> str:
        """The text, unless no font can draw it."""
        return printable(text) if self._lacking.isdisjoint(printable(text)) else substitute

    def measure(self, text: str, size: float = TEXT_SIZE) -> float:
        if text not in self._widths:
            font = font_manager.FontProperties(size=1)
            self._widths[text] = text_to_path.get_text_width_height_descent(text, font, False)[0]
        return size * self._widths[text]

    def fitted(self, text: str, room: float, size: float = TEXT_SIZE) -> str:
        text = printable(text)
        while len(text) > 1 and (width := self.measure(text, size)) > room:
            text = text[: max(min(len(text) - 2, int(len(text) * room / width)), 0)].rstrip() + "…"
        return text

    def text(self, x: float, y: float, text: str, size: float = TEXT_SIZE, colour: str = INK, **style: Any) -> None:
        style = {"va": "center_baseline"} | style
        self._axes.text(x, y, text, size=size * self._zoom, color=colour, **style)

    def boxes(self, boxes: ArrayLike, colour: str) -> None:
        """Rectangles as left, top, right and bottom. They are one shape, so that no seam shows between them."""
        corners = np.reshape(boxes, (-1, 4))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        if len(corners):
            outline = Outline.make_compound_path_from_polys(corners)
            self._axes.add_artist(PathPatch(outline, facecolor=colour, linewidth=0, snap=False, clip_on=False))

    def image(self, pixels: ArrayLike, box: tuple[float, float, float, float]) -> None:
        left, top, right, bottom = box
        self._axes.imshow(pixels, extent=(left, right, bottom, top), interpolation="none", aspect="auto")


def _fonts_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """The families that draw these texts between them, and the characters that none has."""
    families = ["sans-serif", _OWN_FONT]
    fonts = [font_manager.get_font(font_manager.findfont(_OWN_FONT))]
    lacking = set()
    for character in sorted(set("".join(map(printable, texts)))):
        if any(font.get_char_index(ord(character)) for font in fonts):
            continue
        if file := font_for(character):
            font_manager.fontManager.addfont(file)  # its own list is not renewed when a font is installed
            fonts.append(font_manager.get_font(file))
            families.append(fonts[-1].family_name)
        else:
            lacking.add(character)
    return list(dict.fromkeys(families)), lacking


@contextmanager
def drawing(path: Path, size: Size, texts: Iterable[str]) -> Iterator[Canvas]:
    """Saves when the block ends. `texts` are those that come from the pages, and may need other fonts."""
    suffix = path.suffix.lower()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        matplotlib.rcParams["font.family"], lacking = _fonts_for(texts)
        if suffix == ".svg":  # its reader's fonts draw it
            lacking = set()
        canvas = Canvas(size, lacking)
        yield canvas
        canvas.figure.savefig(path, metadata=_NO_DATE.get(suffix))
    if lacking:
        message = f"{path.name}: no installed font can draw some names; install Noto Sans or Noto Sans CJK, or use .svg"
        warnings.warn(message, AntmapWarning, stacklevel=1)
