"""What `predict`, `add`, `move` and the audit of links tell the user."""

from dataclasses import dataclass

from antmap.common.page import Skip
from antmap.records.topics import Topic

SKIPPED = -1  # in place of a topic, for an input that is no page


@dataclass(frozen=True, slots=True)
class Prediction:
    """Where a page would go."""

    id: str
    topic: int  # -1 for an input that was skipped
    topic_name: str
    subtopic: int | None
    confidence: float
    flags: list[str]
    skipped: str = ""  # the reason, if it was


@dataclass(frozen=True)
class Labelling:
    """What `predict` wrote into a folder."""

    pages: int
    skipped: int
    parts: int  # Parquet files


@dataclass(frozen=True, kw_only=True)
class Growth:
    """What adding pages changed. The lists hold ids."""

    added: list[str]
    updated: list[str]
    removed: list[str]
    unchanged: int
    unconfirmed: list[str]  # with `prune`: not read this time, and not known to be gone, so they stay
    older: list[str]  # the atlas has a later capture of these, and keeps it
    kept_out: list[str]  # the user had removed these, so they were not added again
    off_topic: list[str]  # of the added and updated
    new_topics: list[Topic]
    skipped: list[Skip]
    notes: list[str]
    labels: list[int]  # a topic for each input, in order; -1 for one that was skipped


@dataclass(frozen=True)
class Moved:
    """What moving pages did. The lists hold ids."""

    topic: Topic  # where they are now
    moved: list[str]
    followers: list[str]  # other pages that the atlas would now put there too, the likeliest first; they have not moved


@dataclass(frozen=True, slots=True)
class LinkSuggestion:
    """Two very similar pages of one site, of which neither links to the other."""

    page: str
    other: str
    similarity: float
