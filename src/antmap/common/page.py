"""The records that sources give and that reading turns into pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Format: TypeAlias = Literal["html", "text", "markdown", "pdf", "revisit"]


@dataclass(frozen=True, slots=True)
class Page:
    """A page's text and what is known about it. `antmap.read` gives these, and `antmap.cluster` takes them."""

    text: str = ""
    id: str = field(default="", kw_only=True)
    url: str = field(default="", kw_only=True)
    title: str = field(default="", kw_only=True)
    date: str = field(default="", kw_only=True)
    links: Sequence[str] = field(default=(), kw_only=True)
    kept: Mapping[str, str] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True, slots=True)
class Skip:
    """A document that did not become a page, and why."""

    id: str
    reason: str
    source: str


@dataclass(slots=True)
class Document:
    """A page as its source holds it, before its text is extracted."""

    id: str
    source: str
    format: Format
    body: bytes | str
    url: str = ""
    title: str = ""
    date: str = ""
    links: Sequence[str] = ()
    kept: Mapping[str, str] = field(default_factory=dict)
    content_type: str = ""  # the HTTP header, which may name the encoding
    is_file: bool = False  # the id is a path, to which other files may link
    is_capture: bool = False  # from a web archive, which may hold the same URL at other dates
    payload_digest: str = ""  # by which a revisit record names the capture that it repeats
    is_numbered: bool = False  # it came without an id, and has the number of its row


@dataclass(frozen=True, slots=True)
class NonPage:
    """Something in a source that is no document, and is only counted."""

    kind: str  # in the plural, as the summary lists it: "images"


@dataclass(frozen=True, slots=True)
class Notice:
    """A line for the user about a source."""

    text: str
    is_warning: bool = True


Entry: TypeAlias = Document | Skip | NonPage | Notice
