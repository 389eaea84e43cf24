"""The entities and tags that search engines and feeds leave in titles and snippets, which are otherwise plain text."""

import html
import re
from html.entities import html5

_INLINE = frozenset("a abbr b big cite code del em font i img ins mark s small span strong sub sup u wbr".split())
_BLOCKS = frozenset(
    "blockquote br div figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p pre table tbody td th thead tr ul".split()
)
_EMPTY = ("br", "hr", "img", "wbr")
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]{0,9})(\s+[\w:-]+\s*=[^<>]*)?\s*(/?)>")
_HANDLER = re.compile(r"\son\w+\s*=", re.IGNORECASE)  # no engine adds a script, so the text is about one
# The semicolon must be there, or the query ?a=1&copy=2 would lose a field. Feeds often escape an entity again.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")


def without_markup(text: str) -> str:
    """A tag that the text only mentions stays, as in "the <b> element", and so does a < b."""
    plain = _without_tags(text) if "<" in text and _TAG.search(text) else text
    if "&" not in plain or ";" not in plain:
        return plain
    unescaped = _ENTITY.sub(_character, plain)
    # Beside real tags, an escaped one is meant to be shown. Without them, the whole text was escaped once too often.
    return _without_tags(unescaped) if "&lt;" in plain and plain == text else unescaped


def _character(entity: re.Match[str]) -> str:
    return html.unescape(f"&{entity[1]}") if entity[1].startswith("#") else html5.get(entity[1], entity[0])


def _without_tags(text: str) -> str:
    tags = [tag for tag in _TAG.finditer(text) if _is_of_html(tag)]
    paired = _paired(tags)
    parts = []
    end = 0
    for tag in tags:
        if tag in paired or _is_markup_alone(tag, has_pairs=bool(paired)):
            parts.append(text[end : tag.start()])
            parts.append("\n" if tag[2].lower() in _BLOCKS else "")
            end = tag.end()
    return "".join(parts) + text[end:]


def _is_of_html(tag: re.Match[str]) -> bool:
    name = tag[2].lower()
    is_quoted_as_code = "`" in _neighbours(tag)
    return (name in _INLINE or name in _BLOCKS) and not is_quoted_as_code and not _HANDLER.search(tag[3] or "")


def _neighbours(tag: re.Match[str]) -> tuple[str, str]:
    """The characters before and after a tag; "" at an end of the text."""
    return tag.string[max(tag.start() - 1, 0) : tag.start()], tag.string[tag.end() : tag.end() + 1]


def _paired(tags: list[re.Match[str]]) -> set[re.Match[str]]:
    paired = set()
    unclosed: dict[str, list[re.Match[str]]] = {}
    for tag in tags:
        openings = unclosed.setdefault(tag[2].lower(), [])
        if not tag[1]:
            openings.append(tag)
        elif openings:
            opening = openings.pop()
            # "between <b> and </b>" speaks of the two.
            is_mention = not opening[3] and _neighbours(opening) == (" ", " ") and _neighbours(tag)[0] == " "
            if not is_mention:
                paired |= {opening, tag}
    return paired


def _is_markup_alone(tag: re.Match[str], *, has_pairs: bool) -> bool:
    """A tag that needs no partner, or lost it where a snippet was cut, touches its words. A mention stands free."""
    before, after = _neighbours(tag)
    if tag[2].lower() in _EMPTY:
        stands_free = before in (" ", "(") and after in (" ", ",", ".", ")")
        return has_pairs or bool(tag[3]) or not stands_free
    if tag[1]:
        return before.isalnum()
    return after.isalnum() and not before.isalnum()
