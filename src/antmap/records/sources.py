"""What an atlas remembers of where its pages came from."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from antmap.common.settings import Choices


@dataclass(frozen=True, slots=True)
class SourceRecord:
    name: str
    key: str  # its identity, which stays when it moves
    locations: list[str]  # hashes of its path, of the spellings of its URLs, or of its pages if it has neither
    folder: str = ""  # where it lies, if it is a folder or a file; stored only as a path from the atlas
    file: str = ""  # its name there, if it is one file
    choices: Choices = field(default_factory=dict)  # the options that it was read with

    def is_at_location_of(self, other: "SourceRecord") -> bool:
        return not set(self.locations).isdisjoint(other.locations)

    def is_at_path_of(self, other: "SourceRecord") -> bool:
        """This holds also when a source has moved together with its atlas."""
        return bool(self.folder) and (self.folder, self.file) == (other.folder, other.file)

    def link_from(self, start: Path) -> str:
        """The way to `folder` from another; "" if that would name any folder above it."""
        if not self.folder or start.resolve().anchor != Path(self.folder).anchor:
            return ""
        way = Path(os.path.relpath(self.folder, start.resolve()))
        return way.as_posix() if sum(part != ".." for part in way.parts) <= 1 else ""

    def stored_in(self, start: Path) -> "SourceRecord":
        """With its folder as a path from an atlas's, unless that would spell out where it is on this machine."""
        here = start.resolve()
        if self.folder and here.parts[:2] == Path(self.folder).parts[:2]:
            return replace(self, folder=Path(os.path.relpath(self.folder, here)).as_posix())
        return replace(self, folder=self.link_from(start))

    def loaded_from(self, start: Path) -> "SourceRecord":
        return replace(self, folder=self.folder and os.path.normpath(start / self.folder))


def with_all_captures(sources: list[SourceRecord]) -> list[int]:
    """The numbers of the sources in which each capture of a URL is a page of its own."""
    return [number for number, source in enumerate(sources) if source.choices.get("captures") == "all"]
