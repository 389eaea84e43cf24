"""Which links of a pile lead to an error, a redirect or a missing file. Only now are their anchors still at hand."""

import os
from collections.abc import Iterator
from functools import cache

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Ints, unique_hashes
from antmap.reading.gather import Gathered
from antmap.records.dead_links import DeadLink, DeadLinks
from antmap.sources.answers import faults_among
from antmap.text.exact_links import exact_url
from antmap.text.links import local_path

_MOST_MISSING = 0.5  # of the files that a folder links to; with more, it holds only some pages of a site


def find_dead_links(read: Gathered, addresses: Ints, keys: Ints) -> DeadLinks:
    links = read.links
    found = dict(_to_faults(read)) | dict(_to_missing_files(read, addresses))
    if not found:
        return DeadLinks.of([])
    origins = links.origins
    dead: dict[tuple[int, str], DeadLink] = {}
    for link, target in sorted(found.items()):
        page = int(origins[link])
        anchor = urls.without_secrets(" ".join(links.anchor_texts[links.anchors[link]].split()))
        has_menus = read.page(page).document.format in ("html", "revisit")
        in_menu = has_menus and links.targets[link] not in read.structure.listed.of(page)
        if (page, target) not in dead or not dead[page, target].anchor:
            dead[page, target] = DeadLink(int(keys[page]), target, anchor, in_menu)
    return DeadLinks.of(dead.values())


def _to_faults(read: Gathered) -> Iterator[tuple[int, str]]:
    """The number of each such link, and its target."""
    faulty = sorted({fault.url for fault in faults_among(read.ledger.skipped.values())})
    if faulty:
        by_hash = dict(zip(unique_hashes(map(exact_url, faulty)).tolist(), faulty, strict=True))
        for link in np.flatnonzero(np.isin(read.spelled.targets, list(by_hash))).tolist():
            yield link, by_hash[int(read.spelled.targets[link])]


def _to_missing_files(read: Gathered, addresses: Ints) -> Iterator[tuple[int, str]]:
    """The disk is asked, since a link may lead to an image or to a file that was left out."""
    spelled = read.spelled
    is_local = np.array([bool(text) for text in spelled.anchor_texts], bool)[spelled.anchors]
    if not is_local.any():
        return
    is_unknown = read.links.find(addresses) < 0
    sources = read.ledger.sources
    # The pages of an archive, even of one inside a folder, have no file.
    on_disk = read.each(
        lambda page: page.origin if sources[page.origin].file_of(page.document, page.own_id) else -1, int
    )
    origins = np.repeat(on_disk, spelled.counts)
    for number, source in enumerate(sources):
        if source.file or not source.folder:
            continue
        own = np.flatnonzero(is_local & (origins == number))
        missing = list(_missing(source.folder, own[is_unknown[own]], read))
        if len({path for _, path in missing}) <= _MOST_MISSING * len(np.unique(read.links.targets[own])):
            yield from missing


def _missing(folder: str, links: Ints, read: Gathered) -> Iterator[tuple[int, str]]:
    @cache
    def missing_path(address: str) -> str:
        path = local_path(address)
        names = {path, path.replace("?", "@"), local_path(address.partition("?")[0])}
        exists = any(os.path.lexists(f"{folder}/{name}") for name in names)
        return "" if exists else urls.public(path)

    for link, address in zip(links.tolist(), read.spelled.anchors[links].tolist(), strict=True):
        if path := missing_path(read.spelled.anchor_texts[address]):
            yield link, path
