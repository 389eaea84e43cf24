"""Labels from a table or from folders, matched to pages by id."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from antmap.common.errors import AntmapError, UsageError
from antmap.common.urls import without_credentials
from antmap.common.wording import first_few
from antmap.evaluation.scores import Evaluation, score
from antmap.records.pages import Pages
from antmap.sources.cells import cell_text
from antmap.sources.tables.small import read_small_table

Labels: TypeAlias = str | os.PathLike[str] | Mapping[str, object]

_ID_NAMES = ("id", "url")
_LABEL_NAMES = ("label", "class", "category")


@dataclass(frozen=True)
class Matched:
    labels: dict[int, str]  # by the index of the page
    unlabelled_pages: list[str]
    unmatched_labels: list[str]


def mismatch_notes(unlabelled_pages: list[str], unmatched_labels: list[str]) -> list[str]:
    kinds = {"Pages without a label": unlabelled_pages, "Labels without a page": unmatched_labels}
    return [f"{kind}, left out of the figures: {len(ids):,} ({first_few(ids)})" for kind, ids in kinds.items() if ids]


def read_labels(path: Path) -> dict[str, str]:
    """A CSV file or workbook with the columns id and label."""
    if not path.exists():
        raise UsageError(f"no such file: {path}")
    labels = dict[str, str]()
    try:
        for row in read_small_table(path, _LABEL_NAMES):
            id = without_credentials(_cell(row, _ID_NAMES))
            label = _cell(row, _LABEL_NAMES)
            if label and labels.setdefault(id, label) != label:
                raise AntmapError(f"{id!r} has two labels, {labels[id]!r} and {label!r}")
    except AntmapError as error:
        raise AntmapError(f"{path}: {error}") from None
    return labels


def _cell(row: Mapping[str, str], names: Sequence[str]) -> str:
    cells = {name.lower(): value for name, value in row.items()}
    for name in names:
        if name in cells:
            return cells[name].strip()
    raise AntmapError(f"no column {names[0]!r} among {', '.join(map(repr, row))}")


def folder_labels(ids: Sequence[str], sources: Sequence[str]) -> dict[str, str]:
    """Each page's top folder. Class folders that were given one by one are the sources themselves."""
    if len(set(sources)) > 1 and not all("/" in id for id in ids):
        return dict(zip(ids, sources, strict=True))
    return {id: id.partition("/")[0] for id in ids if "/" in id and "://" not in id}


def match_labels(ids: Sequence[str], sources: Sequence[str], labels: Labels | None, by_folder: bool) -> Matched:
    if by_folder == (labels is not None):
        raise UsageError("give either a table of labels or --by-folder")
    if labels is None:
        given = folder_labels(ids, sources)
        if not given:
            raise AntmapError(f"--by-folder needs pages in folders, and none is: the first id is {ids[0]!r}")
    elif isinstance(labels, str | os.PathLike):
        given = read_labels(Path(labels))
    else:
        given = {cell_text(id): cell_text(label) for id, label in labels.items() if cell_text(label)}
    indices = {id: index for index, id in enumerate(ids)}
    # An id that was copied from pages.csv may have the mark that keeps it from running as a formula.
    given = {id if id in indices else id.removeprefix("'"): label for id, label in given.items()}
    found = {index: given[id] for id, index in indices.items() if id in given}
    if not found:
        example = f"such as {next(iter(given))!r}" if given else "of which there are none"
        raise AntmapError(f"no page has an id from the labels, {example}; pages have ids such as {ids[0]!r}")
    return Matched(found, [id for id in ids if id not in given], [id for id in given if id not in indices])


def evaluate_pages(pages: Pages, labels: Labels | None, by_folder: bool) -> Evaluation:
    matched = match_labels(pages.id.tolist(), pages.source.tolist(), labels, by_folder)
    scores = score(list(matched.labels.values()), pages.topic[list(matched.labels)])
    return replace(scores, unlabelled_pages=matched.unlabelled_pages, unmatched_labels=matched.unmatched_labels)
