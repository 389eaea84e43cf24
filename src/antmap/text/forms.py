"""The form of a page, as far as it shows by itself: prose, source code, or a list of other pages."""

import re
from enum import IntEnum

from antmap.common import urls
from antmap.text.hyperlinks import MainLinks

_LEAST_ENTRIES = 3
_LONGEST_ENTRY = 250  # characters: a link and a sentence about it
_KEY_LETTERS = 3  # by which the links that may start or end a line are looked up
# Shares of a page's text, in entries or below teasers' headings. Less will do where its address says "listing".
_LISTED_SHARE = 0.6
_LISTED_SHARE_IF_NAMED = 0.3
_SEARCH_CHARACTERS = 600  # a search form and its help
_CODE_SHARE = 0.85  # of a page's text; tutorials have less
_CODE_HEADING = 200  # characters above a short listing, which do not count
_SYMBOL_SHARE = 0.015  # of preformatted text; mail and manuals that are set that way have fewer
_SYMBOLS = "(){}[]=;_"
# What blogs, wikis and generators of manuals call such pages.
_LISTING_ADDRESS = re.compile(
    r"(?:^|[/?&])(?:tags?|categor(?:y|ies)|labels?|authors?|archives?|search|sitemap|contents|toc|genindex)\b"
    r"(?:[^/]*|/[^/]{0,30}/?)(?:/index\.\w+)?$"
    r"|(?:^|[/?&])paged?[/=]?\d+\b|(?:^|/)(?:19|20)\d\d(?:/\d\d){0,2}/?(?:index\.\w+)?$",
    re.IGNORECASE,
)
_SEARCH_ADDRESS = re.compile(r"(?:^|/)search(?:\.\w+|/|/index\.\w+)?(?:\?|$)", re.IGNORECASE)


class Form(IntEnum):
    PROSE = 0
    CODE = 1
    LIST = 2  # a listing, if what it lists are pages of its pile
    LISTING = 3


def is_source_code(preformatted: str) -> bool:
    return bool(preformatted) and sum(map(preformatted.count, _SYMBOLS)) >= _SYMBOL_SHARE * len(preformatted)


def is_internal(reference: str, host: str) -> bool:
    if reference.startswith("//") or urls.is_web(reference):
        return urls.host(reference.removeprefix("//")) == host
    return ":" not in reference.partition("/")[0]


def _entries(blocks: list[str], texts: list[str]) -> list[str]:
    """The short lines that start or end with the text of a link."""
    starts: dict[str, tuple[str, ...]] = {}
    ends: dict[str, tuple[str, ...]] = {}
    whole = set(texts)
    for text in whole.difference(blocks):
        starts[text[:_KEY_LETTERS]] = (*starts.get(text[:_KEY_LETTERS], ()), text)
        ends[text[-_KEY_LETTERS:]] = (*ends.get(text[-_KEY_LETTERS:], ()), text)
    return [
        block
        for block in blocks
        if len(block) <= _LONGEST_ENTRY
        and (
            block in whole
            or block.startswith(starts.get(block[:_KEY_LETTERS], ()))
            or block.endswith(ends.get(block[-_KEY_LETTERS:], ()))
        )
    ]


def _under_teasers(blocks: list[str], teasers: set[str], levels: dict[str, str]) -> int:
    """The characters from each heading that is a link up to the next heading of its level or a higher one."""
    characters = 0
    level = ""
    for block in blocks:
        if block in teasers:
            level = levels.get(block, "h4")
        elif levels.get(block, "h9") <= level:
            level = ""
        characters += len(block) if level else 0
    return characters


def form_of(blocks: list[str], code: str, links: MainLinks, address: str) -> Form:
    """`code` is the page's source code, and `address` its URL or path."""
    size = sum(map(len, blocks))
    if len(" ".join(code.split())) >= _CODE_SHARE * max(size - _CODE_HEADING, size / 2) > 0:
        return Form.CODE
    host = urls.site(address)
    path = address.partition("//")[2].partition("/")[2] if host else address
    if size <= _SEARCH_CHARACTERS and _SEARCH_ADDRESS.search(path):
        return Form.LISTING
    is_named = _LISTING_ADDRESS.search(path) is not None
    least = (_LISTED_SHARE_IF_NAMED if is_named else _LISTED_SHARE) * size
    form = Form.LISTING if is_named else Form.LIST
    internal = {reference for reference in links.anchors if is_internal(reference, host)}

    teasers = {text for text, reference in links.teasers.items() if reference in internal}
    if len(teasers) > (not is_named) and _under_teasers(blocks, teasers, links.levels) >= _LISTED_SHARE * size:
        return form
    fewest = 1 if is_named else _LEAST_ENTRIES
    texts = [text for text, reference in links.texts.items() if reference in internal]
    if len(internal) < fewest or sum(len(block) for block in blocks if len(block) <= _LONGEST_ENTRY) < least:
        return Form.PROSE
    entries = _entries(blocks, texts)
    return form if len(entries) >= fewest and sum(map(len, entries)) >= least else Form.PROSE
