"""HTML to a title, blocks of text and links."""

import re
from typing import Any

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from antmap.common import urls
from antmap.text.content import Body, Content, NoPage, to_body, to_title
from antmap.text.hyperlinks import base_of, read_links
from antmap.text.tree import parse_html, parser_faults
from antmap.text.walls import wall

_LEAST_MAIN_CHARACTERS = 200  # two sentences
_AMPLE_CHARACTERS = 2000  # so much is surely content, and saves a second pass over the page
_LEAST_MAIN_SHARE = 0.1  # of all visible text; even a heavy site's menus leave more
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*"
    r"|Mirrored from (?=\S+ by HTTrack))(\S+?)(?:\s|-->)"
)


def read_html(markup: str, *, whole: bool) -> Content:
    """The main content of a page, or with `whole` all of its visible text."""
    tree = parse_html(markup)
    document: Any = tree.document
    body = _body(tree) if whole else _main_body(tree)
    heading = document.query_selector("h1")
    title = to_title(tree.title or "") or (to_title(heading.text) if heading else "")
    if not whole and (reason := wall(document, title, body.blocks)):
        raise NoPage(reason)
    code = "\n".join(element.text for element in document.query_selector_all("pre").values())
    return Content(title, body, _own_url(markup, document), base_of(document), read_links(document), code)


def _body(tree: HTMLTree, *, main_content: bool = False, noscript: bool = False) -> Body:
    with parser_faults():
        text = extract_plain_text(
            tree, main_content=main_content, list_bullets=False, alt_texts=False, noscript=noscript
        )
    return to_body(text)


def _main_body(tree: HTMLTree) -> Body:
    """The guess at the main content fails on one page in twenty, and then leaves next to nothing."""
    main = _body(tree, main_content=True)
    if main.characters >= _AMPLE_CHARACTERS:
        return main
    everything = _body(tree)
    if main.characters >= max(_LEAST_MAIN_CHARACTERS, _LEAST_MAIN_SHARE * everything.characters):
        return main
    if everything.characters >= _LEAST_MAIN_CHARACTERS:
        return everything
    # Forums that are drawn by scripts keep their posts in <noscript>; other pages keep a plea there.
    without_scripts = _body(tree, noscript=True)
    return without_scripts if without_scripts.characters >= _LEAST_MAIN_CHARACTERS else everything


def _own_url(markup: str, document: Any) -> str:
    if saved := _SAVED_FROM.search(markup, 0, 2000):
        url = saved[1] if ":/" in saved[1] or saved[1].startswith("about:") else f"http://{saved[1]}"
    elif canonical := document.query_selector('head link[rel="canonical"][href]'):
        url = canonical["href"].strip()
    else:
        return ""
    return urls.public(url) if urls.is_web(url) else ""
