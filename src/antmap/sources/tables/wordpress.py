"""WXR, the XML file that WordPress exports. Its published posts and pages are rows."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from antmap.common.page import Entry, NonPage, Skip
from antmap.sources.place import Place
from antmap.sources.rows import BadRow, Row, read_rows
from antmap.sources.streams import Stream, text_lines

# The types that WordPress and its plugins use for their own records. Any other may be a site's own kind of post.
_NO_POST = re.compile(
    r"attachment|nav_menu_item|revision|custom_css|customize_changeset|oembed_cache|user_request|wp_.*|acf-.*|wpcf7_.*"
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # WordPress exports them all the same
# One with attributes, a closing one, or one of those built in. "[sic]" is none.
_SHORTCODE = re.compile(r"\[(?:[a-z][\w-]*\s+[\w-]+=[^\[\]]*|/[a-z][\w-]*|caption|gallery|embed|playlist)\]")
_EMPTY_LINE = re.compile(r"\n\s*\n")


def read_wordpress(stream: Stream, place: Place) -> Iterator[Entry]:
    others: list[Entry] = []
    yield from read_rows(_posts(stream, place, others), place.inner_source, place.label, place.options.columns)
    yield from others


def _posts(stream: Stream, place: Place, others: list[Entry]) -> Iterator[Row]:
    """The rows. What becomes of the items that are none is added to `others`."""
    try:
        for item in _items(stream):
            row = _fields(item)
            status = "protected by a password" if row.pop("post_password", "") else row.get("status", "publish")
            if _NO_POST.fullmatch(row.get("post_type", "")):
                others.append(NonPage("attachments, menus and settings"))
            elif status == "publish":
                yield row
            else:
                others.append(
                    Skip(row["id"] or row.get("link", ""), f"not a public post: {status}", place.inner_source)
                )
    except ElementTree.ParseError as error:
        yield BadRow(f"the XML breaks off here, and the rest is not read: {error}")


def _items(stream: Stream) -> Iterator[ElementTree.Element]:
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(["end"])
    has_started = False
    for line in text_lines(stream):
        # Plugins print empty lines above the declaration, where XML allows none.
        parser.feed(_NOT_IN_XML.sub(" ", line if has_started else line.lstrip()))
        has_started = has_started or not line.isspace()
        for event in parser.read_events():
            element = event[-1]
            if isinstance(element, ElementTree.Element) and element.tag == "item":
                yield element
                element.clear()
    parser.close()


def _fields(item: ElementTree.Element) -> dict[str, str]:
    row = {}
    terms: dict[str, list[str]] = {"category": [], "post_tag": []}
    for child in item:
        namespace, _, name = child.tag.rpartition("}")
        text = child.text or ""
        if name == "category":
            terms.setdefault(child.get("domain", "category"), []).append(text)
        elif name == "encoded":
            row["excerpt" if namespace.endswith("/excerpt/") else "html"] = _as_html(text)
        elif name != "pubDate" or item.find("{*}post_date") is None:  # post_date has the site's own calendar day
            row[name] = text
    return {"id": row.pop("post_id", ""), **row, **{name: "; ".join(values) for name, values in terms.items()}}


def _as_html(content: str) -> str:
    """The classic editor stores paragraphs as empty lines, and leaves shortcodes for the theme."""
    return _EMPTY_LINE.sub("\n<p>", _SHORTCODE.sub(" ", content))
