"""Which page or topic a row is about, and at which revision it was drawn."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator

from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.respelling import blurs_of, damage_in, may_come_from, number_in, tidied, whole_number_in
from antmap.common.wording import first_few
from antmap.edit.apply.revision import Revision, main_key, revisions
from antmap.edit.apply.sheets import Row, Sheet
from antmap.records.topics import NO_SUBTOPIC, TopicKey
from antmap.store.state import State

_NUMBERS = re.compile(r"(\d{1,9})(?:[.,](\d{1,9}))?")
# Only a file that antmap drew has one of these; without them it is a list of what the user wants now.
_SIGNS_OF_DRAWING = ({"topic", "topic_name"}, {"x"}, {"y"}, {"pages"}, {"keywords"}, {"typical_pages"})


class Refusal(Exception):
    """Why a row cannot be applied. Rows with the same reason are listed together."""


def key_in(cell: str) -> TopicKey | None:
    """The topic or subtopic that 3, 3.1 or 3,1 stands for."""
    found = _NUMBERS.fullmatch(cell)
    return (int(found[1]), int(found[2] or NO_SUBTOPIC)) if found else None


def topic_of(row: Row) -> TopicKey | None:
    key = key_in(row.get("topic", ""))
    if key is None or "subtopic" not in row:
        return key
    subtopic = whole_number_in(row["subtopic"])
    return None if subtopic is None else (key[0], subtopic)


def likeliest_part(revision: Revision, key: TopicKey, row: Row) -> TopicKey:
    """Where the column `subtopic` was deleted, the topic or the one of its subtopics that a row fits best."""

    def likelihood(part: TopicKey) -> tuple[int, bool, bool]:
        return sum(revision.topic_matches(part, row)), revision.topics[part].is_named(row.get("name", "")), part == key

    return max((part for part in revision.topics if key in (part, main_key(part))), key=likelihood, default=key)


class PageFinder:
    """Finds pages also by ids that a spreadsheet has respelled, such as 007 as 7."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._by_spelling: dict[str, list[str]] = {}

    def __call__(self, row: Row) -> list[str]:
        """The ids that a row may mean."""
        revision = self._revision
        given = row.get("id", "")
        exact = next(([id] for id in (given, given.removeprefix("'"), tidied(given)) if id in revision.pages), [])
        if exact and revision.fits_page(exact[0], row):
            return exact
        cell = tidied(given)
        at_cell = revision.ids_by_cell.get((whole_number_in(row.get("x", "")), whole_number_in(row.get("y", ""))), [])
        return [id for id in at_cell if may_come_from(cell, tidied(id))] or exact or self._spelled_like(cell)

    def _spelled_like(self, cell: str) -> list[str]:
        if not self._by_spelling:
            for id in self._revision.pages:
                for spelling in {tidied(id), *blurs_of(tidied(id))}:
                    self._by_spelling.setdefault(spelling, []).append(id)
        # That a cell is some date, or has lost letters, says too little of which id it was.
        return self._by_spelling.get(cell if number_in(cell) is None else damage_in(cell) or cell, [])


def dated_rows(state: State, sheets: list[Sheet]) -> Iterator[tuple[Sheet, Revision, list[Row], bool]]:
    """Each sheet's rows by their revision, and whether they were drawn at it, or else were written by hand."""
    stated = {row["revision"] for sheet in sheets for row in sheet.rows if "revision" in row}
    numbers = set(map(whole_number_in, stated))
    known: dict[int, Revision] = {}
    for revision in revisions(state):
        if revision.number in numbers or not known:
            known[revision.number] = revision
        if numbers <= known.keys():
            break
    unknown = {cell for cell in stated if whole_number_in(cell) not in known}
    if strange := [row for sheet in sheets for row in sheet.rows if row.get("revision") in unknown]:
        names = first_few([repr(row.get("id") or row.get("name", "")) for row in strange], 3)
        raise UsageError(
            f"the atlas never had revision {strange[0]['revision']:.40}, so these rows are not its own: {names}"
        )
    only = numbers.pop() if len(numbers) == 1 else None
    for sheet in sheets:
        groups = defaultdict(list)
        for row in sheet.rows:
            groups[whole_number_in(row["revision"]) if "revision" in row else only].append(row)
        is_drawn = "revision" in sheet.columns or any(signs <= sheet.columns for signs in _SIGNS_OF_DRAWING)
        for number, rows in groups.items():
            if not is_drawn:
                yield sheet, known[state.revision], rows, False
            else:
                yield sheet, _likeliest(state, sheet, rows) if number is None else known[number], rows, True


def _likeliest(state: State, sheet: Sheet, rows: list[Row]) -> Revision:
    """The revision from which rows differ least. In doubt the oldest, so that no old row takes a change back."""

    def agreement(revision: Revision) -> tuple[int, int, int]:
        if sheet.is_of_pages:
            found = [(row["id"], row) for row in rows if row.get("id") in revision.pages]
            fitting = sum(revision.fits_page(id, row) for id, row in found)
            edits = sum(len(revision.edited_cells(id, row)) for id, row in found)
        else:
            keyed = [(key, row) for row in rows if (key := topic_of(row)) in revision.topics]
            fitting = sum(1 + sum(revision.topic_matches(key, row)) for key, row in keyed)
            edits = sum(not revision.topics[key].is_named(row.get("name", "")) for key, row in keyed)
        return fitting, -edits, -revision.number

    best = max(revisions(state), key=agreement)
    if best.later:
        message = f"the rows state no revision, and are taken to be from revision {best.number}, which they fit best"
        warnings.warn(message, AntmapWarning, stacklevel=6)
    return best
