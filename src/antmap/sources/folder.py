"""Folders, in a fixed order, without leaving them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from antmap.common.files import ATLAS_FILE, DRAWN_FILES
from antmap.common.page import Entry, NonPage
from antmap.sources import kinds
from antmap.sources.files import left_out, read_file
from antmap.sources.meter import Meter
from antmap.sources.place import Place
from antmap.sources.streams import describe

# With the copies that were moved aside, such as pages.edited-2.csv.
_CRAWL_NAME = re.compile(r"crawl-[\w.-]+-\d{8}T\d{6}Z(-\d+)?\.warc\.gz")
_OUTPUT_NAME = re.compile("|".join(name.replace(".", r"(\.edited(-\d+)?)?\.") for name in (ATLAS_FILE, *DRAWN_FILES)))


def read_path(path: Path, place: Place, meter: Meter | None = None) -> Iterator[Entry]:
    meter = meter or Meter()
    try:
        with path.open("rb") as meter.file:
            yield from read_file(meter.file, place)
    except OSError as error:
        yield from place.failure(f"cannot be opened: {describe(error)}")
    meter.done += 1


def read_folder(root: Path, place: Place, meter: Meter | None = None) -> Iterator[Entry]:
    for found in _walk(root, place):
        yield from read_path(*found, meter) if isinstance(found, tuple) else [found]


@dataclass(frozen=True)
class LocalFile:
    path: Path
    place: Place

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:  # reading it will say why
            return 0

    def entries(self) -> Iterator[Entry]:
        return read_path(self.path, self.place)


def list_folder(root: Path, place: Place) -> Iterator[Entry | LocalFile]:
    return (LocalFile(*found) if isinstance(found, tuple) else found for found in _walk(root, place))


def count_files(root: Path, place: Place) -> int:
    return sum(isinstance(found, tuple) for found in _walk(root, place))


def _walk(root: Path, place: Place) -> Iterator[Entry | tuple[Path, Place]]:
    """The files to read, and an entry for each thing that is left out."""
    root = root.resolve()
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError as error:
            yield from place.inside(folder or ".", packed=False).failure(f"cannot be listed: {describe(error)}")
            continue
        holds_atlas = any(child.name == ATLAS_FILE for child in children)
        subfolders = []
        for child in children:
            inner = place.inside(folder + child.name, packed=False)
            if reason := left_out(inner):
                yield reason
            elif holds_atlas and (_OUTPUT_NAME.fullmatch(child.name) or _CRAWL_NAME.fullmatch(child.name)):
                yield NonPage(kinds.OWN_OUTPUT)
            elif child.is_symlink():
                yield _link(Path(child.path), root, inner)
            elif child.is_dir():
                subfolders.append(f"{folder}{child.name}/")
            elif child.is_file():
                yield Path(child.path), inner
            else:
                yield NonPage(kinds.OTHER)  # a pipe or a device, which could block for ever
        folders += reversed(subfolders)


def _link(link: Path, root: Path, place: Place) -> Entry:
    """No link is followed: its target is outside the folder, or is read under its own name."""
    target = Path(os.path.realpath(link))
    if not os.path.exists(target):  # noqa: PTH110 - Path.exists raises where permission is lacking
        return place.skip("a symbolic link that leads nowhere")
    if not target.is_relative_to(root):
        return place.skip("a symbolic link that leaves the folder; give its target as a source to read it")
    inner = place.inside(target.relative_to(root).as_posix(), packed=False)
    return place.skip(f"a symbolic link to {inner.id}, in the same folder")
