"""A font on this machine that can draw a given text."""

import os
import sys
from functools import cache
from pathlib import Path

from PIL import ImageFont

# The start of a font file's name, best first. The last entry admits every other font, for the rarer scripts.
_PREFERRED = (
    *("inter-semibold", "seguisb", "helveticaneue", "notosans-bold", "liberationsans-bold", "dejavusans-bold"),
    *("arialbd", "arial bold", "notosanscjk", "msyh", "pingfang", "hiragino", "wqy", "malgun", "nirmala", "leela"),
    *("arial unicode", "notosans", ""),
)
_NO_SUCH_CHARACTER = "\U0010fffd"
_BUILT_IN = ""


@cache
def _installed() -> list[str]:
    if sys.platform == "win32":
        folders = [f"{os.environ.get('WINDIR', 'C:/Windows')}/Fonts"]
    elif sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    files = (
        (name.lower(), str(Path(folder, name)))
        for root in folders
        for folder, _, names in os.walk(os.path.expanduser(root))  # noqa: PTH111 - Path raises without a home
        for name in names
        if name.lower().endswith((".ttf", ".otf", ".ttc"))
    )

    def rank(file: tuple[str, str]) -> tuple[int, int, str]:
        return next(i for i, start in enumerate(_PREFERRED) if file[0].startswith(start)), len(file[0]), file[1]

    return [path for _, path in sorted(files, key=rank)]


@cache
def load_font(file: str, size: int, *, shaped: bool = True) -> ImageFont.FreeTypeFont:
    font = (
        ImageFont.truetype(file, size, layout_engine=None if shaped else ImageFont.Layout.BASIC)
        if file
        else ImageFont.load_default(size)
    )
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@cache
def _shape(file: str, character: str) -> bytes:
    return bytes(load_font(file, 12, shaped=False).getmask(character))


def font_for(text: str) -> str | None:
    """The file of the best font that has every character of the text, "" for Pillow's own, or None."""
    characters = set(text) - {" "}
    for file in (*_installed(), _BUILT_IN):
        try:
            # A font draws all that it lacks as one and the same box.
            if all(_shape(file, character) != _shape(file, _NO_SUCH_CHARACTER) for character in characters):
                return file
        except OSError:  # a bitmap font, or a broken one
            continue
    return None
