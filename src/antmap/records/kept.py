"""The headings of the columns that the user keeps, by one rule for every output."""

from collections.abc import Collection, Iterable, Mapping

from antmap.records.pages import PAGE_COLUMNS


def kept_headings(cells: Iterable[Mapping[str, str]], reserved: Collection[str] = PAGE_COLUMNS) -> dict[str, str]:
    """The heading of each kept column. One that has the name of a column of pages.csv gets `kept_` in front.

    Letter case does not count, as it does not in spreadsheets and SQL.
    """
    names = dict.fromkeys(name for row in cells for name in row)
    headings: dict[str, str] = {}
    for name in names:
        heading = name
        while heading.lower() in reserved or heading in headings.values() or (heading != name and heading in names):
            heading = f"kept_{heading}"
        headings[name] = heading
    return headings


def revision_heading(cells: Iterable[Mapping[str, str]]) -> str:
    return own_heading("revision", kept_headings(cells))


def own_heading(name: str, kept: Mapping[str, str]) -> str:
    """The heading of any other column of antmap's: it gets `antmap_` in front if a kept column has its name."""
    taken = {heading.lower() for heading in kept.values()}
    while name in taken:
        name = f"antmap_{name}"
    return name
