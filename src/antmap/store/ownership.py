"""Whether writing an atlas into a folder would lose something that lies there."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from antmap.common.errors import AntmapError, UsageError
from antmap.common.files import ATLAS_FILE, DRAWN_FILES
from antmap.common.wording import first_few
from antmap.records.history import Change
from antmap.records.sources import SourceRecord
from antmap.store.snapshot import Snapshot
from antmap.store.tables import read_fact, read_records

_ADVICE = "choose another folder, or pass --overwrite"


@dataclass(frozen=True)
class Stored:
    """What a writer must know about the atlas that it would replace."""

    sources: list[SourceRecord]
    history: list[Change]
    drawn: dict[str, str]  # the hash of each file that was drawn from it
    undo_token: str

    @property
    def own_files(self) -> dict[str, str]:
        return self.drawn | {ATLAS_FILE: ""}


def read_stored(folder: Path) -> Stored:
    with closing(Snapshot(folder / ATLAS_FILE)) as snapshot, snapshot.reading() as database:
        return Stored(
            [source.loaded_from(folder.resolve()) for source in read_records(database, "sources", SourceRecord)],
            read_records(database, "history", Change),
            read_fact(database, "drawn"),
            read_fact(database, "undo"),
        )


def check_writable(
    folder: Path, sources: Sequence[SourceRecord] | None, history: list[Change] | None, overwrite: bool
) -> Stored | None:
    """Stop if writing an atlas of these sources, with this history, would lose something. None is not checked.

    Returns what is known of the atlas that lies there, if one does.
    """
    blocking = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not blocking.is_dir():
        raise UsageError(f"cannot write to {folder}: {blocking} is not a folder")
    if not os.path.lexists(folder / ATLAS_FILE):
        if not overwrite and (name := next((name for name in DRAWN_FILES if os.path.lexists(folder / name)), None)):
            raise AntmapError(f"{folder / name} belongs to no atlas; {_ADVICE} to move it aside")
        return None
    try:
        stored = read_stored(folder)
    except AntmapError as error:
        if overwrite:
            return None
        raise AntmapError(f"{error}; {_ADVICE} to move it aside") from None
    if overwrite:
        return stored
    if history is not None and history[: len(stored.history)] != stored.history:
        last = stored.history[-1].summary
        raise AntmapError(f"the atlas in {folder} has been changed ({last}), and that would be lost; {_ADVICE}")
    if sources is not None and not (_covers(sources, stored.sources) and (history or _covers(stored.sources, sources))):
        names = first_few([source.name for source in stored.sources], 3)
        raise AntmapError(f"{folder} holds an atlas of other sources ({names}); {_ADVICE}")
    return stored


def _covers(sources: Sequence[SourceRecord], others: Sequence[SourceRecord]) -> bool:
    return all(
        any(one.key == other.key or one.is_at_location_of(other) or one.is_at_path_of(other) for one in sources)
        for other in others
    )
