"""What every source offers."""

from collections.abc import Iterator

from antmap.common.page import Document, Entry
from antmap.common.progress import Progress
from antmap.common.settings import ReadOptions


class Source:
    """Something that gives entries."""

    name: str
    key = ""  # tells it from other sources, without giving its path away; "" if only its contents can
    folder = ""

    def prepare(self, progress: Progress) -> None:
        """Whatever must happen once, before the entries can be read."""

    def file_of(self, document: Document, id: str) -> str:
        """The path within `folder` of a document that a browser could open there, or ""."""
        return ""

    def entries(self, options: ReadOptions) -> Iterator[Entry]:
        raise NotImplementedError
