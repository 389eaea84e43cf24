"""Lists of records that turn into data frames."""

from dataclasses import fields
from typing import Any, TypeVar

from antmap.common.extras import require
from antmap.records.kept import kept_headings, own_heading

Record = TypeVar("Record")


class Records(list[Record]):
    """A list of dataclasses. Kept columns become columns of their own in a frame."""

    def _columns(self) -> dict[str, list[Any]]:
        first: Any = self[0] if self else None
        columns = {field.name: [getattr(row, field.name) for row in self] for field in (fields(first) if self else ())}
        kept = columns.pop("kept", [])
        headings = kept_headings(kept)
        own = {own_heading(name, headings): values for name, values in columns.items()}
        return own | {heading: [cells.get(name) for cells in kept] for name, heading in headings.items()}

    def to_pandas(self) -> Any:
        frame = require("pandas", "frames", "to_pandas").DataFrame(self._columns())
        return frame.astype({"subtopic": "Int64"}) if "subtopic" in frame else frame

    def to_polars(self) -> Any:
        return require("polars", "frames", "to_polars").DataFrame(self._columns())
