"""What `tabulate` gives."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Count:
    """The pages of one topic in one group, such as a year or a site."""

    topic: int
    name: str
    group: str
    pages: int
    share_of_topic: float
    share_of_group: float
