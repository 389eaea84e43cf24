"""What every source offers."""

import copy
from collections.abc import Iterator
from typing import Protocol, Self

from antmap.common.page import Document, Entry
from antmap.common.progress import Progress
from antmap.common.settings import Choices, ReadOptions
from antmap.records.sources import SourceRecord
from antmap.sources.meter import Meter
from antmap.sources.place import Place


class File(Protocol):
    """All that another process needs to read one file of a source."""

    @property
    def size(self) -> int: ...

    @property
    def place(self) -> Place: ...

    def entries(self) -> Iterator[Entry]: ...


class Source:
    """Something that gives entries."""

    name: str
    key = ""  # tells it from other sources, without giving its path away; "" if only its contents can
    locations: tuple[str, ...] = ()  # see `SourceRecord`
    folder = ""
    file = ""
    is_crawl = False
    is_declared = False  # the user, or the atlas, has said which source it is
    meter = Meter()  # of the reading that is under way
    choices: Choices = {}  # noqa: RUF012 - never changed in place
    remembered: frozenset[str] = frozenset()  # the choices that come from the atlas, and not from this call

    @property
    def options(self) -> ReadOptions:
        return ReadOptions.of(self.choices)

    def changed(self, **attributes: object) -> Self:
        """A copy, since a pile may be read again for another atlas."""
        source = copy.copy(self)
        vars(source).update(attributes, _original=self)  # a pipe's temporary file lives as long as the original
        return source

    def record(self, key_of_contents: str = "") -> SourceRecord:
        key = self.key or key_of_contents
        choices = {name: value for name, value in sorted(self.choices.items()) if value not in ("", [])}
        return SourceRecord(self.name, key, list(self.locations or [key]), self.folder, self.file, choices)

    def prepare(self, progress: Progress) -> None:
        """Whatever must happen once, before the entries can be read."""

    def file_of(self, document: Document, id: str) -> str:
        """The path within `folder` of a document that a browser could open there, or ""."""
        return ""

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        raise NotImplementedError

    def files(self, options: ReadOptions) -> Iterator[File | Entry]:
        """As `entries`, but a file that another process could open is left unread."""
        return self.entries(options)
