"""The fonts on this machine that can draw a given text."""

import os
import sys
from functools import cache
from pathlib import Path

from PIL import ImageFont

from antmap.report.mixed_font import MixedFont

# The start of a font file's name, best first. The last entry admits every other font, for the rarer scripts.
_PREFERRED = (
    *("inter-semibold", "seguisb", "helveticaneue", "notosans-bold", "liberationsans-bold", "dejavusans-bold"),
    *("arialbd", "arial bold", "notosanscjk-bold", "notosanscjk", "sourcehansans", "msyh", "pingfang", "hiragino"),
    *("wqy", "ipagp", "droidsansfallback", "malgun", "nirmala", "leela", "arial unicode", "notosans", ""),
)
_NO_SUCH_CHARACTER = "\U0010fffd"
_BUILT_IN = ""
_BETWEEN_FILES = "\0"  # no path has it


@cache
def _installed() -> list[str]:
    if sys.platform == "win32":
        folders = [f"{os.environ.get('WINDIR', 'C:/Windows')}/Fonts", "~/AppData/Local/Microsoft/Windows/Fonts"]
    elif sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    files = (
        (name.lower(), str(Path(folder, name)))
        for root in folders
        for folder, _, names in os.walk(os.path.expanduser(root))  # noqa: PTH111 - Path raises without a home
        for name in names
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc"))
    )

    def rank(file: tuple[str, str]) -> tuple[int, int, str]:
        return next(i for i, start in enumerate(_PREFERRED) if file[0].startswith(start)), len(file[0]), file[1]

    return [path for _, path in sorted(files, key=rank)]


@cache
def load_font(file: str, size: int, *, shaped: bool = True) -> ImageFont.FreeTypeFont:
    """`file` is what `font_for` gave."""
    if _BETWEEN_FILES in file:
        files = file.split(_BETWEEN_FILES)

        def font_of(character: str) -> ImageFont.FreeTypeFont:
            return load_font(next((one for one in files if _has(one, character)), files[0]), size)

        return MixedFont(load_font(files[0], size), font_of)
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


def _has(file: str, character: str) -> bool:
    try:
        # A font draws all that it lacks as one and the same box.
        return _shape(file, character) != _shape(file, _NO_SUCH_CHARACTER)
    except OSError:  # a bitmap font, or a broken one
        return False


def _best_file(characters: set[str]) -> str | None:
    files = (*_installed(), _BUILT_IN)
    return next((file for file in files if all(_has(file, character) for character in characters)), None)


def font_for(text: str) -> str | None:
    """What `load_font` needs to draw the text, or None if no font has one of its characters.

    That is the file of the best font that has them all, or "" for Pillow's own. Failing that, it is several files:
    Droid Sans Fallback, for one, has Chinese but not even a comma.
    """
    characters = set(text) - {" "}
    if (file := _best_file(characters)) is not None:
        return file
    needed = {_best_file({character}) for character in characters | {"0"}}  # a Latin font, for spaces and ellipses
    if None in needed:
        return None
    return _BETWEEN_FILES.join(file for file in (*_installed(), _BUILT_IN) if file in needed)
