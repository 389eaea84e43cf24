"""HTML to a title, blocks of text and links."""

import html
import re
from typing import Any

from resiliparse.extract.html2text import extract_plain_text

from antmap.common import urls
from antmap.text.content import Body, Content, NoPage, to_body, without_blocks
from antmap.text.forms import form_of, is_source_code
from antmap.text.furniture import MARKS
from antmap.text.hyperlinks import MainLinks, base_of, read_links, read_main_links
from antmap.text.main_content import remove_furniture
from antmap.text.metadata import Metadata
from antmap.text.tree import parse_html, parser_faults
from antmap.text.walls import LONGEST_WALL, Signs, wall

# Readings above Japanese words, markup that is left unparsed, and what stands in for pictures. To leave out the last
# by the library's own option would drop every figure too, with the tables and paragraphs in it.
_NOT_TEXT = "rt, rp, noframes, noembed, img, area, object, embed, video, audio, svg"
_NEXT_TO_NOTHING = 30  # characters beside the headline
_PROSE_CHARACTERS = 100  # longer than headings and the entries of lists
_LONGEST_HEADING = 40
_LEAST_PROSE = 300  # three sentences
_PROSE_TO_LINKS = 4  # with more links than that, they are what the page is for
_QUOTED_CODE = re.compile(r'<(?:(?:code|tt|var|kbd|samp)\b[^<>]*|span class="pre")>([A-Za-z]+)<')
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*"
    r"|Mirrored from (?=\S+ by HTTrack))(\S+?)(?:\s|-->)"
)


def read_html(markup: str, url: str = "", path: str = "", *, whole: bool) -> Content:
    """The main content of a page, or with `whole` all of its visible text. `path` is that of its file."""
    tree: Any = parse_html(markup)
    metadata = Metadata(tree)
    own_url = _own_url(markup, metadata)
    content = Content(metadata.title(url or own_url), Body(), own_url, base_of(tree.document))
    content.heading = metadata.own_heading
    content.language = metadata.language
    content.published = metadata.published
    content.crumbs = metadata.crumbs(markup)
    content.alternates = metadata.alternates
    main_links = MainLinks()
    if whole or tree.body is None or tree.body.tag != "body":
        content.links = read_links(tree.document)
        content.body = _text(tree)
    else:
        tree, main_links = _read_main_content(tree, markup, metadata, content)
    if not whole and content.body.characters < _LEAST_PROSE + len(described := metadata.article_body) / 2:
        content.body = max(content.body, _described_body(described), key=lambda body: body.characters)
    if not whole and (reason := _wall(tree, markup, metadata, content)):
        raise NoPage(reason)
    content.code = "\n".join(element.text for element in tree.document.get_elements_by_tag_name("pre").values())
    content.quoted_code = _QUOTED_CODE.findall(markup)
    source_code = content.code if is_source_code(content.code) else ""
    content.form = form_of(content.blocks, source_code, main_links, url or own_url or path)
    return content


def _text(tree: Any, *, noscript: bool = False, without: str = "") -> Body:
    skipped = [f":is({_NOT_TEXT}, {without})" if without else f":is({_NOT_TEXT})"]  # each is a pass over the tree
    with parser_faults():
        text = extract_plain_text(tree, list_bullets=False, alt_texts=True, noscript=noscript, skip_elements=skipped)
    return to_body(text)


def _read_main_content(tree: Any, markup: str, metadata: Metadata, content: Content) -> tuple[Any, MainLinks]:
    """Fill in the body and the links. Returns the tree that the body is the text of, and its links."""
    furniture = remove_furniture(tree, metadata.headline)
    main_links = read_main_links(tree.body, metadata.headline)
    content.links = read_links(furniture)
    for reference, text in main_links.anchors.items():
        content.links[reference] = text or content.links.get(reference, "")
    content.body = _without_outer_links(_text(tree, noscript=True, without=MARKS), main_links)
    headline = len(metadata.headline.text.strip()) if metadata.headline else 0
    if content.body.characters < headline + _NEXT_TO_NOTHING and furniture.first_child:
        tree = parse_html(markup)  # a page that is only a menu or a form
        content.body = _text(tree)
        main_links = read_main_links(tree.body, None)
    content.listed = main_links.headings
    return tree, main_links


def _without_outer_links(body: Body, links: MainLinks) -> Body:
    """Without the lines before and after an article's prose that are only a link: menus, teasers, previous and next."""
    anchors = links.texts.keys()
    blocks = body.blocks
    if anchors.isdisjoint(blocks):
        return body
    prose = [number for number, block in enumerate(blocks) if len(block) > _PROSE_CHARACTERS and block not in anchors]
    if not prose or any(block in links.teasers for block in blocks[: prose[0]]):  # the prose is a teaser's
        return body
    linked = sum(len(block) for block in blocks if block in anchors)
    if sum(len(blocks[number]) for number in prose) < max(_LEAST_PROSE, _PROSE_TO_LINKS * linked):
        return body
    is_outer = [block in anchors and not prose[0] < number < prose[-1] for number, block in enumerate(blocks)]
    for number in range(prose[-1] + 1, len(blocks) - 1):  # the heading of a list of teasers goes with them
        is_outer[number] |= is_outer[number + 1] and len(blocks[number]) <= _LONGEST_HEADING
    kept = [block for block, is_dropped in zip(blocks, is_outer, strict=True) if not is_dropped]
    return Body(without_blocks(body.text, is_outer), kept)


def _described_body(text: str) -> Body:
    """JSON-LD's articleBody, for a page that scripts fill. Publishers put text, entities or markup there."""
    return _text(parse_html(text)) if "</" in text else to_body(html.unescape(text).encode(errors="replace").decode())


def _wall(tree: Any, markup: str, metadata: Metadata, content: Content) -> str:
    prose = sum(len(block) for block in content.blocks if len(block) > _PROSE_CHARACTERS)
    if prose > 2 * LONGEST_WALL:  # so much is not all links
        return ""
    heading = tree.document.query_selector("h1, h2")
    signs = Signs(
        title=content.title,
        heading=" ".join(heading.text.split()) if heading else "",
        blocks=content.blocks,
        refresh=metadata.refresh,
        own_characters=lambda: _characters_outside_links(tree, content.body),
        has_scripts=lambda: "<script" in markup.lower(),
        has_login_form=lambda: "password" in markup and _has_login_form(parse_html(markup)),
    )
    return wall(signs)


def _characters_outside_links(tree: Any, body: Body) -> int:
    unlinked = _text(tree, noscript=True, without="a[href]").characters
    in_links = _text(tree, noscript=True).characters - unlinked
    return max(body.characters - in_links, min(unlinked, body.characters))


def _has_login_form(tree: Any) -> bool:
    """Other than the box that a site has on all of its pages."""
    selector = "input[type=password]:not(:is(header, nav, aside, footer, dialog, [role=dialog]) *)"
    return tree.document.query_selector(selector) is not None


def _own_url(markup: str, metadata: Metadata) -> str:
    if saved := _SAVED_FROM.search(markup, 0, 2000):
        url = saved[1] if ":/" in saved[1] or saved[1].startswith("about:") else f"http://{saved[1]}"
    else:
        url = metadata.canonical_url
    return urls.public(url) if urls.is_web(url) else ""
