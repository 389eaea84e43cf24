"""A small pile with every kind of date, and the counts that pages.csv gives for it."""

from collections import Counter

import antmap
from samples import subject_rows

# The date that a page states, and that of its capture.
TIMES = [
    ("2019-12-31T23:30:00-08:00", "2024-05-01"),  # in UTC it is 2020
    ("2019", ""),
    ("2021-03-04", ""),
    ("", "2023-01-02"),
    ("", ""),
]


def dated_atlas():
    rows = [
        row
        | dict(zip(("published", "date"), TIMES[n % 7 % 5], strict=True))
        | {"url": f"https://site{n % 2}.example/blog/{'' if n % 4 == 3 else f'part{n % 4}/'}{n}", "stars": n % 3 * 5}
        for n, row in enumerate(subject_rows(20))
    ]
    return antmap.cluster(rows, topics=3, columns=antmap.Columns(keep=["stars"]))


def group_of(row, by):
    """Of a row of pages.csv."""
    if by in ("year", "month"):
        return (row["published"] or row["date"])[: 4 if by == "year" else 7] or "undated"
    return "/".join(row["url"].split("/")[3:-1]) if by == "folder" else row[by]


def counts_in(rows, by):
    return Counter((int(row["topic"]), group_of(row, by)) for row in rows)
