"""What reading keeps of each document beside its words, links and text."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from antmap.common.arrays import Bools, Ints, Objects, objects
from antmap.text.forms import Form
from antmap.text.language import NO_GUESS, Guess

FINGERPRINT_BYTES = 20


class Summary(NamedTuple):
    refusal: str  # why it is no page, or ""
    title: str = ""
    claimed_url: str = ""
    fingerprint: bytes = bytes(FINGERPRINT_BYTES)  # of its title and text
    script: str = ""
    lead_start: int = 0  # the first block of its lead, among the blocks of its body
    is_code: bytes = b""  # for each block of its body, if any is preformatted
    has_source_code: bool = False  # or a program's output in those blocks, and not its prose
    heading: str = ""  # what it calls itself, other than in its title
    published: str = ""
    guess: Guess = NO_GUESS  # of its language
    form: Form = Form.PROSE
    internal_links: int = 0  # in its main content; only counted for a list


@dataclass(frozen=True)
class Summaries:
    """An array for each field of `Summary`. That takes half the room, and is quicker to send and to go through."""

    refusal: Objects
    title: Objects
    claimed_url: Objects
    fingerprint: Ints  # (documents, its bytes)
    script: Objects
    lead_start: Ints
    is_code: Objects
    has_source_code: Bools
    heading: Objects
    published: Objects
    guess: Objects
    form: Ints
    internal_links: Ints

    def __len__(self) -> int:
        return len(self.refusal)

    @classmethod
    def of(cls, rows: Sequence[Summary]) -> "Summaries":
        columns = {name: objects(row[place] for row in rows) for place, name in enumerate(Summary._fields)}
        fingerprints = np.frombuffer(b"".join(columns.pop("fingerprint")), np.uint8).reshape(-1, FINGERPRINT_BYTES)
        types = {"lead_start": np.int32, "has_source_code": bool, "form": np.int8, "internal_links": np.int32}
        typed: dict[str, Any] = {name: column.astype(types.get(name, object)) for name, column in columns.items()}
        return cls(fingerprint=fingerprints, **typed)

    @classmethod
    def joined(cls, parts: Sequence["Summaries"]) -> "Summaries":
        parts = [cls.of([]), *parts]
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, rows: Ints) -> "Summaries":
        return Summaries(*(getattr(self, field.name)[rows] for field in fields(self)))

    def refusals(self) -> dict[int, str]:
        """By row."""
        rows = np.flatnonzero(self.refusal != "")
        return dict(zip(rows.tolist(), self.refusal[rows], strict=True))
