"""The chart of `tabulate`: a row of bars for each topic, all on one scale. Names tell the rows, so colour need not."""

import math
from pathlib import Path

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.report.canvas import FAINT, MARGIN, PAGE_HEIGHT, PAGE_WIDTH, TEXT_SIZE, Canvas, drawing
from antmap.report.colours import PALETTE, RARE_COLOUR
from antmap.report.figure_size import Size
from antmap.report.tabulation import Tabulation

_MOST_GROUPS = 20  # sites or folders; more leave no room for their numbers
# In points.
_ROW_HEIGHT = 26
_LEAST_ROW_HEIGHT = 9
_HEAD = 30
_FOOT = 60  # the most that slanted labels take
_TOTAL_WIDTH = 40
_WIDEST_BAR = 36
_NUMBER_SIZE = 6
_NAMES_SHARE = 0.3  # of the width, at most; the totals may take as much
_RULE = "#c9ccd0"


def write_chart(whole: Tabulation, path: Path, shares: bool, size: Size | None) -> None:
    table = whole.largest(_MOST_GROUPS)
    groups = table.groups
    size = size or Size(PAGE_WIDTH, min(_HEAD + _FOOT + _ROW_HEIGHT * len(table.topics), PAGE_HEIGHT))
    with drawing(path, size, [groups.heading, *groups.labels, *(topic.name for topic in table.topics)]) as canvas:
        names, colours, counts = _rows(canvas, table)
        # The other groups and the pages without a value get numbers, since as bars they might dwarf the rest.
        drawn = (groups.valued if groups is whole.groups else _MOST_GROUPS) or 1
        totals = dict(zip(groups.labels[drawn:], counts.T[drawn:], strict=True)) | {"pages": counts.sum(axis=1)}
        values = (counts / np.maximum(counts.sum(axis=0), 1) if shares else counts)[:, :drawn]
        names_width = min(max(map(canvas.measure, names)), _NAMES_SHARE * canvas.width)
        total_width = min(_TOTAL_WIDTH, _NAMES_SHARE * canvas.width / len(totals))
        left = names_width + 2 * MARGIN
        right = canvas.width - MARGIN - total_width * len(totals)
        step = (right - left) / drawn
        middles = left + step * (np.arange(drawn) + 0.5)
        foot = _draw_labels(canvas, groups.labels[:drawn], middles, step, groups.is_time)
        height = (foot - _HEAD) / len(names)
        texts = [[_spelled(value, shares) for value in row] for row in values.tolist()]
        has_numbers = height >= 2.5 * _NUMBER_SIZE and all(
            canvas.measure(text, _NUMBER_SIZE) < step for row in texts for text in row
        )
        heights = values / values.max() * (height - (_NUMBER_SIZE + 3 if has_numbers else 1.5))
        half = min(0.42 * step, _WIDEST_BAR / 2)
        for row, name in enumerate(names):
            base = _HEAD + height * (row + 1)
            bars = [(x - half, base - bar, x + half, base) for x, bar in zip(middles, heights[row], strict=True) if bar]
            canvas.boxes(bars, colours[row])
            canvas.boxes([left, base, right, base + 0.4], _RULE)
            canvas.text(MARGIN, base - TEXT_SIZE / 2, canvas.fitted(name, names_width))
            for column in np.flatnonzero(values[row]) if has_numbers else ():
                y = base - heights[row, column] - 1.2
                canvas.text(middles[column], y, texts[row][column], _NUMBER_SIZE, FAINT, ha="center", va="baseline")
        for place, (label, numbers) in enumerate(reversed(totals.items())):
            x = canvas.width - MARGIN - total_width * place
            canvas.text(x, _HEAD - MARGIN, canvas.fitted(label, total_width), colour=FAINT, ha="right")
            for row, number in enumerate(numbers.tolist()):
                canvas.text(x, _HEAD + height * (row + 1) - TEXT_SIZE / 2, f"{number:,}", ha="right")
        what = "Each topic's share of the pages" if shares else "Pages of each topic"
        title = f"{what}, by {groups.heading}"
        scale = f"The tallest bar is {_spelled(values.max().item(), shares)}."
        canvas.text(MARGIN, MARGIN + 4, canvas.fitted(title, canvas.width - 2 * MARGIN, 9), 9)
        canvas.text(MARGIN, _HEAD - MARGIN, canvas.fitted(f"{scale} All rows have one scale.", right), colour=FAINT)


def _spelled(value: float, is_share: bool) -> str:
    return f"{value:,}" if not is_share else "<1%" if 0 < value < 0.01 else f"{value:.0%}"


def _rows(canvas: Canvas, table: Tabulation) -> tuple[list[str], list[str], Ints]:
    """The names, colours and counts of the largest topics that have room, and one row for the others."""
    room = max(int((canvas.height - _HEAD - _FOOT) / _LEAST_ROW_HEIGHT), 2)
    by_size = sorted(range(len(table.topics)), key=lambda row: -table.topics[row].pages)
    shown = sorted(by_size if len(by_size) <= room else by_size[: room - 1])
    others = by_size[len(shown) :]
    topics = [table.topics[row] for row in shown]
    names = [canvas.legible(f"{topic.topic}  {topic.name}", f"Topic {topic.topic}") for topic in topics]
    colours = [topic.colour or PALETTE[0] for topic in topics]  # format 1 stored none
    if not others:
        return names, colours, table.counts
    counts = np.vstack([table.counts[shown], table.counts[others].sum(axis=0)])
    return [*names, f"{len(others):,} other topics"], [*colours, RARE_COLOUR], counts


def _draw_labels(canvas: Canvas, labels: list[str], middles: Floats, step: float, is_time: bool) -> float:
    """Level if they fit, else slanted, and then of many periods only some. Returns where the rows end."""
    labels = [canvas.fitted(label, _FOOT / math.sin(math.pi / 4) - 2 * MARGIN) for label in labels]
    widest = max(map(canvas.measure, labels))
    if widest + 3 < step:
        foot = canvas.height - MARGIN - TEXT_SIZE - 3
        for x, label in zip(middles, labels, strict=True):
            canvas.text(x, foot + TEXT_SIZE, label, ha="center")
        return foot
    foot = canvas.height - MARGIN - (widest + TEXT_SIZE) * math.sin(math.pi / 4)
    every = math.ceil(1.5 * TEXT_SIZE / step) if is_time else 1
    every = next((months for months in (1, 2, 3, 6) if months >= every), 12 * math.ceil(every / 12))
    first = next((place for place, label in enumerate(labels) if label.endswith("-01")), 0) % every  # a January
    breaks = [place for place, label in enumerate(labels) if is_time and " to " in label]  # always named
    regular = [place for place in range(first, len(labels), every) if all(abs(place - at) >= every for at in breaks)]
    for place in regular + breaks:
        x = middles[place]
        canvas.boxes([x - 0.2, foot, x + 0.2, foot + 2], FAINT)
        canvas.text(x, foot + 5, labels[place], ha="right", rotation=45, rotation_mode="anchor")
    return foot
