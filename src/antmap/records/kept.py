"""The headings of the columns that the user keeps, by one rule for every output."""

from collections.abc import Collection, Iterable, Mapping


def kept_headings(cells: Iterable[Mapping[str, str]], own: Collection[str]) -> dict[str, str]:
    """The heading of each kept column. One whose name is among the output's `own` gets `kept_` in front.

    Letter case does not count, as it does not in spreadsheets and SQL.
    """
    names = dict.fromkeys(name for row in cells for name in row)
    headings: dict[str, str] = {}
    for name in names:
        heading = name
        while heading.lower() in own or heading in headings.values() or (heading != name and heading in names):
            heading = f"kept_{heading}"
        headings[name] = heading
    return headings
