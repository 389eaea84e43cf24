"""The experiment's files: the paper's tables 3 to 5 as CSV, and its figures 1 to 4."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from antmap.common.arrays import factorise
from antmap.evaluation.experiment import Experiment, Trial
from antmap.report.colours import nth_colour
from antmap.report.figure import INK, PAPER, draw_tiles
from antmap.report.fonts import font_for, load_font
from antmap.report.layout import to_grid
from antmap.report.tables import write_csv

FILES = ("sweep.csv", "runs.csv", "grids.png", "runs.png")
# Sizes in pixels, and the colour of the rules.
_PANEL = 520
_MARGIN = 40
_RULE = (222, 222, 218)


def writers(experiment: Experiment) -> dict[str, Callable[[Path], object]]:
    """For each file's name, what writes it."""
    trials = experiment.trials
    means = [
        (t.table, t.setting, t.distance, len(t.runs), *(x and round(x, 4) for x in (t.f, t.spread, t.nmi, t.heaps)))
        for t in trials
    ]
    runs = [
        (t.table, t.setting, t.distance, number, round(run.f, 4), round(run.nmi, 4), run.heaps)
        for t in trials
        for number, run in enumerate(t.runs, 1)
    ]
    main = [trial for trial in trials if trial.table == "dimensions" and trial.setting == experiment.main_dimensions]
    keys = "table", "setting", "distance"
    write: tuple[Callable[[Path], object], ...] = (
        lambda path: write_csv(path, _by_column((*keys, "runs", "f", "f_spread", "nmi", "heaps"), means)),
        lambda path: write_csv(path, _by_column((*keys, "run", "f", "nmi", "heaps"), runs)),
        lambda path: _draw_grids(main, experiment.labels).save(path, "PNG"),
        lambda path: _draw_runs(main).save(path, "PNG"),
    )
    return dict(zip(FILES, write, strict=True))


def _by_column(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> dict[str, Sequence[object]]:
    return dict(zip(headings, zip(*rows, strict=True), strict=True))


def _font(text: str = "") -> ImageFont.FreeTypeFont:
    return load_font(font_for(text) or "", 16)


def _legend(pen: ImageDraw.ImageDraw, names: list[str], top: int, width: int) -> None:
    for number, name in enumerate(names):
        row, column = divmod(number, 4)
        x = _MARGIN + column * (width - 2 * _MARGIN) // 4
        y = top + 26 * row
        pen.rounded_rectangle((x, y - 7, x + 14, y + 7), 3, nth_colour(number))
        pen.text((x + 22, y), name[:26] or "no label", INK, _font(name), anchor="lm")


def _draw_grids(trials: list[Trial], labels: list[str]) -> Image.Image:
    """Figures 1 to 3: the pages on the grid after the first run, coloured by their class."""
    names, classes = factorise(labels)
    size = len(trials) * (_PANEL + _MARGIN) + _MARGIN, _PANEL + 3 * _MARGIN + 26 * math.ceil(len(names) / 4)
    image = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(image)
    for number, trial in enumerate(trials):
        run = trial.runs[0]
        left = _MARGIN + number * (_PANEL + _MARGIN)
        assert run.cells is not None
        grid = to_grid(run.cells, classes)
        tiles = draw_tiles(grid, [nth_colour(n) for n in range(len(names))], max(_PANEL // max(grid.shape), 1))
        image.paste(tiles, (left + (_PANEL - tiles.width) // 2, 55 + (_PANEL - tiles.height) // 2))
        pen.rectangle((left - 2, 53, left + _PANEL + 1, 56 + _PANEL), outline=_RULE)
        pen.text(
            (left, 35), f"{trial.distance}, {trial.setting} dimensions: F = {run.f:.3f}", INK, _font(), anchor="lm"
        )
    _legend(pen, names, _PANEL + 90, image.width)
    return image


def _draw_runs(trials: list[Trial]) -> Image.Image:
    """Figure 4: F in each run."""
    image = Image.new("RGB", (900, 520), PAPER)
    pen = ImageDraw.Draw(image)
    runs = len(trials[0].runs)
    pen.text((_MARGIN, 30), f"F in each run, at {trials[0].setting} dimensions", INK, _font(), anchor="lm")

    def point(run: float, f: float) -> tuple[float, float]:
        return 80 + (run + 0.5) * 780 / runs, 440 - 370 * f

    for level in np.linspace(0, 1, 6).tolist():
        pen.line([point(-0.5, level), point(runs - 0.5, level)], _RULE)
        pen.text((70, point(0, level)[1]), f"{level:.1f}", INK, _font(), anchor="rm")
    for run in range(0, runs, math.ceil(runs / 20)):
        pen.text((point(run, 0)[0], 456), str(run + 1), INK, _font(), anchor="mm")
    for number, trial in enumerate(trials):
        points = [point(index, run.f) for index, run in enumerate(trial.runs)]
        pen.line(points, nth_colour(number), 3)
        for centre in points:
            pen.circle(centre, 5, nth_colour(number))
    _legend(pen, [trial.distance for trial in trials], 492, image.width)
    return image
