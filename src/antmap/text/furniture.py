"""Furniture: the elements around and inside an article that are not part of it, as their tags and names show."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import Any


class Furniture(IntEnum):
    NONE = 0
    MAYBE = 1  # authors also give such names to parts of an article, and to the wrappers of a layout
    SURE = 2
    COMMENTS = 3  # the one kind that is often longer than the article


_TAGS = {
    **dict.fromkeys(("nav", "footer", "dialog", "button", "select", "textarea"), Furniture.SURE),
    **dict.fromkeys(("aside", "form", "noscript", "figcaption"), Furniture.MAYBE),
}
_ROLES = {
    **dict.fromkeys(("navigation", "contentinfo", "banner", "search", "menu", "menubar"), Furniture.SURE),
    **dict.fromkeys(("dialog", "alertdialog"), Furniture.SURE),
    "complementary": Furniture.MAYBE,
}
# Each matches one whole word of a class or an id.
_WORDS = {
    Furniture.COMMENTS: r"comments?|comment(?:list|form|s?area)|respond|disqus|kommentare?|commentaires?|comentarios?",
    Furniture.SURE: (
        r"nav(?:i|bar|igation|header|footer|links)?|\w+nav|(?:main|top|sub|side)menu|(?:bread)?crumbs?|pagination"
        r"|pager|(?:page|site)?footer|(?:cookie|consent|gdpr|newsletter|sharing|shariff|advert)\w*|sharedaddy"
        r"|addthis|addtoany|outbrain|taboola|modal|popup|subscribe|signup|login|copyright|tagcloud"
    ),
    Furniture.MAYBE: (
        r"menu|dropdown|\w*sidebar\w*|share|social\w*|promo|sponsor\w*|ads?|tags|postmeta\w*|related\w*"
        r"|similar|recommended|popular|author(?:box|bio|info)?|byline|prev(?:ious)?|next|backlink|toolbar|ratings?"
        r"|noprint|credits?|cta|btn"
    ),
}
_PATTERNS = {kind: re.compile(words) for kind, words in _WORDS.items()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These say what a post is filed under or what a layout has, and not what the element is.
_STATE = re.compile(r"(?<!\S)(?:tag|category|type|has|with|no|is)[-_]\S*|--\S*")
_FOR_SCREEN_READERS = re.compile(r"sr-only|screen-reader|visually-?hidden|skip-?(?:link|to)")
# Page builders call each part of an article "somebody-widget", so here only the start of a name counts.
_ASIDE = re.compile(r"(?<!\S)(?:widget|(?:entry|post|article)[-_]+(?:meta|info|utility))")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_REMEMBERED_NAMES = 1 << 14  # the pages of a site share a few hundred

# Inline signs that lead to a heading, or to a screen reader. They never hold prose.
MARKS = ".headerlink, .mw-editsection, .sr-only, .screen-reader-text, .visually-hidden"
# All that may be furniture. Most inline elements are left out: they are many, and code has spans called "comment".
# What the first selector finds is taken out before the second is tried, which then finds far less.
CANDIDATES = (
    f":is({', '.join(_TAGS)}, [role], [hidden], [aria-hidden=true], [style*=none], ul[class], ul[id])",
    ":is(div, section, ol, p, table, header):is([class], [id]):not(:empty), a:is([rel=prev], [rel=next])",
)


@lru_cache(_REMEMBERED_NAMES)
def _by_name(name: str) -> Furniture:
    if _FOR_SCREEN_READERS.search(name):
        return Furniture.SURE
    words = [word.lower() for word in _WORD.findall(_STATE.sub("", name))]
    for kind, pattern in _PATTERNS.items():
        if any(map(pattern.fullmatch, words)):
            return kind
    return Furniture.MAYBE if _ASIDE.search(name) else Furniture.NONE


def furniture_kind(element: Any) -> Furniture:
    tag = element.tag
    kind = _TAGS.get(tag, Furniture.NONE)
    for attribute in element.attrs:
        if attribute == "class":
            kind = max(kind, _by_name(element["class"]))
        elif attribute == "id":
            # A section's id is its heading, which may be "Cookies".
            if tag in ("div", "ul", "ol") and "sect" not in element.get_attribute("class", ""):
                kind = max(kind, _by_name(element["id"]))
        elif attribute == "role":
            kind = max(kind, _ROLES.get(element["role"], Furniture.NONE))
        elif attribute == "rel" and element["rel"] in ("prev", "next"):
            kind = max(kind, Furniture.SURE)
        elif attribute in ("style", "hidden", "aria-hidden") and _is_hidden(element, attribute):
            kind = max(kind, Furniture.MAYBE)  # so are the tabs and the answers that a click shows
    return kind


def _is_hidden(element: Any, attribute: str) -> bool:
    if attribute == "style":
        return _HIDING_STYLE.search(element["style"]) is not None
    return attribute == "hidden" or element[attribute] == "true"
