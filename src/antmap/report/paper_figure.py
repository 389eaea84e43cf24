"""The map as a figure for a paper: SVG, PDF or PNG of a given size, with a legend."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from antmap.common.arrays import Ints
from antmap.common.wording import counted
from antmap.report.canvas import FAINT, MARGIN, PAGE_HEIGHT, PAGE_WIDTH, TEXT_SIZE, Canvas, drawing
from antmap.report.colouring import Colouring, colouring_by
from antmap.report.figure_size import MM, Size, parse_size
from antmap.report.layout import NO_REGION, Layout, lay_out, to_grid
from antmap.report.name_places import LINE_HEIGHT, Box, Islands, PlacedName, largest_first, place_names
from antmap.store.state import State

# In points.
_HEIGHT = 110 * MM
_NAME_SIZES = (8, 7, 6)
_ROW_HEIGHT = 11
_LEAST_ROW_HEIGHT = 7.5
_LEGEND_WIDTH = 145
_LARGEST_TILE = 24
_LEAST_TILE_WITH_GAP = 2.5
_GAP = 0.06  # of a tile, on each side
_MOST_LEGEND_SHARE = 0.45  # of the height, where the legend lies below the map
_MOST_SHAPES = 20_000  # about 2 MB of SVG; more become one bitmap, with a pixel a page
_PLATE = {"boxstyle": "round,pad=0.12,rounding_size=0.3", "facecolor": "white", "alpha": 0.8, "linewidth": 0}


@dataclass(frozen=True)
class _Row:
    """Of the legend. One without `pages` is a heading."""

    label: str
    pages: int | None = None
    colour: str = ""
    number: str = ""


def write_paper_figure(state: State, path: Path, *, colour_by: str | None, size: str | None) -> None:
    """The suffix of `path` gives the format."""
    given = None if size is None else parse_size(size)
    colouring = None if colour_by is None else colouring_by(state, colour_by)
    layout = lay_out(state)
    topics = state.topics
    places = largest_first(topics)
    key = _key(colouring) if colouring else []
    most_rows = len(key) + 1 + len(places)
    height = min(max(_HEIGHT, most_rows * _LEAST_ROW_HEIGHT + 3 * MARGIN), PAGE_HEIGHT)
    texts = [*(topics[place].name for place in places), *(row.label for row in key)]
    with drawing(path, given or Size(PAGE_WIDTH, height), texts) as canvas:
        map_box, legend_box = _divide(canvas, most_rows)
        islands = _fit(layout, map_box)
        if colouring:
            _draw_land(canvas, islands, to_grid(layout.cells, colouring.groups.codes), colouring.colours)
        else:
            _draw_land(canvas, islands, layout.topic_grid, [layout.colours[place] for place in sorted(places)])
        names = {place: canvas.legible(topics[place].name, f"Topic {topics[place].topic}") for place in places}
        sizes = _NAME_SIZES[1:] if colouring else _NAME_SIZES  # there they hide what the figure is to show
        placed = place_names(
            islands, topics, names, sizes, lambda lines, size: max(canvas.measure(line, size) for line in lines)
        )
        for name in placed:
            _draw_name(canvas, name)
        if most_rows > _room_in(legend_box):  # an island that shows only its number needs the legend most
            numbered = {name.place for name in placed if name.lines == [topics[name.place].number]}
            places.sort(key=lambda place: place not in numbered)
        rows = [_Row(f"{counted(len(state.pages), 'page')} in {counted(len(places), 'topic')}")]
        for place in places:
            colour = "" if colouring else layout.colours[place]
            rows.append(_Row(names[place], topics[place].pages, colour, topics[place].number))
        _draw_legend(canvas, key + rows, legend_box)


def _key(colouring: Colouring) -> list[_Row]:
    groups = colouring.groups
    heading = groups.heading[:1].upper() + groups.heading[1:]
    return [_Row(heading), *map(_Row, groups.labels, groups.sizes.tolist(), colouring.colours), _Row("")]


def _divide(canvas: Canvas, rows: int) -> tuple[Box, Box]:
    """The room for the map, and for the legend: beside it on a wide sheet, else below."""
    right = canvas.width - MARGIN
    bottom = canvas.height - MARGIN
    if canvas.width > 1.2 * canvas.height:
        edge = right - min(_LEGEND_WIDTH, 0.4 * canvas.width)
        return (MARGIN, MARGIN, edge - 2 * MARGIN, bottom), (edge, MARGIN, right, bottom)
    lines = math.ceil(rows / _columns_in(right - MARGIN))
    edge = bottom - min(lines * _ROW_HEIGHT, _MOST_LEGEND_SHARE * canvas.height)
    return (MARGIN, MARGIN, right, edge - MARGIN), (MARGIN, edge, right, bottom)


def _columns_in(width: float) -> int:
    return max(round(width / _LEGEND_WIDTH), 1)


def _room_in(box: Box) -> int:
    """For how many rows of the legend."""
    left, top, right, bottom = box
    return _columns_in(right - left) * max(int((bottom - top) / _LEAST_ROW_HEIGHT), 2)


def _fit(layout: Layout, box: Box) -> Islands:
    left, top, right, bottom = box
    height, width = layout.grid.shape
    # Names reach a little way into the sea.
    scale = min((right - left - 2 * MARGIN) / width, (bottom - top - MARGIN) / height, _LARGEST_TILE)
    return Islands(layout, scale, ((left + right - width * scale) / 2, (top + bottom - height * scale) / 2))


def _draw_land(canvas: Canvas, islands: Islands, grid: Ints, colours: list[str]) -> None:
    """A tile for each page. Where those are too small to see, a stripe for each run of one colour."""
    has_gaps = islands.scale >= _LEAST_TILE_WITH_GAP
    padded = np.pad(grid, ((0, 0), (1, 1)), constant_values=NO_REGION)
    is_land = grid != NO_REGION
    rows, starts = np.nonzero(is_land & (has_gaps | (grid != padded[:, :-2])))
    _, ends = np.nonzero(is_land & (has_gaps | (grid != padded[:, 2:])))
    left, top = islands.corner
    if len(rows) > _MOST_SHAPES:
        height, width = np.multiply(grid.shape, islands.scale)
        canvas.image(to_rgba_array([*colours, "white"])[grid], (left, top, left + width, top + height))
        return
    gap = _GAP * has_gaps
    boxes = np.column_stack([starts + gap, rows + gap, ends + 1 - gap, rows + 1 - gap])
    boxes = boxes * islands.scale + (left, top, left, top)
    for label, colour in enumerate(colours):
        canvas.boxes(boxes[grid[rows, starts] == label], colour)


def _draw_name(canvas: Canvas, name: PlacedName) -> None:
    """On a light plate. A halo would turn the letters into outlines."""
    left, top, right, bottom = name.box
    style: dict[str, Any] = {"ha": "center", "va": "center", "linespacing": LINE_HEIGHT, "bbox": _PLATE}
    canvas.text((left + right) / 2, (top + bottom) / 2, "\n".join(name.lines), name.size, **style)


def _draw_legend(canvas: Canvas, rows: list[_Row], box: Box) -> None:
    left, top, right, bottom = box
    columns = _columns_in(right - left)
    room = _room_in(box)
    if len(rows) > room:
        rest = [row for row in rows[room - 1 :] if row.pages is not None]
        rows = [*rows[: room - 1], _Row(f"and {len(rest):,} more")]
    lines = math.ceil(len(rows) / columns)
    step = min((bottom - top) / lines, _ROW_HEIGHT)
    size = min(TEXT_SIZE, step / 1.25)
    width = (right - left + 2 * MARGIN) / columns - 2 * MARGIN
    numbers_width = max(canvas.measure(row.number, size) for row in rows)
    for place, row in enumerate(rows):
        column, line = divmod(place, lines)
        x = left + column * (width + 2 * MARGIN)
        y = (top + bottom - lines * step) / 2 + (line + 0.5) * step
        end = x + width
        if row.pages is None:
            canvas.text(x, y, canvas.fitted(row.label, 0.9 * width, size), size, weight="bold")
            continue
        if row.colour:
            canvas.boxes([x, y - size / 2, x + size, y + size / 2], row.colour)
            x += size + 3
        if row.number:
            canvas.text(x + numbers_width, y, row.number, size, FAINT, ha="right")
            x += numbers_width + 3
        count = f"{row.pages:,}"
        canvas.text(x, y, canvas.fitted(row.label, end - x - canvas.measure(count, size) - 4, size), size)
        canvas.text(end, y, count, size, FAINT, ha="right")
