"""What an atlas remembers of where its pages came from."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class SourceRecord:
    name: str
    key: str  # a hash of its path, or of its pages if it has none
    folder: str = ""  # where its pages lie as files, if they do; stored only as a path from the atlas

    def path_from(self, start: Path) -> str:
        """The way to `folder` from another; "" if that would spell out where it is on this machine."""
        here = start.resolve()
        there = Path(self.folder)
        if not self.folder or here.parts[:2] != there.parts[:2]:
            return ""
        return Path(os.path.relpath(there, here)).as_posix()
