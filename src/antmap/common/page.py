"""The records that sources give and that reading turns into pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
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
    published: str = field(default="", kw_only=True)
    links: Sequence[str] = field(default=(), kw_only=True)
    kept: Mapping[str, str] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True, slots=True)
class Skip:
    """A document that did not become a page, and why."""

    id: str
    reason: str
    source: str
    status: int = field(default=0, compare=False, repr=False)  # of the server's answer, if there was one
    leads_to: str = field(default="", compare=False, repr=False)  # the URL, for a redirect
    date: str = field(default="", compare=False, repr=False)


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
    published: str = ""  # the date that a table gives for the page, in ISO 8601; `date` is the time of capture
    links: Sequence[str] = ()
    kept: Mapping[str, str] = field(default_factory=dict)
    content_type: str = ""  # the HTTP header, which may name the encoding
    is_file: bool = False  # the id is a path, to which other files may link
    is_capture: bool = False  # from a web archive, which may hold the same URL at other dates
    payload_digest: str = ""  # by which a revisit record names the capture that it repeats
    refers_to: tuple[str, str] | None = None  # or by its URL and date; without a date, the latest before the revisit
    indexed_path: str | None = None  # the page that it names, if it is a row of what may be a site's search index
    is_numbered: bool = False  # it came without an id, and has the number of its row
    token: str = ""  # a hash of what was dropped from its URL and may have chosen the page
    raw_url: str = ""  # a hash of its URL, if anything was dropped from that

    def __reduce__(self) -> tuple[object, ...]:
        """By default, slots take longer to send to a worker than a short text takes to read."""
        return Document, _document_fields(self)


_document_fields = attrgetter(*(field.name for field in fields(Document)))


@dataclass(frozen=True, slots=True)
class NonPage:
    """Something in a source that is no document, and is only counted."""

    kind: str  # in the plural, as the summary lists it: "images"


@dataclass(frozen=True, slots=True)
class Notice:
    """A line for the user about a source."""

    text: str
    is_warning: bool = True
    gap: str = ""  # the source, or the path within it, of which it says that pages may be missing


Entry: TypeAlias = Document | Skip | NonPage | Notice
