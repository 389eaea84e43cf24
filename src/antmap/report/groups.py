"""The group of each page by year, month, site, folder or a column: one definition for tables, maps and figures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, takewhile

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Ints, factorise
from antmap.common.errors import UsageError
from antmap.common.wording import first_few, unused
from antmap.records.kept import kept_headings, own_heading
from antmap.records.pages import Pages

UNDATED = "undated"
NO_VALUE = "(none)"
_LONGEST_GAP = 12  # empty periods that are shown one by one; a stray 1970 must not push all else aside
_MOST_NAMED = 30  # choices in a message


@dataclass(frozen=True)
class Groups:
    heading: str
    labels: list[str]  # times and numbers in their order, others the largest first
    codes: Ints  # for each page, an index into `labels`
    has_blank: bool  # whether the last label is that of the pages without a value
    is_ordered: bool = False
    is_time: bool = False  # then periods without a page have labels too

    @property
    def valued(self) -> int:
        """How many labels are values."""
        return len(self.labels) - self.has_blank

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.labels))

    def largest(self, most: int) -> "Groups":
        """The `most` largest groups in their order, and one for all others."""
        if self.valued <= most + 1:
            return self
        staying = np.sort(np.argsort(-self.sizes[: self.valued], kind="stable")[:most])
        places = np.full(len(self.labels), most)
        places[staying] = np.arange(most)
        places[self.valued :] = most + 1
        labels = [self.labels[group] for group in staying]
        labels += [f"({self.valued - most:,} others)", *self.labels[self.valued :]]
        return replace(self, labels=labels, codes=places[self.codes])


def grouped(
    heading: str, values: Iterable[str], order: Callable[[list[str]], list[str] | None] | None = None
) -> Groups:
    """`order` gets the distinct values, the commonest first. It gives the labels, or None if they have no order."""
    distinct, numbers = factorise(values)
    by_size = [distinct[number] for number in np.argsort(-np.bincount(numbers), kind="stable")]
    filled = [value for value in by_size if value.strip()]
    ordered = order(filled) if order else None
    labels = ordered or filled
    places = {label: place for place, label in enumerate(labels)}
    codes = np.array([places.get(value, len(labels)) for value in distinct])[numbers]
    has_blank = len(filled) < len(distinct)
    blank = [unused(NO_VALUE, set(labels))] if has_blank else []
    return Groups(heading, [*labels, *blank], codes, has_blank, ordered is not None)


def _without_gaps(periods: list[str], unit: str) -> list[str]:
    """Among months, a date that has only a year is a period of its own, before that year's January."""
    if unit == "year":
        numbers = sorted(map(int, periods))
    else:
        numbers = sorted(12 * int(period[:4]) + int(period[5:]) - 1 for period in periods if period[5:])

    def spelled(number: int) -> str:
        return f"{number:04}" if unit == "year" else f"{number // 12:04}-{number % 12 + 1:02}"

    labels = list(periods)
    for before, after in pairwise(numbers):
        if after - before - 1 > _LONGEST_GAP:
            labels.append(f"{spelled(before + 1)} to {spelled(after - 1)}")
        else:
            labels.extend(map(spelled, range(before + 1, after)))
    return sorted(labels)


def by_time(pages: Pages, unit: str) -> Groups:
    """By "year" or "month" of `published`, else of `date`. A time counts in the zone in which it is written."""
    length = len("2024" if unit == "year" else "2024-03")
    periods = ((published or date)[:length] for published, date in zip(pages.published, pages.date, strict=True))
    groups = grouped(unit, periods, lambda periods: _without_gaps(periods, unit))
    return replace(groups, labels=groups.labels[: groups.valued] + [UNDATED] * groups.has_blank, is_time=True)


def by_folder(pages: Pages) -> Groups:
    """By the first folder of the URL, else of the id, that not all pages share."""
    paths = (urls.path(url)[1:] if urls.is_web(url) else id for url, id in zip(pages.url, pages.id, strict=True))
    parents, numbers = factorise(path.rpartition("/")[0] for path in paths)
    parts = [parent.split("/") for parent in parents]
    depth = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False)))
    folders = ["/".join(names[: depth + 1]) for names in parts]
    return grouped("folder", map(folders.__getitem__, numbers.tolist()))


def _by_kept(pages: Pages, name: str, heading: str) -> Groups:
    from antmap.report.column_order import cell_ranks

    def in_order(cells: list[str]) -> list[str] | None:
        ranks = cell_ranks(cells)
        if ranks is None:
            return None
        rank_of = {cell: len(cells) if rank is None else rank for cell, rank in zip(cells, ranks, strict=True)}
        return sorted(cells, key=rank_of.__getitem__)

    return grouped(heading, (cells.get(name, "") for cells in pages.kept), in_order)


Grouper = Callable[[], Groups]


def groups_by(pages: Pages, by: str, more: Mapping[str, Grouper] | None = None) -> Groups:
    """`by` is spelled as pages.csv would: a kept column keeps a name such as `site`, and ours is `antmap_site`."""
    headings = kept_headings(pages.kept)
    own: dict[str, Grouper] = {
        "year": partial(by_time, pages, "year"),
        "month": partial(by_time, pages, "month"),
        "site": lambda: grouped("site", pages.site),
        "folder": partial(by_folder, pages),
        "language": lambda: grouped("language", pages.language),
        "source": lambda: grouped("source", pages.source),
        "kind": lambda: grouped("kind", pages.kind),
        **(more or {}),
    }
    choices = {own_heading(name, headings): grouper for name, grouper in own.items()}
    choices |= {heading: partial(_by_kept, pages, name, heading) for name, heading in headings.items()}
    # Letter case may differ, and a kept column answers to its old name where that is free.
    spellings = {name.lower(): heading for name, heading in headings.items()} | {one.lower(): one for one in choices}
    chosen = by if by in choices else spellings.get(by.lower())
    if chosen is None:
        raise UsageError(
            f"the pages have no {by!r}; choose from {first_few(list(choices), _MOST_NAMED)}. "
            "`antmap cluster --keep-column` keeps a table's other columns"
        )
    return choices[chosen]()
