"""A table's column of dates, whose cells together may show whether the day or the month comes first."""

import re
from collections.abc import Iterable
from datetime import date

from antmap.common.wording import counted
from antmap.sources.cells import cell_text
from antmap.sources.date_spellings import CERTAIN, Reading, period, readings
from antmap.sources.dates import as_stated, in_utc

# Most tables' dates are already as antmap writes them. Days past the 28th need the calendar.
_FINISHED = re.compile(
    r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?!00)(?:[01]\d|2[0-8])(?:T(?:[01]\d|2[0-3])(?::[0-5]\d){2}Z)?", re.ASCII
)
_NO_DATE = ("-", "n/a", "na", "nan", "nat", "none", "null", "unknown")
_NEVER = ("0000-00-00", "0001-01-01")  # as MySQL and Go write it
_AMBIGUOUS = "could be read in more than one way, and the other cells do not settle it"
_UNREADABLE = "is not a date that antmap can read"


class DateColumn:
    def __init__(self, name: str, first_cells: Iterable[object]) -> None:
        self._name = name
        self._orders = {"dmy", "mdy", "ymd"}  # those that fit every cell so far
        self._has_used_order = False
        self._left_empty = 0
        self._first_fault = ""
        for cell in first_cells:
            self._narrow(readings(_first_line(cell)))

    def read(self, cell: object) -> tuple[str, str]:
        """A cell as a time of capture, and as a stated date. A year or a month alone is only the second."""
        if isinstance(cell, str) and _FINISHED.fullmatch(cell):
            return cell, cell
        text = _first_line(cell)
        if not text:
            return "", ""
        found = readings(text)
        if moment := self._settled(found):
            return in_utc(moment), as_stated(moment)
        if stated := period(text):
            return "", stated
        if text.lower() not in _NO_DATE and not text.startswith(_NEVER):
            self._left_empty += 1
            self._first_fault = self._first_fault or f"{text[:60]!r} {_AMBIGUOUS if found else _UNREADABLE}"
        return "", ""

    def _narrow(self, found: list[Reading]) -> None:
        if found and found[0].order != CERTAIN:
            self._orders &= {reading.order for reading in found}

    def _settled(self, found: list[Reading]) -> date | None:
        if len(found) == 1 and found[0].order == CERTAIN:
            return found[0].moment
        self._narrow(found)
        moments = {reading.moment for reading in found}
        if len(moments) > 1:
            moments = {reading.moment for reading in found if reading.order in self._orders}
            self._has_used_order |= len(moments) == 1
        return moments.pop() if len(moments) == 1 else None

    def warnings(self) -> list[str]:
        """What the user should know, once every cell is read."""
        faults = []
        if self._left_empty:
            faults.append(f"{self._first_fault}; {counted(self._left_empty, 'date')} left empty")
        if self._has_used_order and not self._orders:
            faults.append("the order of day and month changes far down, so some dates may have them swapped")
        return [f"in the column {self._name!r}, {fault}. Write dates as 2024-03-31." for fault in faults]


def _first_line(cell: object) -> str:
    """A crawler gives a list where a page states its date twice."""
    return cell_text(cell).strip().partition("\n")[0]
