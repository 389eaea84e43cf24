"""What extraction finds in a document of any format."""

import re
from dataclasses import dataclass, field

from antmap.urls import without_passwords

_LONGEST_TITLE = 500
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # soft hyphens and their like lie inside words
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_CONTROL_BYTES = bytes([*range(9), *range(14, 32), 127])


class NoPage(Exception):
    """The document has no text of use. The message is the reason."""


@dataclass(slots=True)
class Content:
    title: str
    blocks: list[str]  # paragraphs, headings, list items or lines
    url: str = ""  # the one that a saved page says that it came from
    base: str = ""
    links: dict[str, str] = field(default_factory=dict)  # as written but for the fragment, to its anchor text


def _visible(text: str) -> str:
    text = without_passwords(text)
    if text.isascii() and len(text.encode().translate(None, _CONTROL_BYTES)) == len(text):
        return text
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return _CONTROL.sub(" ", text)


def to_blocks(text: str) -> list[str]:
    """The lines that hold something, with white space collapsed."""
    lines = filter(None, map(str.strip, _visible(text).replace("\t", " ").replace("\xa0", " ").splitlines()))
    return [" ".join(line.split()) if "  " in line else line for line in lines]


def to_title(text: str) -> str:
    return " ".join(_visible(text[: 4 * _LONGEST_TITLE]).split())[:_LONGEST_TITLE]
