"""Where a file was found."""

import os
from dataclasses import dataclass

from antmap.common.page import Document, Format, Notice, Skip
from antmap.common.settings import ReadOptions


def printable(name: str) -> str:
    """A file name that can be stored as text. Bytes that are not UTF-8 are spelled out, so that names stay apart."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class Place:
    id: str  # the file's path within its source
    source: str
    label: str  # the file as the user would name it, for messages
    options: ReadOptions
    depth: int = 0  # how many archives lie around it
    is_named: bool = False  # the user gave this very file

    @property
    def inner_source(self) -> str:
        """The source of the documents inside this file, if it holds several."""
        return self.source if self.is_named else f"{self.source}/{self.id}"

    def inside(self, path: str, *, packed: bool) -> "Place":
        """The place of a file within this folder or archive."""
        path = printable(path)
        return Place(path, self.inner_source, f"{self.label.rstrip('/')}/{path}", self.options, self.depth + packed)

    def document(self, format: Format, body: bytes) -> Document:
        return Document(self.id, self.source, format, body, is_file=True)

    def skip(self, reason: str) -> Skip:
        return Skip(self.id, reason, self.source)

    def warning(self, text: str) -> Notice:
        return Notice(f"{self.label}: {text}", gap=self.inner_source.removesuffix("/."))

    def failure(self, reason: str) -> tuple[Skip, Notice]:
        """For a file that may have held many pages, a row in the skips is too quiet by itself."""
        return self.skip(reason), self.warning(reason)
