"""The pictures that a method takes of its grid, for an animation."""

from dataclasses import dataclass, field

from antmap.common.arrays import Ints


@dataclass
class Film:
    pages: list[Ints] = field(default_factory=list)  # for each frame, the (x, y) of each page
    ants: list[Ints] = field(default_factory=list)  # the same for the ants, where they have a place
