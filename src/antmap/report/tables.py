"""The CSV files, which are meant to be opened in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from antmap.result import Result

PAGE_COLUMNS = (
    *("id", "url", "title", "topic", "topic_name", "subtopic", "subtopic_name", "confidence", "x", "y"),
    *("language", "date", "word_count", "duplicate_of", "flags", "source"),
)
TOPIC_COLUMNS = ("topic", "subtopic", "name", "pages", "keywords", "typical_pages")
SKIP_COLUMNS = ("id", "reason", "source")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")


def kept_columns(result: Result) -> dict[str, str]:
    """The heading of each kept column. One whose name antmap uses itself gets `kept_` in front."""
    headings: dict[str, str] = {}
    for name in dict.fromkeys(name for page in result.pages for name in page.kept):
        heading = name
        while heading.lower() in PAGE_COLUMNS or heading in headings.values():
            heading = f"kept_{heading}"
        headings[name] = heading
    return headings


def page_table(result: Result) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The headings and the rows of the pages, with exact values."""
    kept, values = kept_columns(result), attrgetter(*PAGE_COLUMNS)
    rows = (values(page) + tuple(page.kept.get(name, "") for name in kept) for page in result.pages_as_given())
    return [*PAGE_COLUMNS, *kept.values()], rows


def _cells(row: Sequence[object]) -> list[object]:
    joined = ("; ".join(value) if isinstance(value, list) else value for value in row)
    return [f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in joined]


def write_csv(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """UTF-8 with the mark that Excel needs, and with no cell that would run as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(_cells(headings))
        # Quotes keep a cell whole where a spreadsheet also splits at semicolons or tabs.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cells, rows))


def write_tables(result: Result, folder: Path) -> None:
    write_csv(folder / "pages.csv", *page_table(result))
    write_csv(folder / "topics.csv", TOPIC_COLUMNS, map(attrgetter(*TOPIC_COLUMNS), result.topics))
    write_csv(folder / "skipped.csv", SKIP_COLUMNS, map(attrgetter(*SKIP_COLUMNS), result.skipped))
