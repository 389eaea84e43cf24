"""What an audit tells the user. Pages are named by their ids."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CompetingPair:
    """Two content pages of one site that cover the same subject, and are no copies."""

    page: str
    other: str
    similarity: float  # the cosine of their words
    group: int  # from 1; pairs that have a page in common have the same
    shared_phrases: list[str]
    links_in: int  # `page` is the one with more, or else the longer one
    other_links_in: int


@dataclass(frozen=True, slots=True)
class BrokenLink:
    """A link that fails, or that arrives only through a redirect."""

    page: str
    target: str
    anchor: str
    problem: str  # "not found", "error", "missing file", "redirect", "redirect loop", or "redirect to" a failure
    status: int | None  # of the target's own answer
    leads_to: str  # where its redirects end
    redirects: int
    in_menu: bool  # it lies outside the page's main content, or most pages have it
    linking_pages: int  # how many have a link to this target


@dataclass(frozen=True, slots=True)
class PageChange:
    """What the last `add` found of a page."""

    page: str
    change: str  # "new", "changed" or "gone"
    topic: int | None  # None for a removed page whose topic is no more
    topic_name: str
    share_changed: float | None  # of its text, from 0 to 1; None where that was not recorded
    parts: list[str]  # those of "text", "title", "links", "url" and "columns" that differ


@dataclass(frozen=True, slots=True)
class Suggestion:
    """What to do about a page."""

    page: str
    action: str  # "merge into", "move to", "expand" or "link from"
    target: str  # a page, a section or a topic; "" for "expand"
    why: str
    sureness: float  # from 0 to 1; it orders the suggestions, and is no probability
