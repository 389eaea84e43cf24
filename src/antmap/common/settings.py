"""The options of reading and of clustering, checked as they are made."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, TypeAlias

from antmap.common.errors import UsageError

Choices: TypeAlias = dict[str, Any]
"""The options of reading and crawling that the user gave, named as on the command line, with values that JSON holds."""

COLUMN_ROLES = ("text", "html", "url", "title", "id", "date")
CRAWL_LIMITS = ("depth", "max_pages", "delay", "timeout")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_whole(name: str, value: object, least: int) -> None:
    """`value` is None, or a whole number of `least` or more."""
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least):
        raise UsageError(f"{name} must be a whole number of {least} or more, not {value!r}")


def as_strings(value: str | Iterable[str]) -> tuple[str, ...]:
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
    date: str | None = None  # of publication

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", as_strings(self.keep))

    def choices(self) -> Choices:
        roles = {f"{role}_column": name for role in COLUMN_ROLES if (name := getattr(self, role)) is not None}
        return roles | {"keep_column": [name for name in self.keep if name]} if self.keep else roles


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

    @classmethod
    def of(cls, choices: Choices) -> "ReadOptions":
        roles = {role: choices.get(f"{role}_column") or None for role in COLUMN_ROLES}
        return cls(
            exclude=tuple(choices.get("exclude", ())),
            captures=choices.get("captures", "latest"),
            since=choices.get("since", ""),
            until=choices.get("until", ""),
            columns=Columns(**roles, keep=choices.get("keep_column", ())),
        )


@dataclass(frozen=True, kw_only=True)
class CrawlOptions:
    depth: int | None = None  # by default a site is followed to any depth, and a list of URLs not at all
    max_pages: int = 10_000
    delay: float = 0.05  # seconds between the starts of requests to one host, unless robots.txt asks for more
    timeout: float = 30.0  # seconds for one whole request
    allow_private: bool = False
    exclude: tuple[str, ...] = ()
    headers: tuple[str, ...] = field(default=(), repr=False)  # each as "Name: value", for the typed host alone
    cookies: str = field(default="", repr=False)  # the path of a Netscape cookie file

    @property
    def has_login(self) -> bool:
        return bool(self.headers or self.cookies)


METHODS = ("colony", "paper")
PAPER_PAGE_LIMIT = 5000  # the table of distances then takes 100 MB, and the exact SVD's time grows by the cube
WEIGHTS = ("boolean", "tf", "tfidf")
DISTANCES = ("euclidean", "cosine")
FOLDINGS = ("printed", "plain", "inverse")
EDGES = ("walls", "wrap")


@dataclass(frozen=True, kw_only=True)
class PaperSettings:
    """The constants of the paper's method. docs/paper.md says which the paper gives, and how the rest were found."""

    weights: str = "tfidf"
    dimensions: int | Literal["all"] = 500
    folding: str = "printed"
    unit_length: bool = False
    distance: str = "euclidean"
    alpha: float = 0.68  # times the mean distance between pages
    k1: float = 0.5
    k2: float = 0.0005
    window: int = 13  # s
    cells_per_page: float = 14.0
    edges: str = "walls"
    ants: int = 6
    steps: int = 20_000  # of all ants together, for each page
    speeds: bool = True
    max_speed: int = 6
    memory: bool = True
    memory_size: int = 200
    switches: bool = False
    switch_after: int = 1000
    kmeans_starts: int = 10
    heap_size: int = 5

    def __post_init__(self) -> None:
        for name, choices in ("weights", WEIGHTS), ("distance", DISTANCES), ("folding", FOLDINGS), ("edges", EDGES):
            check_choice(name, getattr(self, name), choices)
        for name in "ants", "steps", "max_speed", "memory_size", "switch_after", "kmeans_starts", "heap_size":
            check_whole(name, getattr(self, name), 1)
        check_whole("dimensions", None if self.dimensions == "all" else self.dimensions, 1)
        check_whole("window", self.window, 3)
        if not self.window % 2:
            raise UsageError(f"window must be odd, so that the ant is in its middle, not {self.window}")
        for name in "alpha", "k1", "k2":
            if not 0 < getattr(self, name) < math.inf:
                raise UsageError(f"{name} must be a number above 0, not {getattr(self, name)!r}")
        if not 1 < self.cells_per_page <= 1000:
            raise UsageError(f"cells_per_page must be above 1 and at most 1000, not {self.cells_per_page!r}")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a result, other than the pages."""

    topics: int | None = None
    seed: int = 0
    paper: PaperSettings | None = None  # None for the default method
    language: str = ""  # of every page; by default each page's own
    stop_words: tuple[str, ...] = ()  # more than the language's own
    query: str | None = None  # the pages are the results of this search
    links: bool = True
    # Whether a sentence encoder is blended in; None until the pile has decided that. With "all" it sees every page.
    embed: bool | Literal["all"] | None = None
    model: str | None = None  # the encoder that the user named, if any
    own_vectors: bool = False
    keep_text: bool = True

    def __post_init__(self) -> None:
        check_whole("the number of topics", self.topics, 1)
        check_whole("the seed", self.seed, 0)
        if self.language and not re.fullmatch("[a-z]{2}", self.language):
            raise UsageError(f"the language must be a code of two letters, such as de, not {self.language!r}")
        if isinstance(self.embed, str) and self.embed != "all":
            raise UsageError(f'embed must be True, False or "all", not {self.embed!r}')
        if self.own_vectors and self.embed:
            raise UsageError("pass either vectors of your own or a model, not both")
        if self.model and not self.embed:
            raise UsageError("--model names an encoder, and --no-embed declines one; pass only one of them")
        unused = {"--query": self.query is not None, "--no-links": not self.links, "--embed": bool(self.embed)}
        for name, is_given in (unused | {"vectors": self.own_vectors}).items():
            if is_given and self.paper:
                raise UsageError(f"{name} is not used by the paper's method")
