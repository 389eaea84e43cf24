"""The merge step of reading: the workers' digests as words, in an order that the input's does not affect."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby

import numpy as np

from antmap.common.arrays import Ints
from antmap.common.errors import AntmapError, UsageError
from antmap.common.page import Document, Entry
from antmap.common.progress import Progress, silent
from antmap.parallel import has_cluster, map_cluster
from antmap.reading.digest import Digest, Summary, batched, digest, lost_digest, map_documents
from antmap.reading.ledger import Admitted, Ledger, without_body
from antmap.reading.pile import Pile
from antmap.reading.screening import screened
from antmap.records.links import Links, join_links
from antmap.records.structure import Structure, join_structures
from antmap.records.texts import Spool
from antmap.sources.remote import RemoteFile, RemoteSource
from antmap.text.links import gather_links, page_addresses
from antmap.text.splitting import WordsBuilder
from antmap.text.words import Words


@dataclass(frozen=True)
class Gathered:
    """Every page of a pile, sorted by content and then by id."""

    ledger: Ledger
    pages: list[Admitted]
    summaries: list[Summary]
    words: Words
    links: Links
    structure: Structure
    spelled: Links  # see `gather_links`
    quoted_code: Counter[str]
    spool: Spool  # the text of each document that had a body

    def addresses(self) -> Ints:
        """(pages, 5): the hashes by which links may know each page. Links use the id that its source gave it."""
        documents = []
        for page, summary in zip(self.pages, self.summaries, strict=True):
            document = page.document if page.document.id == page.own_id else replace(page.document, id=page.own_id)
            documents.append((document, summary.claimed_url))
        return page_addresses(documents)

    def source_keys(self) -> list[str]:
        """The identity of each source. One that has no path is known by its pages."""
        hashes = [hashlib.sha256() for _ in self.ledger.sources]
        for page, summary in zip(self.pages, self.summaries, strict=True):
            hashes[page.origin].update(summary.fingerprint)
        return [source.key or held.hexdigest()[:32] for source, held in zip(self.ledger.sources, hashes, strict=True)]


def gather(
    pile: Pile,
    jobs: int | None,
    progress: Progress,
    meanwhile: Callable[[], object],
    *,
    whole: bool = False,
    keep_text: bool = False,
    is_repeated: bool = False,
    limit: tuple[int, str] | None = None,
) -> Gathered:
    """Read a pile once. `whole` and `keep_text` are for `digest`; `meanwhile` and `is_repeated` for `map_documents`.

    `limit` is the most pages to take, and the error to raise as soon as there are surely more.
    """
    ledger = Ledger(pile.sources)
    summaries: list[Summary] = []
    words = WordsBuilder()
    links = [gather_links([])]
    quoted_code: Counter[str] = Counter()
    spool = Spool()
    progress("Reading", 0, None)
    work = partial(digest, whole=whole, keep_text=keep_text)
    digest_all = partial(
        map_documents, work, jobs=jobs, on_lost=lost_digest, meanwhile=meanwhile, is_repeated=is_repeated
    )
    for part in _digests(ledger, work, digest_all):
        summaries += part.summaries
        words.add(part.words)
        links.append((part.links, part.structure, part.spelled))
        quoted_code.update(part.quoted_code)
        spool.extend(part.texts)
        progress("Reading", len(summaries), None if progress is silent else ledger.expected_bodies())
        if limit and len(summaries) > limit[0] and _sure_pages(ledger, summaries) > limit[0]:
            raise UsageError(limit[1])
    progress("Reading", len(summaries), len(summaries))
    if len(summaries) != ledger.bodies:
        raise AntmapError(f"of {ledger.bodies:,} documents that went to the workers, {len(summaries):,} came back")
    ledger.finalise(summaries.__getitem__)
    pile.account = ledger
    ledger.warn()
    if limit and len(ledger.admitted) > limit[0]:
        raise UsageError(limit[1])

    pages = sorted(ledger.admitted, key=lambda page: (summaries[page.body].fingerprint, page.document.id))
    ledger.admitted = []  # the pile keeps its account, and need not keep these alive
    bodies = np.array([page.body for page in pages], np.int64)
    summaries = [summaries[page.body] for page in pages]
    return Gathered(
        ledger=ledger,
        pages=pages,
        summaries=summaries,
        words=words.build().take(bodies),
        links=join_links([part for part, _, _ in links]).take(bodies),
        structure=join_structures([part for _, part, _ in links]).take(bodies),
        spelled=join_links([part for _, _, part in links]).take(bodies),
        quoted_code=quoted_code,
        spool=spool,
    )


def _digests(
    ledger: Ledger,
    work: Callable[[list[Document]], Digest],
    digest_all: Callable[[Iterable[Document]], Iterator[Digest]],
) -> Iterator[Digest]:
    """Read the ledger's sources in order. On a cluster, workers fetch remote files themselves."""
    for is_fetched, group in groupby(
        enumerate(ledger.sources), lambda pair: has_cluster() and isinstance(pair[1], RemoteSource)
    ):
        if not is_fetched:
            documents = chain.from_iterable(ledger.documents_of(origin) for origin, _ in group)
            yield from digest_all(documents)
            continue
        for origin, source in group:
            assert isinstance(source, RemoteSource)
            for found, digests in map_cluster(
                partial(_digest_files, work), source.shares(ledger.options[origin]), _lost_file
            ):
                deque(ledger.record(origin, found), maxlen=0)
                yield from digests


def _digest_files(
    work: Callable[[list[Document]], Digest], files: list[RemoteFile]
) -> tuple[list[Entry], list[Digest]]:
    """What a worker sends back for some files: their entries without bodies, and the digests of the documents."""
    entries: list[Entry] = []

    def documents() -> Iterator[Document]:
        for file in files:
            for entry in screened(file.entries(), file.place.options):
                entries.append(without_body(entry) if isinstance(entry, Document) else entry)
                if isinstance(entry, Document) and entry.format != "revisit":
                    yield entry

    return entries, list(map(work, batched(documents())))


def _lost_file(file: RemoteFile, reason: str) -> tuple[list[Entry], list[Digest]]:
    return list(file.place.failure(reason)), []


def _sure_pages(ledger: Ledger, summaries: list[Summary]) -> int:
    """How many pages the documents so far make, with all captures of a URL as one."""
    if any(options.since or options.until for options in ledger.options):
        return 0
    read = (page for page in ledger.admitted if 0 <= page.body < len(summaries) and not summaries[page.body].refusal)
    return len({page.document.url if page.document.is_capture else page.position for page in read})


def no_pages(ledger: Ledger) -> AntmapError:
    """The error for sources that gave no page, with the commonest cause."""
    message = f"no pages in {', '.join(source.name for source in ledger.sources[:5])}"
    if ledger.skipped:
        reason, _ = Counter(skip.reason for skip in ledger.skipped.values()).most_common(1)[0]
        example = next(skip for skip in ledger.skipped.values() if skip.reason == reason)
        return AntmapError(f"{message}: {len(ledger.skipped):,} skipped, such as {example.id} ({reason})")
    if ledger.non_pages:
        return AntmapError(f"{message}, only {', '.join(kind for kind, _ in ledger.non_pages.most_common(3))}")
    return AntmapError(message)
