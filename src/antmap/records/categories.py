"""The user's own topics, as they are given."""

from collections.abc import Sequence
from dataclasses import dataclass

from antmap.common.settings import as_strings
from antmap.records.topics import checked_name


@dataclass(frozen=True)
class Category:
    name: str
    description: str = ""
    examples: Sequence[str] = ()  # the ids or URLs of a few of its pages

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", checked_name(self.name))
        object.__setattr__(self, "description", " ".join(self.description.encode(errors="replace").decode().split()))
        object.__setattr__(self, "examples", tuple(map(str, as_strings(self.examples))))
