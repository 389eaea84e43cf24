"""Several fonts that draw one line together. Pillow has no fallback of its own."""

import math
from collections.abc import Callable
from itertools import groupby
from typing import Any

from PIL import Image, ImageDraw, ImageFont

_SHARE_BEFORE_ANCHOR = {"l": 0.0, "m": 0.5, "r": 1.0}


class MixedFont(ImageFont.FreeTypeFont):
    """Draws left to right, with each character in the font that `font_of` gives. The line's height is `first`'s.

    The methods are those through which ImageDraw measures and draws, with Pillow's parameters.
    """

    def __init__(self, first: ImageFont.FreeTypeFont, font_of: Callable[[str], ImageFont.FreeTypeFont]) -> None:
        self.__dict__.update(first.__dict__)
        self._first = first
        self._font_of = font_of

    def _runs(self, text: str) -> list[tuple[ImageFont.FreeTypeFont, str]]:
        return [(font, "".join(characters)) for font, characters in groupby(text, self._font_of)]

    def getlength(self, text: Any, *_: Any, **__: Any) -> float:
        return sum(font.getlength(run) for font, run in self._runs(text))

    def _origin(self, text: str, anchor: str | None) -> tuple[int, int]:
        """Where the baseline starts, seen from the anchor."""
        horizontal, vertical = list(anchor or "la")
        baseline = self._first.getbbox("x", anchor=f"l{vertical}")[1] - self._first.getbbox("x", anchor="ls")[1]
        return -round(_SHARE_BEFORE_ANCHOR[horizontal] * self.getlength(text)), round(baseline)

    def _draw(self, text: str, anchor: str | None, stroke_width: float) -> tuple[Image.Image, tuple[int, int]]:
        """The line's ink, and where its corner lies from the anchor."""
        margin = math.ceil(2 * self.size + stroke_width)  # no glyph reaches further from the baseline
        ink = Image.new("L", (math.ceil(self.getlength(text)) + 2 * margin, 2 * margin))
        x = float(margin)
        for font, run in self._runs(text):
            ImageDraw.Draw(ink).text((x, margin), run, 255, font, anchor="ls", stroke_width=stroke_width)
            x += font.getlength(run)
        box = ink.getbbox() or (margin, margin, margin, margin)
        left, baseline = self._origin(text, anchor)
        return ink.crop(box), (left + box[0] - margin, baseline + box[1] - margin)

    def getbbox(
        self,
        text: Any,
        mode: str = "",
        direction: Any = None,
        features: Any = None,
        language: Any = None,
        stroke_width: float = 0,
        anchor: str | None = None,
    ) -> tuple[float, float, float, float]:
        ink, (left, top) = self._draw(text, anchor, stroke_width)
        return left, top, left + ink.width, top + ink.height

    def getmask2(
        self,
        text: Any,
        mode: str = "",
        direction: Any = None,
        features: Any = None,
        language: Any = None,
        stroke_width: float = 0,
        anchor: str | None = None,
        *_: Any,
        **__: Any,
    ) -> tuple[Any, tuple[int, int]]:
        ink, corner = self._draw(text, anchor, stroke_width)
        return ink.im, corner
