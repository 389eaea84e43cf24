"""The merge step of reading: the workers' digests as words, in an order that the input's does not affect."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from antmap.common.arrays import Ints, Objects
from antmap.common.errors import AntmapError, UsageError
from antmap.common.page import Document, Entry
from antmap.common.progress import Progress, silent
from antmap.parallel import has_cluster, map_cluster
from antmap.reading.digest import Digest, batched, digest, lost_digest, map_documents
from antmap.reading.ledger import Admitted, Ledger, without_body
from antmap.reading.pile import Pile
from antmap.reading.screening import screened
from antmap.reading.summaries import Summaries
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
    as_read: list[Admitted]
    order: Ints  # for each page, its place in `as_read`
    bodies: Ints  # each page's number in the two spools
    summaries: Summaries
    words: Words
    links: Links
    structure: Structure
    spelled: Links  # see `gather_links`
    quoted_code: Counter[str]
    leads: Spool
    spool: Spool  # of the texts

    def __len__(self) -> int:
        return len(self.order)

    def page(self, row: int) -> Admitted:
        return self.as_read[int(self.order[row])]

    def each(self, fact: Callable[[Admitted], object], dtype: DTypeLike = object) -> NDArray[Any]:
        """A fact about every page. They are asked in the order in which they lie in memory, which is far quicker."""
        return np.fromiter(map(fact, self.as_read), dtype, len(self))[self.order]

    def column(self, name: str, dtype: DTypeLike = object) -> NDArray[Any]:
        """An attribute of every page, such as "document.url"."""
        return self.each(attrgetter(name), dtype)

    @cached_property
    def origins(self) -> Ints:
        """Which of the sources gave each page."""
        return self.column("origin", np.int64)

    @cached_property
    def urls(self) -> Objects:
        """Each page's URL, or else the one that it claims."""
        given = self.column("document.url")
        return np.where(given != "", given, self.summaries.claimed_url)

    def lead(self, row: int) -> str:
        return self.leads.read(self.bodies[row]).decode()

    def addresses(self) -> Ints:
        """(pages, 5): the hashes by which links may know each page. Links use the id that its source gave it."""
        places = np.argsort(self.order)
        documents = (
            page.document if page.document.id == page.own_id else replace(page.document, id=page.own_id)
            for page in self.as_read
        )
        return page_addresses(zip(documents, self.summaries.claimed_url[places], strict=True))[self.order]

    def source_keys(self) -> list[str]:
        """The identity of each source. One that has no path is known by its pages."""
        return [
            source.key or hashlib.sha256(self.summaries.fingerprint[self.origins == origin].tobytes()).hexdigest()[:32]
            for origin, source in enumerate(self.ledger.sources)
        ]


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
    parts: list[Summaries] = []
    done = 0
    words = WordsBuilder()
    links = [gather_links([])]
    quoted_code: Counter[str] = Counter()
    leads = Spool()
    spool = Spool()
    progress("Reading", 0, None)
    work = partial(digest, whole=whole, keep_text=keep_text)
    digest_all = partial(
        map_documents, work, jobs=jobs, on_lost=lost_digest, meanwhile=meanwhile, is_repeated=is_repeated
    )
    for part in _digests(ledger, work, digest_all):
        parts.append(part.summaries)
        done += len(part.summaries)
        words.add(part.words)
        links.append((part.links, part.structure, part.spelled))
        quoted_code.update(part.quoted_code)
        leads.extend(part.leads)
        spool.extend(part.texts)
        progress("Reading", done, None if progress is silent else ledger.expected_bodies())
        if limit and done > limit[0] and _sure_pages(ledger, Summaries.joined(parts)) > limit[0]:
            raise UsageError(limit[1])
    progress("Reading", done, done)
    if done != ledger.bodies:
        raise AntmapError(f"of {ledger.bodies:,} documents that went to the workers, {done:,} came back")
    summaries = Summaries.joined(parts)
    parts.clear()
    ledger.finalise(summaries.refusals(), lambda body: summaries.fingerprint[body].tobytes())
    pile.account = ledger
    ledger.warn()
    if limit and len(ledger.admitted) > limit[0]:
        raise UsageError(limit[1])

    pages = ledger.admitted
    ledger.admitted = []  # the pile keeps its account, and need not keep these alive
    bodies = np.fromiter(map(attrgetter("body"), pages), np.int64, len(pages))
    order = _by_content(pages, summaries.fingerprint[bodies])
    bodies = bodies[order]
    return Gathered(
        ledger=ledger,
        as_read=pages,
        order=order,
        bodies=bodies,
        summaries=summaries.take(bodies),
        words=words.build().take(bodies),
        links=join_links([part for part, _, _ in links]).take(bodies),
        structure=join_structures([part for _, part, _ in links]).take(bodies),
        spelled=join_links([part for _, _, part in links]).take(bodies),
        quoted_code=quoted_code,
        leads=leads,
        spool=spool,
    )


def _by_content(pages: list[Admitted], fingerprints: Ints) -> Ints:
    """The order by fingerprint, and then by id."""
    starts = np.ascontiguousarray(fingerprints[:, :8]).view(">u8").ravel().astype(np.uint64)
    order = np.argsort(starts)
    is_like_next = np.diff(starts[order]) == 0
    tied = np.union1d(np.flatnonzero(is_like_next), np.flatnonzero(is_like_next) + 1)
    order[tied] = sorted(order[tied].tolist(), key=lambda row: (fingerprints[row].tobytes(), pages[row].document.id))
    return order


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


def _sure_pages(ledger: Ledger, summaries: Summaries) -> int:
    """How many pages the documents so far make, with all captures of a URL as one."""
    if any(options.since or options.until for options in ledger.options):
        return 0
    read = (page for page in ledger.admitted if 0 <= page.body < len(summaries) and not summaries.refusal[page.body])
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
