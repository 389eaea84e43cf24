"""A pile as tasks for a cluster: the files that its workers can open, and the documents of those that they cannot."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from antmap.common.page import Document, Entry
from antmap.parallel import ask_workers
from antmap.reading.batches import StandIn
from antmap.sources.source import File, Source

Piece: TypeAlias = tuple[Source, File | Entry]

_SHARE_BYTES = 8 << 20  # seconds of work; several shares for each thread are in the client's memory
# What each counts for at least, so that a share has at most 1,000 files or 8,000 rows.
_LEAST_FILE_BYTES = 8 << 10
_LEAST_ENTRY_BYTES = 1 << 10


def shares(sources: list[Source], largest_file: float) -> Iterator[list[Piece]]:
    """In order. This process reads a file of more than `largest_file` bytes, and shares out its documents."""
    share: list[Piece] = []
    size = 0
    for source, is_seen in zip(sources, _are_seen_by_workers(sources), strict=True):
        stand_in = StandIn(source)
        for part in source.files(source.options):
            is_read_here = not isinstance(part, Entry) and (not is_seen or part.size > largest_file)
            for piece in _entries([part]) if is_read_here else [part]:
                share.append((stand_in, piece))
                size += _size(piece)
                if size >= _SHARE_BYTES:
                    yield share
                    share = []
                    size = 0
    if share:
        yield share


def opened(share: list[Piece]) -> list[tuple[Source, Iterator[Entry]]]:
    """Each source of a share, with its entries. A file is opened when its turn comes."""
    by_source = groupby(share, lambda piece: piece[0])
    return [(source, _entries([part for _, part in pieces])) for source, pieces in by_source]


def _entries(parts: Iterable[File | Entry]) -> Iterator[Entry]:
    for part in parts:
        yield from [part] if isinstance(part, Entry) else part.entries()


def _size(part: File | Entry) -> int:
    if isinstance(part, Entry):
        return max(len(part.body) if isinstance(part, Document) else 0, _LEAST_ENTRY_BYTES)
    return max(part.size, _LEAST_FILE_BYTES)


def _are_seen_by_workers(sources: list[Source]) -> list[bool]:
    """A path that only has the same name on another machine differs in its size or its time."""
    paths = [Path(source.folder, source.file) if source.folder else None for source in sources]
    theirs = ask_workers(partial(_stamps, paths))
    return [all(stamps[number] == own for stamps in theirs) for number, own in enumerate(_stamps(paths))]


def _stamps(paths: list[Path | None]) -> list[str]:
    return [_stamp(path) if path else "" for path in paths]


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
