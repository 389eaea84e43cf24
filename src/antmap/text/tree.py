"""Markup to a tree, within the limits on what one page may cost."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from resiliparse.parse.html import HTMLTree

from antmap.common import limits
from antmap.text.content import NoPage

_MANY_OPTIONS = 5000  # tags; among fewer, quadratic time does not show
_TOO_DEEP = "*>" * limits.PAGE_NESTING + ":last-child"  # every level has one, and the others need not be tried
_OPTION = re.compile(r"</?option\b[^<>]*>", re.IGNORECASE)
_XHTML = re.compile(r"<\?xml|xhtml", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<(?!(?:br|img|meta|link|input|hr|path)\b)(\w+)((?:\s[^<>]*)?)/>")


@contextmanager
def parser_faults() -> Iterator[None]:
    """Turns what one page does to a library into a skip. Wrap only the library's call, or our own bugs would hide."""
    try:
        yield
    except (ValueError, RuntimeError, MemoryError) as error:
        raise NoPage(f"the parser failed on it, or passed the limit on its memory: {str(error)[:100]}") from error


def parse_html(markup: str) -> HTMLTree:
    if _XHTML.search(markup, 0, 1000):
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)  # to HTML, <script/> opens a script that never ends
    tags = markup.count("<")
    if tags > _MANY_OPTIONS:
        markup = _OPTION.sub("", markup)  # the parser is quadratic in these, and they have no text
    with parser_faults():
        tree = HTMLTree.parse(markup)
    document: Any = tree.document
    if tags > limits.PAGE_NESTING and document.query_selector(_TOO_DEEP):
        raise NoPage(limits.PAGE_TOO_DEEP)
    return tree
