"""Links: where each one leads, and which of them lead to pages in the pile."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from urllib.parse import quote, unquote

import numpy as np

from antmap import urls
from antmap.arrays import Ints, offsets, spans
from antmap.page import Document
from antmap.text.content import Content

_LOCAL = "file://"
_HOST_FOLDER = re.compile(r"(?:^|/)((?:[a-z0-9-]+\.)+[a-z]{2,})/")


@dataclass(frozen=True)
class Links:
    """The links of many pages, end to end. A target is the hash of an address, or once resolved a page's index."""

    counts: Ints  # for each page
    targets: Ints
    anchors: Ints  # each is an index into anchor_texts
    anchor_texts: list[str]

    @property
    def origins(self) -> Ints:
        return np.repeat(np.arange(len(self.counts)), self.counts)


def _local_url(document: Document) -> str:
    """An address for a file that other files of its source reach by their relative links."""
    return f"{_LOCAL}{document.source.encode().hex()}/{quote(document.id)}" if document.is_file else ""


def mirrored_url(document: Document) -> str:
    """Mirroring tools save a site in a folder named after its host."""
    folder = _HOST_FOLDER.search(f"{document.source}/{document.id}") if document.is_file else None
    return f"http://{quote(folder.string[folder.start(1) :])}" if folder else ""


def _bases(document: Document, content: Content) -> list[urls.Base]:
    """A saved page's relative links may have been left as on its site, or changed to lead to other saved files."""
    own = [url for url in (document.url or content.url, _local_url(document)) if url] or [""]
    if content.base:
        own = [urls.Base(own[0]).resolve(content.base) or own[0]]
    return [urls.Base(url) for url in own]


def link_urls(document: Document, content: Content) -> list[str]:
    """Each link as a URL, or as a path within the source where the page has no URL."""
    resolved = filter(None, map(_bases(document, content)[0].resolve, content.links))
    return list(dict.fromkeys(unquote(url.split("/", 3)[-1]) if url.startswith(_LOCAL) else url for url in resolved))


def _addressed_links(document: Document, content: Content) -> Iterator[tuple[str, str]]:
    first, *others = _bases(document, content)
    for reference, anchor in content.links.items():
        url = first.resolve(reference)
        yield url or reference, anchor  # a table may link by id
        if url != reference:
            yield from ((base.resolve(reference), anchor) for base in others)


def _hashes(addresses: Iterable[str]) -> Ints:
    digests = b"".join(hashlib.blake2b(urls.key(url).encode(), digest_size=8).digest() for url in addresses)
    return np.frombuffer(digests, np.int64)


def gather_links(pages: Sequence[tuple[Document, Content]]) -> Links:
    addresses: dict[str, int] = defaultdict(count().__next__)
    anchors: dict[str, int] = defaultdict(count().__next__)
    numbered = [[(addresses[url], anchors[text]) for url, text in _addressed_links(*page) if url] for page in pages]
    pairs = np.array([pair for links in numbered for pair in links], np.int32).reshape(-1, 2)
    return Links(
        np.array(list(map(len, numbered)), np.int64), _hashes(addresses)[pairs[:, 0]], pairs[:, 1], list(anchors)
    )


def page_addresses(document: Document, claimed_url: str) -> list[str]:
    """All the addresses under which links may know a document, the surest first."""
    by_id = "" if document.is_file or document.is_capture else document.id
    return [_local_url(document), document.url, claimed_url, mirrored_url(document), by_id]


def resolve_links(batches: list[Links], bodies: Ints, addresses: Sequence[list[str]]) -> Links:
    """The links between pages, each pair once. `bodies` says which document of the batches each page is."""
    ranked = [(url, page) for urls_ in zip(*addresses, strict=True) for page, url in enumerate(urls_) if url]
    if not ranked or not any(len(batch.targets) for batch in batches):
        return Links(np.zeros(len(bodies), np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64), [])
    known, first = np.unique(_hashes(url for url, _ in ranked), return_index=True)
    holders = np.array([page for _, page in ranked])[first]
    texts: dict[str, int] = defaultdict(count().__next__)
    counts, targets, anchors = [], [], []
    for batch in batches:
        places = np.minimum(known.searchsorted(batch.targets), len(known) - 1)
        found = known[places] == batch.targets
        used, numbers = np.unique(batch.anchors[found], return_inverse=True)
        counts.append(np.bincount(batch.origins[found], minlength=len(batch.counts)))
        targets.append(holders[places[found]])
        anchors.append(np.array([texts[" ".join(batch.anchor_texts[i].split())] for i in used], np.int64)[numbers])
    lengths = np.concatenate(counts)
    chosen = spans(offsets(lengths)[bodies], lengths[bodies])
    origin, target = np.repeat(np.arange(len(bodies)), lengths[bodies]), np.concatenate(targets)[chosen]
    kept = np.unique(origin * len(bodies) + target, return_index=True)[1]
    kept = kept[origin[kept] != target[kept]]
    anchor = np.concatenate(anchors)[chosen[kept]]
    return Links(np.bincount(origin[kept], minlength=len(bodies)), target[kept], anchor, list(texts))
