"""Links: where each one leads, and which of them lead to pages in the pile."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, count, starmap
from urllib.parse import quote, unquote

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, unique_hashes
from antmap.common.page import Document
from antmap.records.links import NO_ADDRESS, Links
from antmap.records.structure import Structure
from antmap.text.content import Content
from antmap.text.exact_links import exact_url, stays_in_folder
from antmap.text.forms import Form

_ADDRESSES_A_PAGE = 5
_LOCAL = "file://"
_HOST_FOLDER = re.compile(r"(?:^|/)((?:[a-z0-9-]+\.)+[a-z]{2,})(?: \(\d+\))?/")


def _local_url(document: Document) -> str:
    """An address for a file that other files of its source reach by their relative links."""
    return f"{_LOCAL}{document.source.encode().hex()}/{quote(document.id)}" if document.is_file else ""


def local_path(address: str) -> str:
    """The path within its source that the address of a file stands for."""
    return unquote(address.split("/", 3)[-1])


def mirrored_url(document: Document) -> str:
    """Mirroring tools save a site in a folder named after its host."""
    folder = _HOST_FOLDER.search(f"{document.source}/{document.id}") if document.is_file else None
    return f"http://{folder[1]}/{quote(folder.string[folder.end() :])}" if folder else ""


def _bases(document: Document, content: Content) -> list[urls.Base]:
    """A saved page's relative links may have been left as on its site, or changed to lead to other saved files."""
    own = [url for url in (document.url or content.url, _local_url(document)) if url] or [""]
    if content.base:
        own = [urls.Base(own[0]).resolve(content.base) or own[0]]
    return [urls.Base(url) for url in own]


def link_urls(document: Document, content: Content) -> list[str]:
    """Each link as a URL, or as a path within the source where the page has no URL."""
    resolved = filter(None, map(_bases(document, content)[0].resolve, content.links))
    links = (local_path(url) if url.startswith(_LOCAL) else url for url in resolved)
    return list(dict.fromkeys(map(urls.public, links)))


def _addressed_links(document: Document, content: Content) -> Iterator[tuple[str, str]]:
    """Each address that a link may mean, with the link as it is written."""
    first, *others = _bases(document, content)
    for reference in content.links:
        url = first.resolve(reference)
        yield url or reference, reference  # a table may link by id
        if url != reference:
            yield from ((other, reference) for base in others if (other := base.resolve(reference)))


def address_hashes(addresses: Collection[str]) -> Ints:
    return unique_hashes(map(urls.key, addresses)) ^ np.fromiter(map(urls.spelling, addresses), np.int64)


def _to_links(pages: list[list[tuple[int, str]]], hashes: Ints) -> Links:
    """Each link is given as its place among the `hashes`, and its text."""
    numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    places = np.array([place for links in pages for place, _ in links], np.int64)
    anchors = np.array([numbers[text] for links in pages for _, text in links], np.int32)
    return Links(np.array(list(map(len, pages)), np.int64), hashes[places], anchors, list(numbers))


def _crumbs(pages: Sequence[tuple[Document, Content]]) -> Links:
    trails: dict[str, int] = defaultdict(count().__next__)
    numbered = []
    for document, content in pages:
        site = urls.site(document.url or content.url)
        crumbs = enumerate(content.crumbs, 1)
        numbered.append([(trails["\n".join([site, *content.crumbs[:depth]])], crumb) for depth, crumb in crumbs])
    return _to_links(numbered, unique_hashes(trails))


def gather_links(pages: Sequence[tuple[Document, Content]]) -> tuple[Links, Structure, Links]:
    """The last are the first again, as they are spelled: see `_spelled`."""
    addresses: dict[str, int] = defaultdict(count().__next__)
    links = []
    listed = []
    is_sure: list[bool] = []
    alternates = []
    for document, content in pages:
        found = [(addresses[url], link) for url, link in _addressed_links(document, content)] if content.links else []
        links.append([(place, content.links[link]) for place, link in found])
        listed.append([(place, content.listed[link]) for place, link in found if link in content.listed])
        if document.is_file and not content.base:
            is_sure += [stays_in_folder(link, document.id) for _, link in found]
        else:
            is_sure += [False] * len(found)
        bases = _bases(document, content) if content.alternates else []
        alternates.append([(addresses[base.resolve(link)], "") for link in content.alternates for base in bases])
    hashes = address_hashes(addresses)
    is_code = np.array([content.form == Form.CODE for _, content in pages], bool)
    structure = Structure(_to_links(listed, hashes), _crumbs(pages), _to_links(alternates, hashes), is_code)
    numbered = _to_links(links, np.arange(len(addresses)))
    has_captures = any(document.is_capture for document, _ in pages)
    spelled = _spelled(numbered, list(addresses), np.array(is_sure, bool), has_captures)
    return replace(numbered, targets=hashes[numbered.targets]), structure, spelled


def _spelled(numbered: Links, addresses: list[str], is_sure: Bools, has_captures: bool) -> Links:
    """A target is the hash of the exact URL. A text is the address of the file that the link surely means, or ""."""
    hashes = unique_hashes(map(exact_url, addresses)) if has_captures else np.zeros(len(addresses), np.int8)
    is_local = np.array([address.startswith(_LOCAL) for address in addresses], bool)
    files = np.where(is_sure & is_local[numbered.targets], np.cumsum(is_local)[numbered.targets], 0)
    return Links(
        numbered.counts, hashes[numbered.targets], files.astype(np.int32), ["", *compress(addresses, is_local)]
    )


def _addresses(document: Document, claimed_url: str) -> tuple[str, ...]:
    return (
        _local_url(document),
        "" if document.token else document.url,
        document.url if document.token else claimed_url,  # with a token gone, it may be that of several pages
        mirrored_url(document),
        "" if document.is_file or document.is_capture else document.id,
    )


def page_addresses(documents: Iterable[tuple[Document, str]]) -> Ints:
    """For each document and the URL that it claims, all the addresses by which links may know it, the surest first."""
    listed = list(chain.from_iterable(starmap(_addresses, documents)))
    hashes = np.full(len(listed), NO_ADDRESS, np.int64)
    hashes[np.fromiter(map(bool, listed), bool)] = address_hashes(list(filter(None, listed)))
    return hashes.reshape(-1, _ADDRESSES_A_PAGE)


def without_outside_anchors(links: Links, addresses: Ints) -> Links:
    """Only the anchors of links to pages are of use. The others are most of them, and much of a page's text."""
    inside = np.flatnonzero(links.find(addresses) >= 0)
    used, numbers = np.unique(links.anchors[inside], return_inverse=True)
    texts: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    anchors = np.zeros(len(links.targets), np.int32)
    anchors[inside] = np.array(
        [texts[urls.without_secrets(" ".join(links.anchor_texts[i].split()))] for i in used], np.int32
    )[numbers]
    return Links(links.counts, links.targets, anchors, list(texts))
