"""What a crawl needs to know of an HTML page: where it leads, and enough of its text to tell it from others."""

import codecs
import re
import zlib
from dataclasses import dataclass
from typing import Any, TypeAlias

from resiliparse.extract.html2text import extract_plain_text
from w3lib.encoding import html_to_unicode

from antmap.common import urls
from antmap.crawl.addresses import normalise
from antmap.crawl.failures import Failure
from antmap.crawl.headers import PRODUCT, says_nofollow
from antmap.parallel import map_processes
from antmap.text.content import NoPage
from antmap.text.hyperlinks import base_of, feed_links, nofollow_links, read_links
from antmap.text.tree import parse_html, parser_faults

_Fetched: TypeAlias = tuple[str, str, bytes]  # the URL, the content type and the body

_MANY_TAGS = 40_000  # if these were all left open, parsing them would take seconds
_LINK_TAG = re.compile(r"<(?:a|area|base|link|meta)\s[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_FIGURE = re.compile(r"(?<![a-z0-9])[a-z]*+\d[a-z0-9]*")  # a number, or an id with digits in it
_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE_WORDS = 10  # a shorter line may be a heading that is put together from a date or from filters


@dataclass(frozen=True)
class Outline:
    links: list[str]
    nofollow: frozenset[str]  # those of the links that are marked so
    feeds: list[str]
    is_nofollow: bool  # a meta tag marks all of them
    wording: frozenset[int]  # hashes of its words and sentences, without figures
    figures: frozenset[int]  # hashes of the figures that its URL does not have
    references: int  # a hash of its links as they are written


def read_outline(url: str, content_type: str, body: bytes) -> Outline | Failure:
    """Runs in a worker process, so that a page which crashes or hangs the parser costs only its own links."""
    [outline] = map_processes(_outline, [[(url, content_type, body)]], jobs=1, on_lost=_unread, keep_worker=True)
    return outline


def _unread(_: _Fetched, reason: str) -> Outline | Failure:
    return Failure(f"its links were not followed: {reason}")


def _outline(batch: list[_Fetched]) -> Outline | Failure:
    if not batch:  # a new worker is tried on an empty one
        return Failure("")
    [(url, content_type, body)] = batch
    try:
        with parser_faults():
            encoding, markup = html_to_unicode(content_type or None, body, url=url)
        document, text = _parse(markup)
    except NoPage as error:
        return _unread(batch[0], str(error))
    encoding = _query_encoding(encoding)
    base = normalise(base_of(document), url, encoding) or url
    links = {reference: link for reference in read_links(document) if (link := normalise(reference, base, encoding))}
    marked = nofollow_links(document)
    followed = {link for reference, link in links.items() if reference not in marked}
    text = text.lower()
    figures = set(_FIGURE.findall(text)) - set(_FIGURE.findall(url.lower()))
    return Outline(
        links=list(dict.fromkeys(links.values())),
        nofollow=frozenset(links.values()) - followed,
        feeds=[feed for reference in feed_links(document) if (feed := normalise(reference, base, encoding))],
        is_nofollow=_has_nofollow_meta(document),
        wording=frozenset(map(_hash, _wording(text))),
        figures=frozenset(map(_hash, figures)),
        references=_hash(" ".join(map(urls.public, links))),
    )


def _parse(markup: str) -> tuple[Any, str]:
    """The document and its text. Of a page that is too much for the parser, only the tags with links are parsed."""
    if markup.count("<") <= _MANY_TAGS:
        try:
            tree = parse_html(markup)
            with parser_faults():
                return tree.document, extract_plain_text(tree, list_bullets=False, noscript=True)
        except NoPage:
            pass
    return parse_html("".join(_LINK_TAG.findall(markup))).document, _TAG.sub("\n", markup)


def _query_encoding(page_encoding: str) -> str:
    """Browsers use UTF-8 where the page's encoding does not extend ASCII."""
    try:
        return page_encoding if codecs.encode("a=1", page_encoding) == b"a=1" else "utf-8"
    except (LookupError, ValueError):
        return "utf-8"


def _has_nofollow_meta(document: Any) -> bool:
    return any(
        meta["name"].strip().lower() in ("robots", PRODUCT) and says_nofollow(meta["content"])
        for meta in document.query_selector_all("meta[name][content]").values()
    )


def _wording(text: str) -> set[str]:
    found: set[str] = set()
    for line in _FIGURE.sub(" ", text).splitlines():
        words = _WORD.findall(line)
        found.update(words)
        if len(words) >= _SENTENCE_WORDS:
            found.add(" ".join(words))
    return found


def _hash(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))  # unlike `hash`, it is the same in every worker
