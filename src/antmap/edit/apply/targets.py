"""Where the edited cells of a page's row send it."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from antmap.common.errors import UsageError
from antmap.common.respelling import is_written_date, number_in, whole_number_in
from antmap.edit.apply.revision import Revision, main_key
from antmap.edit.apply.rows import Refusal, key_in
from antmap.edit.apply.sheets import Row
from antmap.records.topics import NO_SUBTOPIC, TopicKey, checked_name, name_key

Target: TypeAlias = TopicKey | str
"""A present topic or subtopic, or the name of a new topic."""

_ERROR_VALUE = re.compile(r"#\S+[!?]|#N/[AD]|#NV|#+|Err:\d+")
_LOST_LETTERS = re.compile(r"\?\?|\w\?\w|\ufffd")


def typed_name(cell: str) -> str:
    """A new name, unless it is only what a spreadsheet has made of something else."""
    if is_written_date(cell):
        raise Refusal(f"{cell!r} is a date, which a spreadsheet may have made of a number such as 3.1")
    if _ERROR_VALUE.fullmatch(cell):
        raise Refusal(f"{cell!r} is the error of a formula")
    if _LOST_LETTERS.search(cell):
        raise Refusal(f"{cell!r} has lost letters, so save the file as UTF-8")
    try:
        return checked_name(cell)
    except UsageError as error:
        raise Refusal(str(error)) from None


def agreed(one: Target, other: Target) -> Target | None:
    """What fulfils both, if anything does."""
    if isinstance(one, str) and isinstance(other, str):
        return one if name_key(one) == name_key(other) else None
    if isinstance(one, str) or isinstance(other, str):
        return None
    return one if other in (one, main_key(one)) else other if one == main_key(other) else None


class Targets:
    """Reads numbers and names as they were meant at one revision."""

    def __init__(self, revision: Revision, renamed: Mapping[TopicKey, str], declared: Mapping[TopicKey, str]) -> None:
        """`renamed` are the names that the same file gives, and `declared` its rows of topics that do not exist."""
        self._revision = revision
        self._renamed = renamed
        self._declared = declared
        self._by_name: dict[str, list[TopicKey | None]] = {}

    def of(self, topic: int, edited: Row) -> Target:
        """`topic` is the one that the page had."""
        cells = dict(edited)
        key = key_in(cells.get("topic", ""))
        name = cells.get("topic_name")
        if key and main_key(key) not in self._revision.topics and name and self._is_new(name):
            del cells["topic"]  # a number that was made up for a new topic
        choices = [self._topics(column, cells[column]) for column in ("topic", "topic_name") if column in cells]
        within = _common(choices) if choices else []
        if "subtopic" in cells and (number := whole_number_in(cells["subtopic"])) is not None:
            del cells["subtopic"]
            parents = self._earlier_numbers(within) if choices else [topic]
            parts = [(parent, number) for parent in parents if (parent, number) in self._revision.topics]
            if not parts:
                raise Refusal(f"the topic has no subtopic {number}")
            choices.append(self._present([self._revision.heir(part) for part in parts], str(number)))
        for column in "subtopic", "subtopic_name":
            if column in cells:
                choices.append(self._subtopics(column, cells[column], None if within else topic))
        found = _common(choices)
        if len(found) > 1:
            raise Refusal(f"several topics are named {name or next(iter(cells.values()))!r}, so give the number")
        return found[0]

    def _earlier_numbers(self, targets: list[Target]) -> list[int]:
        revision = self._revision
        mains = (key for key in revision.topics if key[1] == NO_SUBTOPIC)
        return [key[0] for key in mains if (heir := revision.heir(key)) and any(agreed(heir, to) for to in targets)]

    def _topics(self, column: str, cell: str) -> list[Target]:
        """A topic comes before a subtopic of the same name."""
        found = self._numbered_or_named(column, cell)
        return [to for to in found if isinstance(to, str) or to[1] == NO_SUBTOPIC] or found

    def _subtopics(self, column: str, cell: str, topic: int | None) -> list[Target]:
        """A subtopic of this topic comes before others of the same name."""
        found = self._numbered_or_named(column, cell)
        parts = [to for to in found if not isinstance(to, str) and to[1] != NO_SUBTOPIC]
        heir = topic is not None and self._revision.heir((topic, NO_SUBTOPIC))
        return [*([part for part in parts if main_key(part) == heir] or parts or found)]

    def _numbered_or_named(self, column: str, cell: str) -> list[Target]:
        topics = self._revision.topics
        key = key_in(cell)
        named = self._named(cell)
        is_name_column = column.endswith("_name")
        if key in topics and not (named and is_name_column):
            if key[1] == 1 and (key[0], 10) in topics:
                raise Refusal(f"a spreadsheet writes both {key[0]}.1 and {key[0]}.10 as {cell}, so give the name")
            return self._present([self._revision.heir(key)], cell)
        if named:
            return self._present(named, cell)
        if key and key in self._declared:
            return [self._declared[key]]
        if gaps := [gap.name for gap in self._revision.state.gaps if gap.key == key]:
            return [*gaps]
        # A year is a likely name; a small number is a slip.
        if (number := number_in(cell)) is not None and not (is_name_column and number >= 1000):
            raise Refusal(f"there is no topic {cell}")
        return [typed_name(cell)]

    def _is_new(self, name: str) -> bool:
        """Whether no topic had this name. One may have it now, if the file was applied before."""
        return not self._revision.named(name) and key_in(name) not in self._revision.topics

    def _named(self, cell: str) -> list[TopicKey | None]:
        if cell not in self._by_name:
            revision = self._revision
            found = [revision.heir(key) for key in revision.named(cell)]
            found += [key for key, name in self._renamed.items() if name_key(name) == name_key(cell)]
            self._by_name[cell] = found or [*revision.present.named(cell)]
        return self._by_name[cell]

    def _present(self, keys: list[TopicKey | None], cell: str) -> list[Target]:
        if None in keys:
            raise Refusal(f"the topic {cell!r} of revision {self._revision.number} is no longer in the atlas")
        return [key for key in dict.fromkeys(keys) if key]


def _common(choices: list[list[Target]]) -> list[Target]:
    """The targets on which all cells agree."""
    found = choices[0]
    for others in choices[1:]:
        found = list(dict.fromkeys(both for one in found for other in others if (both := agreed(one, other))))
    if not found:
        raise Refusal("the edited cells name different topics")
    return found
