"""Sources of any size, as a series of piles that each fit in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from antmap.common.page import Document, Entry, Notice
from antmap.common.settings import ReadOptions
from antmap.reading.pile import Pile
from antmap.sources.source import Source

# Large, since captures are compared and a new site's templates are learned only within a batch.
BATCH_ENTRIES = 10_000
_BATCH_BYTES = 32 << 20  # of text, which takes about ten times as much while it is labelled
_MARKUP_A_TEXT = 8  # bytes of HTML or PDF for one of main content; most pages have more
_BATCH_SOURCES = 100  # each costs time in every batch that it might be in
_IDENTITY = ("name", "key", "locations", "folder", "file", "is_crawl", "is_declared", "choices")


class StandIn(Source):
    """Is taken for a source, and holds nothing of it that could not be sent to another machine."""

    def __init__(self, source: Source) -> None:
        vars(self).update({name: getattr(source, name) for name in _IDENTITY})
        self.remembered = source.remembered | {"keep_column"}  # so that it is no fault if one batch lacks the column


@dataclass
class _Room:
    """What is left of one batch."""

    entries: int
    size: int

    def take(self, entry: Entry) -> None:
        self.entries -= 1
        if isinstance(entry, Document):
            self.size -= len(entry.body) // (_MARKUP_A_TEXT if entry.format in ("html", "pdf") else 1)


class _Stretch(StandIn):
    """As many of a source's next entries as there is room for. It can be read once."""

    def __init__(self, source: Source, rest: Iterator[Entry], room: _Room, notices: list[Notice]) -> None:
        super().__init__(source)
        self._rest = rest
        self._room = room
        self._notices = notices
        self.is_last = False

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        while self._room.entries > 0 and self._room.size > 0:
            entry = next(self._rest, None)
            if entry is None:
                self.is_last = True
                return
            if isinstance(entry, Notice):
                self._notices.append(entry)
            else:
                self._room.take(entry)
                yield entry


def in_piles(sources: Iterable[tuple[Source, Iterator[Entry]]]) -> Iterator[tuple[Pile, list[Notice]]]:
    """Each pile must be read before the next is asked for. Its notices are then in the list, for the caller to show."""
    waiting = deque(sources)
    while waiting:
        room = _Room(BATCH_ENTRIES, _BATCH_BYTES)
        notices: list[Notice] = []
        stretches = [_Stretch(*source, room, notices) for source in islice(waiting, _BATCH_SOURCES)]
        yield Pile([], {}).with_sources(list(stretches)), notices
        for _ in range(sum(stretch.is_last for stretch in stretches)):
            waiting.popleft()
