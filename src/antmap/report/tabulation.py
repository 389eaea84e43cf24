"""Topics against groups of pages, for `tabulate` and the workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from antmap.common.arrays import Ints
from antmap.common.errors import UsageError
from antmap.common.single_file import write_file
from antmap.records.counts import Count
from antmap.records.pages import Pages
from antmap.records.topics import Topic
from antmap.report.figure_size import FIGURE_SUFFIXES, parse_size
from antmap.report.groups import Groups, by_folder, by_time, grouped

_SHARE_DIGITS = 6  # one page in a million still has a share
_MOST_SHEET_COLUMNS = 250  # nobody scrolls further, and a crawl may have more sites than Excel has columns


@dataclass(frozen=True)
class Tabulation:
    topics: list[Topic]
    rows: Ints  # for each page, an index into `topics`
    groups: Groups

    @cached_property
    def counts(self) -> Ints:
        """(topics, groups)"""
        width = len(self.groups.labels)
        cells = np.bincount(self.rows * width + self.groups.codes, minlength=len(self.topics) * width)
        return cells.reshape(-1, width)

    def largest(self, most: int) -> "Tabulation":
        """With the smaller groups as one. Periods stay as they are."""
        return self if self.groups.is_time else Tabulation(self.topics, self.rows, self.groups.largest(most))

    def records(self) -> list[Count]:
        """One for each pair of a topic and a group that has pages."""
        width = len(self.groups.labels)
        cells, counts = np.unique(self.rows * width + self.groups.codes, return_counts=True)
        sizes = self.groups.sizes.tolist()
        records = []
        for cell, pages in zip(cells.tolist(), counts.tolist(), strict=True):
            row, group = divmod(cell, width)
            topic = self.topics[row]
            shares = (round(pages / total, _SHARE_DIGITS) for total in (topic.pages, sizes[group]))
            records.append(Count(topic.topic, topic.name, self.groups.labels[group], pages, *shares))
        return records


def tabulate(pages: Pages, topics: Sequence[Topic], groups: Groups) -> Tabulation:
    main_topics = [topic for topic in topics if topic.subtopic is None]
    return Tabulation(main_topics, np.searchsorted([topic.topic for topic in main_topics], pages.topic), groups)


def write_tabulation(table: Tabulation, path: Path | None, overwrite: bool, shares: bool, size: str | None) -> None:
    """As CSV or as a chart, by the file's suffix. Without a file it only checks the options."""
    suffix = path.suffix.lower() if path else ""
    if path and suffix not in (".csv", *FIGURE_SUFFIXES):
        raise UsageError(f"the name must end in .csv, .svg, .pdf or .png, unlike {path.name}")
    if (shares or size is not None) and suffix not in FIGURE_SUFFIXES:
        raise UsageError("--shares and --size are for a chart; give a file that ends in .svg, .pdf or .png")
    if path and suffix == ".csv":
        from antmap.report.tables import write_csv

        records = table.records()
        columns = {field.name: [getattr(record, field.name) for record in records] for field in fields(Count)}
        write_file(path, lambda scratch: write_csv(scratch, columns), overwrite)
    elif path:
        from antmap.report.chart import write_chart

        parsed = None if size is None else parse_size(size)
        write_file(path, lambda scratch: write_chart(table, scratch, shares, parsed), overwrite)


def count_sheets(pages: Pages, topics: Sequence[Topic]) -> Iterator[tuple[str, list[str], list[list[object]]]]:
    """The name, headings and rows of the workbook's sheet for each way of grouping that says something."""
    for groups in by_time(pages, "year"), by_folder(pages), grouped("site", pages.site):
        if groups.valued > 0 if groups.is_time else len(groups.labels) > 1:
            table = tabulate(pages, topics, groups).largest(_MOST_SHEET_COLUMNS)
            rows = [
                [topic.topic, topic.name, topic.pages, *counts]
                for topic, counts in zip(table.topics, table.counts.tolist(), strict=True)
            ]
            # With a heading "name" or "id", `apply` would take the sheet for one of topics or of pages.
            labels = [f"{label}/" if label.lower() in ("id", "name") else label for label in table.groups.labels]
            yield f"By {groups.heading}", ["topic", "label", "pages", *labels], rows
