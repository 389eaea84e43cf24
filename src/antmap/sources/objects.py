"""Pages that a Python program holds: strings, dicts, `Page` objects and data frames."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.page import Document, Entry, Page
from antmap.common.settings import Columns
from antmap.sources.cells import cell_text
from antmap.sources.dates import iso_date, stated_date
from antmap.sources.rows import Row, read_rows

_USE_READ = "to read a file or folder, pass antmap.read(path)"


def read_objects(objects: object, source: str, columns: Columns, optional: Collection[str] = ()) -> Iterator[Entry]:
    if isinstance(objects, str | bytes | os.PathLike):
        raise UsageError(f"expected a list of pages, not one {type(objects).__name__}; {_USE_READ}")
    if isinstance(objects, Mapping):
        raise UsageError("expected a list of pages, not one dict; pass a list of dicts, each with a text")
    frame = _frame_rows(objects)
    if frame is None and not isinstance(objects, Iterable):
        raise UsageError(f"expected a list of pages, not {type(objects).__name__}")
    return read_rows(_rows(objects) if frame is None else frame, source, "the pages", columns, optional)


def _frame_rows(frame: Any) -> Iterator[Row] | None:
    """The rows of a pandas or Polars frame, told by their methods so that neither is imported."""
    if hasattr(frame, "collect_schema"):
        rows: Iterator[Row] = frame.lazy().collect().iter_rows(named=True)
        return rows
    if hasattr(frame, "itertuples"):
        names = [str(name) for name in frame.columns]
        has_named_index = frame.index.name is not None and str(frame.index.name) not in names
        names = [str(frame.index.name)] * has_named_index + names
        return (dict(zip(names, row, strict=True)) for row in frame.itertuples(has_named_index, None))
    return None


def _rows(objects: Any) -> Iterator[Row]:
    for index, item in enumerate(objects):
        if isinstance(item, Page):
            yield _page_document(item)
        elif isinstance(item, Mapping):
            yield {str(name): value for name, value in item.items()}
        elif (frame := _frame_rows(item)) is not None:
            yield from frame
        elif isinstance(item, str) or not (isinstance(item, Iterable) or cell_text(item)):  # or a missing value
            yield Document("", "", "text", cell_text(item))
        else:
            hint = f"; {_USE_READ}" if isinstance(item, os.PathLike) else ""
            raise UsageError(f"item {index} is a {type(item).__name__}, not a string, dict, Page or frame{hint}")


def _page_document(page: Page) -> Document:
    id, url = (urls.without_credentials(cell_text(value)) for value in (page.id, page.url))
    document = Document(
        id, "", "text", cell_text(page.text), url, cell_text(page.title), iso_date(cell_text(page.date))
    )
    document.published = stated_date(cell_text(page.published))
    document.links = [cell_text(link) for link in page.links]
    document.kept = {name: urls.without_secrets(cell_text(value)) for name, value in page.kept.items()}
    return document
