"""`antmap.read`: paths and options to a pile. It needs nothing that clustering does, and so starts quickly."""

import datetime
import os
from collections.abc import Iterable, Sequence
from typing import Literal

from antmap.common.errors import UsageError
from antmap.common.files import AnyPath
from antmap.common.settings import Choices, Columns, as_strings, check_whole
from antmap.reading.pile import Pile
from antmap.sources.dates import date_bound
from antmap.sources.given import open_sources


def read(
    *sources: AnyPath | Iterable[AnyPath],
    exclude: str | Sequence[str] | None = None,
    captures: Literal["latest", "all"] | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    columns: Columns | None = None,
    jobs: int | None = None,
) -> Pile:
    """The pages in folders, archives, tables and single files; "-" is standard input.

    Nothing is read until the pile is iterated or clustered, and it can be read again.
    `since` and `until` are a year, a month, a day or a time, and both are included.
    For an option that is not given, `Atlas.add` uses what the source was last read with.
    """
    check_whole("jobs", jobs, 1)
    paths = [path for given in sources for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    if not paths:
        raise UsageError("no source was given")
    return Pile(open_sources(paths), read_choices(exclude, captures, since, until, columns), jobs)


def read_choices(
    exclude: str | Sequence[str] | None, captures: str | None, since: object, until: object, columns: Columns | None
) -> Choices:
    """The options that were given. An empty value is given too, and clears a remembered one."""
    choices = {
        "exclude": None if exclude is None else [glob for glob in as_strings(exclude) if glob],
        "captures": captures,
        "since": None if since is None else date_bound("since", since),
        "until": None if until is None else date_bound("until", until),
    }
    return {name: value for name, value in choices.items() if value is not None} | (columns or Columns()).choices()
