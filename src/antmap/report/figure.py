"""map.png: a tile for each page, and each topic's name on its region."""

import math
import warnings
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from antmap.arrays import Ints
from antmap.errors import AntmapWarning
from antmap.report.fonts import font_for, load_font
from antmap.report.layout import Layout
from antmap.result import Result

Box: TypeAlias = tuple[float, float, float, float]

PAPER = (252, 251, 248)
INK = (28, 32, 40)
_MAP_PIXELS = 1400
_MARGIN = 90
_LARGEST_TILE = 90
_FONT_SIZES = (34, 28, 23, 19, 16, 13)
_TILE_SHADES = 4


def draw_tiles(grid: Ints, colours: list[str], tile: int) -> Image.Image:
    """Each cell of a grid of labels as a rounded square of `tile` pixels."""
    distinct = list(dict.fromkeys(colours))
    numbers = np.array([*(distinct.index(colour) + 1 for colour in colours), 0], np.uint8)[grid]
    shades = np.full((tile, tile), _TILE_SHADES - 1, np.uint8)
    if tile >= 5:  # smaller ones would be mostly gap
        stamp = Image.new("L", (4 * tile, 4 * tile))
        gap = max(4, round(0.4 * tile))
        ImageDraw.Draw(stamp).rounded_rectangle((0, 0, 4 * tile - gap - 1, 4 * tile - gap - 1), tile, _TILE_SHADES - 1)
        shades = np.asarray(stamp.reduce(4))
    # A palette image is a third of the bytes to fill and to scale.
    pixels = numbers[:, None, :, None] * _TILE_SHADES + shades[None, :, None, :]
    image = Image.fromarray(pixels.reshape(grid.shape[0] * tile, -1))
    inks = np.array([PAPER, *map(ImageColor.getrgb, distinct)])[:, None, :]
    palette = PAPER + (inks - PAPER) * np.linspace(0.25, 0.9, _TILE_SHADES)[None, :, None]
    image.putpalette(palette.round().astype(np.uint8).tobytes())
    return image


def write_figure(result: Result, layout: Layout, path: Path) -> None:
    tile = min(max(_MAP_PIXELS // max(layout.grid.shape), 1), _LARGEST_TILE)
    tiles = draw_tiles(layout.grid, layout.colours, tile)
    image = Image.new("RGB", (max(tiles.width + 2 * _MARGIN, 800), max(tiles.height + 2 * _MARGIN, 450)), PAPER)
    corner = (image.width - tiles.width) // 2, (image.height - tiles.height) // 2
    image.paste(tiles, corner)

    topics = [topic for topic in result.topics if topic.subtopic is None]
    caption = (
        f"{len(result.pages):,} page{'s' * (len(result.pages) > 1)} in {len(topics):,} topic{'s' * (len(topics) > 1)}"
    )
    place = 24, image.height - 24
    ImageDraw.Draw(image).text(place, caption, (120, 124, 130), load_font(font_for(caption) or "", 18), anchor="ls")
    taken: list[Box] = []
    lacking = 0
    for topic in sorted(topics, key=lambda topic: -topic.pages):
        name = topic.name
        if font_for(name) is None:
            name, lacking = f"Topic {topic.topic}", lacking + 1
        x, y = (layout.anchors[topic.topic] + 0.5) * tile + corner
        _draw_name(image, name, (x, y), math.sqrt(topic.pages) * tile, taken)
    image.save(path, compress_level=1)
    if lacking:
        message = (
            f"{path.name}: no installed font can draw {lacking} of the names, so they are numbers; install Noto Sans"
        )
        warnings.warn(message, AntmapWarning, stacklevel=1)


def _draw_name(image: Image.Image, name: str, centre: tuple[float, float], width: float, taken: list[Box]) -> None:
    """Draw a name as large as suits a region of this width, where it covers no other. Shorten it if need be."""
    file, phrases = font_for(name) or "", name.split(", ")
    fitting = [size for size in _FONT_SIZES if size <= max(width / 6, _FONT_SIZES[3])]
    attempts = [(size, phrases) for size in fitting[:-1]] + [(size, phrases[:1]) for size in _FONT_SIZES[-2:]]
    for size, lines in attempts:
        font = load_font(file, size)
        half_width, half_height = max(map(font.getlength, lines)) / 2 + 4, 0.6 * size * len(lines) + 2
        for right, down in (0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (0, -2), (0, 2):
            x = min(max(centre[0] + right * width / 4, half_width), image.width - half_width)
            y = centre[1] + down * width / 5
            box = x - half_width, y - half_height, x + half_width, y + half_height
            if not any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in taken):
                taken.append(box)
                _stamp(image, lines, file, size, box)
                return


def _stamp(image: Image.Image, lines: list[str], file: str, size: int, box: Box) -> None:
    """Dark letters on a soft light halo, which reads on any colour."""
    pad = size // 2
    letters = Image.new("L", (round(box[2] - box[0]) + 2 * pad, round(box[3] - box[1]) + 2 * pad))
    for number, line in enumerate(lines):
        place = letters.width / 2, pad + 2 + 1.2 * size * (number + 0.5)
        ImageDraw.Draw(letters).text(place, line, 255, load_font(file, size), anchor="mm")
    halo = letters.filter(ImageFilter.BoxBlur(size / 7)).point([min(235, 7 * level) for level in range(256)])
    corner = round(box[0]) - pad, round(box[1]) - pad
    image.paste(PAPER, corner, halo)
    image.paste(INK, corner, letters)
