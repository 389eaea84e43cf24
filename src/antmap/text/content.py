"""What extraction finds in a document of any format."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from antmap.common.urls import without_secrets
from antmap.text.forms import Form

_LONGEST_TITLE = 500  # a longer one is a page whose <title> was never closed
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # soft hyphens and their like lie inside words
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_CONTROL_BYTES = bytes([*range(9), *range(14, 32), 127])
_HIGH_CONTROL = re.compile(b"\xc2[\x80-\x9f]")


class NoPage(Exception):
    """The document has no text of use. The message is the reason."""


@dataclass(frozen=True, slots=True)
class Body:
    """A page's text in two forms. Each line of `text` that holds something is one of the `blocks`."""

    text: str = ""  # for people to read, with its empty lines and indentation
    blocks: list[str] = field(default_factory=list)  # paragraphs, headings, list items or lines, without spare spaces

    @property
    def characters(self) -> int:
        return sum(map(len, self.blocks))


@dataclass(slots=True)
class Content:
    title: str
    body: Body
    url: str = ""  # the one that a saved page says that it came from
    base: str = ""
    links: dict[str, str] = field(default_factory=dict)  # as written but for the fragment, to its anchor text
    code: str = ""  # all of its preformatted text
    heading: str = ""  # what it calls itself, other than in its title
    language: str = ""  # as its markup states it
    published: str = ""
    form: Form = Form.PROSE
    listed: dict[str, str] = field(default_factory=dict)  # the links of its main content, to the heading above each
    crumbs: list[str] = field(default_factory=list)  # the sections that it lies in, the outermost first
    alternates: list[str] = field(default_factory=list)  # links to it in other languages
    quoted_code: list[str] = field(default_factory=list)  # each word that its prose sets as code

    @property
    def blocks(self) -> list[str]:
        return self.body.blocks


def _visible(text: str) -> str:
    text = without_secrets(text)
    if not text.isascii():
        for character in _INVISIBLE:
            text = text.replace(character, "")
        text = unicodedata.normalize("NFC", text)
    # Few texts have a control character, and bytes show that many times faster than the pattern does.
    data = text.encode(errors="surrogatepass")
    has_control = len(data.translate(None, _CONTROL_BYTES)) < len(data) or _HIGH_CONTROL.search(data)
    return _CONTROL.sub(" ", text) if has_control else text


def to_body(text: str) -> Body:
    text = _visible(text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    lines = filter(None, map(str.strip, text.replace("\t", " ").replace("\xa0", " ").splitlines()))
    return Body(text.lstrip("\n").rstrip(), [" ".join(line.split()) if "  " in line else line for line in lines])


def without_blocks(text: str, is_dropped: Iterable[bool]) -> str:
    """A body's text without some of its blocks."""
    kept: list[str] = []
    empty_lines = 0
    verdicts = iter(is_dropped)
    for line in text.splitlines():
        if not line or line.isspace():
            empty_lines += 1
        elif next(verdicts):
            empty_lines = min(empty_lines, 1)
        else:
            if kept:
                kept += [""] * empty_lines
            kept.append(line)
            empty_lines = 0
    return "\n".join(kept)


def to_title(text: str) -> str:
    return " ".join(_visible(text[: 4 * _LONGEST_TITLE]).split())[:_LONGEST_TITLE]
