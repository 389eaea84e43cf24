"""The options of reading and of clustering, checked as they are made."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Literal

from antmap.errors import UsageError


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_whole(name: str, value: object, least: int) -> None:
    """`value` is None, or a whole number of `least` or more."""
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least):
        raise UsageError(f"{name} must be a whole number of {least} or more, not {value!r}")


def as_strings(value: str | Sequence[str]) -> tuple[str, ...]:
    """One string or several, as several."""
    return (value,) if isinstance(value, str) else tuple(value)


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which columns of a table hold what. One that is not given is found by its usual names."""

    text: str | None = None
    html: str | None = None
    url: str | None = None
    title: str | None = None
    id: str | None = None
    keep: Sequence[str] = ()  # other columns, to carry into the output

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", as_strings(self.keep))


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    exclude: tuple[str, ...] = ()
    captures: Literal["latest", "all"] = "latest"
    since: str = ""  # the start of an ISO 8601 time in UTC, such as 2024-03; both ends are included
    until: str = ""
    columns: Columns = field(default_factory=Columns)

    def __post_init__(self) -> None:
        check_choice("captures", self.captures, ("latest", "all"))
        if self.until and self.since[: len(self.until)] > self.until:
            raise UsageError(f"since ({self.since}) is later than until ({self.until})")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a result, other than the pages."""

    topics: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("the number of topics", self.topics, 1)
        check_whole("the seed", self.seed, 0)
