"""How much of a source has been read, for a progress bar."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from antmap.common.page import Document, Entry, Skip


class Meter:
    """Counts parts, which are files or rows. Within a file it goes by the position."""

    def __init__(self, count_parts: Callable[[], int | None] = lambda: None) -> None:
        self._count_parts = count_parts
        self._parts: int | None = None
        self.done = 0
        self.file: IO[bytes] | None = None  # the part that is being read

    def share(self) -> float | None:
        """From 0 to 1; None if the size is not known."""
        self._parts = self._parts or self._count_parts()
        if not self._parts:
            return None
        within = 0.0
        if self.file and not self.file.closed:
            within = self.file.tell() / max(os.fstat(self.file.fileno()).st_size, 1)
            if within >= 1 and self._parts == 1:  # it was read whole, and its rows are still coming
                return None
        return min((self.done + within) / self._parts, 1)

    def counting(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """For a source whose parts are rows."""
        for entry in entries:
            self.done += isinstance(entry, Document | Skip)
            yield entry
