"""A small table that the user wrote beside the pages, such as labels or categories."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from antmap.common.errors import AntmapError
from antmap.common.settings import Columns
from antmap.sources.rows import BadRow
from antmap.sources.streams import read_whole, with_head
from antmap.sources.tables.delimited import delimited_rows
from antmap.sources.tables.header import under_header
from antmap.sources.tables.workbook import WORKBOOK_STARTS, read_sheets


def read_small_table(path: Path, headings: Sequence[str]) -> Iterator[dict[str, str]]:
    """The rows of a CSV file, or of a workbook's first sheet. `headings` help to tell which row is the header."""
    columns = Columns(keep=headings)
    with path.open("rb") as file:
        head, stream = with_head(file)
        if head.startswith(WORKBOOK_STARTS):
            rows = under_header(enumerate(next(iter(read_sheets(read_whole(stream)).values()), []), 1), columns)
        else:
            rows = delimited_rows(stream, columns)
        for row in rows:
            if isinstance(row, BadRow):
                raise AntmapError(row.reason)
            yield row
