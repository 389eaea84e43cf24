"""map.png: a tile for each page, and each topic's name on its region."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from antmap.common.arrays import Ints
from antmap.common.errors import AntmapWarning
from antmap.common.wording import counted
from antmap.report.colours import TOPIC_COLOURS
from antmap.report.fonts import font_for, load_font
from antmap.report.layout import NO_REGION, Layout
from antmap.report.name_places import LINE_HEIGHT, Box, Islands, largest_first, place_names
from antmap.store.state import State

# Colours as red, green and blue, and sizes in pixels.
PAPER = (252, 251, 248)
INK = (28, 32, 40)
_SEA = (226, 236, 242)
_SHALLOWS = (246, 247, 241)
_FAINT = (110, 116, 126)
_SIZE = 2080, 1170  # a slide
_MAP_WIDTH = 1500
_MARGIN = 45
_LARGEST_TILE = 90
_FONT_SIZES = (30, 26, 22, 19, 16, 14)
_LEGEND_ROWS = 30  # as many as can be read at the slide's height
_TILE_SHADES = 4  # for smooth corners; they share a GIF's 256 colours with the topics
_MOST_COLOURS = 256 // _TILE_SHADES - 1


def draw_tiles(grid: Ints, colours: list[str], tile: int) -> Image.Image:
    """Each cell of a grid of labels as a rounded square of `tile` pixels, in a palette image."""
    distinct = sorted(dict.fromkeys(colours), key=lambda colour: colour not in TOPIC_COLOURS)[:_MOST_COLOURS]
    inks = np.array([PAPER, *map(ImageColor.getrgb, distinct)])
    nearest = np.abs(np.array(list(map(ImageColor.getrgb, colours)))[:, None] - inks[1:]).sum(axis=2).argmin(axis=1)
    numbers = np.append(nearest + 1, 0).astype(np.uint8)[grid]
    shades = np.full((tile, tile), _TILE_SHADES - 1, np.uint8)
    if tile >= 7:  # smaller ones would be mostly gap
        stamp = Image.new("L", (4 * tile, 4 * tile))
        gap = max(2, round(0.15 * tile))
        ImageDraw.Draw(stamp).rounded_rectangle(
            (gap, gap, 4 * tile - gap - 1, 4 * tile - gap - 1), tile, _TILE_SHADES - 1
        )
        shades = np.asarray(stamp.reduce(4))
    pixels = numbers[:, None, :, None] * _TILE_SHADES + shades[None, :, None, :]
    image = Image.fromarray(pixels.reshape(grid.shape[0] * tile, -1))
    palette = PAPER + (inks[:, None, :] - PAPER) * np.linspace(0.5, 0.92, _TILE_SHADES)[None, :, None]
    image.putpalette(palette.round().astype(np.uint8).tobytes())
    return image


def _draw_land(image: Image.Image, layout: Layout) -> tuple[float, tuple[int, int]]:
    """The regions as islands in the left part of the image. Returns the pixels a cell, and the corner of the grid."""
    height, width = layout.grid.shape
    scale = min((_MAP_WIDTH - 2 * _MARGIN) / width, (image.height - 2 * _MARGIN) / height, _LARGEST_TILE)
    tile = max(int(scale), 1)
    scale = tile if tile >= 7 else scale
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    corner = (_MAP_WIDTH - size[0]) // 2, (image.height - size[1]) // 2
    land = Image.fromarray((layout.grid != NO_REGION).astype(np.uint8) * 255).resize(size, Image.Resampling.NEAREST)
    shore = Image.new("L", (_MAP_WIDTH, image.height))
    shore.paste(land, corner)
    shore = (
        shore.reduce(5)
        .filter(ImageFilter.GaussianBlur(max(2, scale / 9)))
        .resize(shore.size, Image.Resampling.BILINEAR)
    )
    shore.putpalette(
        np.linspace(_SEA, _SHALLOWS, 256)[np.clip(np.arange(256) * 9 - 120, 0, 255)].astype(np.uint8).tobytes()
    )
    image.paste(shore)
    image.paste(
        draw_tiles(layout.grid, layout.colours, tile).resize(size, Image.Resampling.NEAREST), corner, land.convert("1")
    )
    return scale, corner


def write_figure(state: State, layout: Layout, path: Path) -> None:
    image = Image.new("RGB", _SIZE, PAPER)
    scale, corner = _draw_land(image, layout)
    places = largest_first(state.topics)
    names = {place: state.topics[place].name for place in places}
    lacking = [place for place in places if font_for(names[place]) is None]
    names |= {place: f"Topic {state.topics[place].topic}" for place in lacking}
    for name in place_names(Islands(layout, scale, corner), state.topics, names, _FONT_SIZES, _width):
        _stamp(image, name.lines, font_for(" ".join(name.lines)) or "", name.size, name.box)
    _draw_legend(
        image,
        [
            (state.topics[place].number, names[place], state.topics[place].pages, layout.colours[place])
            for place in places
        ],
    )
    image.save(path, compress_level=1)
    if lacking:
        message = (
            f"{path.name}: no installed font can draw {len(lacking)} of the names; install Noto Sans, or Noto Sans CJK"
        )
        warnings.warn(message, AntmapWarning, stacklevel=1)


def _draw_legend(image: Image.Image, rows: list[tuple[str, str, int, str]]) -> None:
    pen = ImageDraw.Draw(image)
    left = _MAP_WIDTH + _MARGIN
    right = image.width - _MARGIN
    plain = font_for("0") or ""
    pages = sum(count for _, _, count, _ in rows)
    heading = f"{counted(pages, 'page')} in {counted(len(rows), 'topic')}"
    pen.text((left, 80), heading, INK, load_font(plain, 34), anchor="ls")
    if len(rows) > _LEGEND_ROWS:
        rest = rows[_LEGEND_ROWS - 1 :]
        rows = [
            *rows[: _LEGEND_ROWS - 1],
            ("", f"and {len(rest):,} more", sum(count for _, _, count, _ in rest), "#cccccc"),
        ]
    step = min((image.height - 150) // len(rows), 52)
    size = 22 if step > 40 else 19
    for row, (number, name, count, colour) in enumerate(rows):
        y = 135 + row * step
        font = load_font(font_for(name) or "", size)
        while font.getlength(name) > right - left - 160:
            name = name.removesuffix("...")[:-1] + "..."
        pen.rounded_rectangle((left, y - 10, left + 20, y + 10), 5, colour)
        pen.text((left + 54, y), number, _FAINT, load_font(plain, size), anchor="rm")
        pen.text((left + 66, y), name, INK, font, anchor="lm")
        pen.text((right, y), f"{count:,}", _FAINT, load_font(plain, size), anchor="rm")


def _width(lines: list[str], size: int) -> float:
    return max(map(load_font(font_for(" ".join(lines)) or "", size).getlength, lines))


def _stamp(image: Image.Image, lines: list[str], file: str, size: int, box: Box) -> None:
    """Dark letters on a soft light halo, which reads on any colour."""
    pad = size // 2
    letters = Image.new("L", (round(box[2] - box[0]) + 2 * pad, round(box[3] - box[1]) + 2 * pad))
    for number, line in enumerate(lines):
        place = letters.width / 2, pad + 2 + LINE_HEIGHT * size * (number + 0.5)
        ImageDraw.Draw(letters).text(place, line, 255, load_font(file, size), anchor="mm")
    halo = letters.filter(ImageFilter.BoxBlur(size / 7)).point([min(235, 7 * level) for level in range(256)])
    corner = round(box[0]) - pad, round(box[1]) - pad
    image.paste(PAPER, corner, halo)
    image.paste(INK, corner, letters)
