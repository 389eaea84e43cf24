"""Markup to a tree, within the limits on what one page may cost."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from resiliparse.parse.html import HTMLTree

from antmap.common import limits
from antmap.text.content import NoPage

_MANY_OPTIONS = 5000  # tags; among fewer, quadratic time does not show
_USUAL_NESTING = 100  # few pages have more, and the selector for the limit takes longer to parse than to try
_OPTION = re.compile(r"</?option\b[^<>]*>", re.IGNORECASE)
_XHTML = re.compile(r"<\?xml|xhtml")
_ENDS_IN_SLASH = r"(?=\w[^<>]*+(?<=/)>)"  # rules out most tags without backtracking
_SELF_CLOSED = re.compile(rf"<{_ENDS_IN_SLASH}(?!(?:br|img|meta|link|input|hr|path)\b)(\w+)((?:\s[^<>]*)?)/>")


@contextmanager
def parser_faults() -> Iterator[None]:
    """Turns what one page does to a library into a skip. Wrap only the library's call, or our own bugs would hide."""
    try:
        yield
    except (ValueError, RuntimeError, MemoryError) as error:
        raise NoPage(f"the parser failed on it, or passed the limit on its memory: {str(error)[:100]}") from error


def parse_html(markup: str) -> HTMLTree:
    if _XHTML.search(markup[:1000].lower()):
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)  # to HTML, <script/> opens a script that never ends
    tags = markup.count("<")
    if tags > _MANY_OPTIONS:
        markup = _OPTION.sub("", markup)  # the parser is quadratic in these, and they have no text
    with parser_faults():
        tree = HTMLTree.parse(markup)
    if tags > limits.PAGE_NESTING and _is_deeper(tree, _USUAL_NESTING) and _is_deeper(tree, limits.PAGE_NESTING):
        raise NoPage(limits.PAGE_TOO_DEEP)
    return tree


def _is_deeper(tree: Any, levels: int) -> bool:
    """Every level has a last child, and the others need not be tried."""
    return tree.document.query_selector("*>" * levels + ":last-child") is not None
