"""The account of all that the sources gave, from which each document gets its final id or its reason to be skipped.

Which capture of a URL is the latest, and which ids collide, is known only when everything has been seen.
"""

import posixpath
import re
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from antmap.common import urls
from antmap.common.errors import AntmapWarning, UsageError
from antmap.common.page import Document, Entry, NonPage, Notice, Skip
from antmap.common.settings import ReadOptions
from antmap.reading.revisits import repeated_captures
from antmap.reading.screening import screened
from antmap.reading.search_index import index_entries
from antmap.sources.source import Source

READ_AND_SKIPPED = 200  # the status of a capture that the server gave, and that is no page
_NO_CELLS: Mapping[str, str] = {}  # one for all pages
_URLS_OF_A_SESSION = 3  # two may be one shared document and its print view
# What browsers call the folder beside a saved page, in their commonest languages.
_ASSET_FOLDER = re.compile(r"(?:_files|\.files|-Dateien|_fichiers|_archivos|_arquivos|_bestanden|_pliki|-filer)/")


@dataclass(slots=True)
class Admitted:
    """A document that becomes a page, unless its text turns out to be of no use."""

    document: Document  # with its final id, and without its body
    position: int  # among all inputs
    body: int  # which of the documents that were handed out holds its text
    origin: int  # which of the sources gave it
    own_id: str  # as that source gave it


@dataclass(frozen=True, slots=True)
class Refusal:
    """A skip, with what it takes to tell which page of an atlas it stands in place of."""

    skip: Skip
    origin: int
    own_path: str  # see `Ledger.own_path`
    url: str


class Ledger:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources
        self.options = [source.options for source in sources]
        self.admitted: list[Admitted] = []
        self.skipped: dict[int, Skip] = {}  # by position
        self.refusals: list[Refusal] = []
        self.non_pages: Counter[str] = Counter()
        self.notices: list[Notice] = []
        self.inputs = 0
        self.bodies = 0
        self._sources_read = 0

    def documents(self) -> Iterator[Document]:
        """Read the sources, and hand out each document that has a body."""
        for origin in range(len(self.sources)):
            yield from self.documents_of(origin)

    def documents_of(self, origin: int) -> Iterator[Document]:
        options = self.options[origin]
        yield from self.record(origin, screened(self.sources[origin].entries(options), options))
        self._sources_read = origin + 1

    def expected_bodies(self) -> int | None:
        """How many there will be, if the rest is like what has been read; None where its size is not known."""
        if self._sources_read == len(self.sources):
            return self.bodies
        share = self.sources[self._sources_read].meter.share()
        if share is None or not self._sources_read + share:
            return None
        return round(self.bodies * len(self.sources) / (self._sources_read + share))

    def record(self, origin: int, entries: Iterable[Entry]) -> Iterator[Document]:
        """Enter what one of the sources gave, and pass on each document that has a body."""
        for entry in entries:
            if isinstance(entry, NonPage):
                self.non_pages[entry.kind] += 1
                continue
            if isinstance(entry, Notice):
                self.notices.append(entry)
                continue
            position = self.inputs
            self.inputs += 1
            if isinstance(entry, Skip):
                self.skipped[position] = entry
                path = self.own_path(origin, entry.source, entry.id)
                self.refusals.append(Refusal(entry, origin, path, entry.id if urls.is_web(entry.id) else ""))
                continue
            self.admitted.append(Admitted(without_body(entry), position, self.bodies, origin, entry.id))
            if entry.format != "revisit":
                self.bodies += 1
                yield entry

    def own_path(self, origin: int, source: str, own_id: str) -> str:
        """An id as its source gave it; and where that holds several tables or archives, in which."""
        return f"{source.removeprefix(self.sources[origin].name)}/{own_id}"

    @property
    def notes(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.text and not notice.is_warning]

    @property
    def skips(self) -> list[Skip]:
        """In the order of the input."""
        return [skip for _, skip in sorted(self.skipped.items())]

    @property
    def gaps(self) -> set[str]:
        """The sources, and paths within them, that were not read whole. A skipped file may have been a table."""
        paths = {f"{skip.source}/{skip.id}" for skip in self.skipped.values() if not urls.is_web(skip.id)}
        return paths | {notice.gap for notice in self.notices if notice.gap}

    def warn(self) -> None:
        for notice in self.notices:
            if notice.is_warning:
                warnings.warn(" ".join(notice.text.split()), AntmapWarning, stacklevel=4)

    def reject(self, reasons: Iterable[tuple[Admitted, str]]) -> None:
        rejected = list(reasons)
        for page, reason in rejected:
            document = page.document
            status = READ_AND_SKIPPED if document.is_capture else 0
            self.skipped[page.position] = Skip(document.id, reason, document.source, status, date=document.date)
            path = self.own_path(page.origin, document.source, page.own_id)
            self.refusals.append(Refusal(self.skipped[page.position], page.origin, path, document.url))
        if rejected:
            self.admitted = [page for page in self.admitted if page.position not in self.skipped]

    def contested_bodies(self) -> set[int]:
        """Those of the captures among which `finalise` must choose."""
        captures = [page for page in self.admitted if page.document.is_capture]
        counts = Counter(page.document.url for page in captures)
        return {page.body for page in captures if counts[page.document.url] > 1 and page.document.format != "revisit"}

    def finalise(self, refusals: Mapping[int, str], fingerprint_of: Callable[[int], Hashable]) -> None:
        """Choose among the captures and make the ids unique, once every source has been read.

        Both arguments go by the numbers of the bodies, and need to know only the `contested_bodies`.
        """
        self._check_kept_columns()
        self._drop_saved_parts()
        self._drop_search_indexes()
        self.reject(self._resolve_revisits())
        self.reject(self._outside_dates())
        # Before the captures are compared, so that a later bot check does not hide the page.
        self.reject((page, refusals[page.body]) for page in self.admitted if page.body in refusals)
        self._clear_session_tokens()
        # URLs that differ only in a token are one page if their texts say so.
        self.reject(self._earlier_captures(lambda page: page.document.raw_url))
        self.reject(self._earlier_captures(lambda page: fingerprint_of(page.body)))
        self._make_ids_unique()

    def _check_kept_columns(self) -> None:
        for source, options in zip(self.sources, self.options, strict=True):
            for name in () if "keep_column" in source.remembered else options.columns.keep:
                if self.admitted and not any(name in page.document.kept for page in self.admitted):
                    raise UsageError(f"no source has a column {name!r} to keep")

    def _clear_session_tokens(self) -> None:
        """A token that several URLs have is a session's, and chooses no page."""
        documents = [page.document for page in self.admitted if page.document.token]
        uses = Counter(token for token, _ in {(document.token, document.url) for document in documents})
        for document in documents:
            if uses[document.token] >= _URLS_OF_A_SESSION:
                document.token = ""

    def _drop_saved_parts(self) -> None:
        """The frames and adverts in the folder beside a saved page are parts of it."""
        files = [page for page in self.admitted if page.document.is_file]
        saved = {(page.document.source, posixpath.splitext(page.own_id)[0]) for page in files}
        self.reject(
            (page, f"a part of the saved page {page.own_id[: folder.start()]}")
            for page in files
            if (folder := _ASSET_FOLDER.search(page.own_id))
            and (page.document.source, page.own_id[: folder.start()]) in saved
        )

    def _drop_search_indexes(self) -> None:
        entries = index_entries([page.document for page in self.admitted])
        self.reject((self.admitted[position], reason) for position, reason in entries)

    def _resolve_revisits(self) -> Iterator[tuple[Admitted, str]]:
        for position, original in repeated_captures([page.document for page in self.admitted]):
            page = self.admitted[position]
            if original is None:
                page.body = -1
                yield page, f"a revisit on {page.document.date} that repeats a capture which is not among the pages"
            else:
                page.body = self.admitted[original].body

    def _outside_dates(self) -> Iterator[tuple[Admitted, str]]:
        if any(options.since or options.until for options in self.options):
            for page in self.admitted:
                if reason := date_fault(page.document.date, self.options[page.origin]):
                    yield page, reason

    def _earlier_captures(self, variant: Callable[[Admitted], Hashable]) -> Iterator[tuple[Admitted, str]]:
        """All but the latest of the captures that have the same URL and the same `variant`."""

        def recency(page: Admitted) -> tuple[str, str, str]:
            return page.document.date, page.document.source, page.document.payload_digest

        captures = [
            page
            for page in self.admitted
            if page.document.is_capture and self.options[page.origin].captures == "latest"
        ]
        captures.sort(key=recency)
        latest = {(page.document.url, variant(page)): page for page in captures}
        for page in captures:
            if (last := latest[page.document.url, variant(page)]) is not page:
                yield page, f"captured on {page.document.date}; the capture of {last.document.date} is used"

    def _make_ids_unique(self) -> None:
        """Every page of a collision is renamed, so that ids do not depend on the order of the sources."""
        documents = [page.document for page in self.admitted]
        collisions = _collisions(documents)
        if not collisions:
            return
        for same in collisions:
            for document in same:
                if document.is_capture:
                    document.id = f"{document.id} {document.date}"
        for same in _collisions(documents):
            if len({document.source for document in same}) > 1:
                for document in same:
                    is_own_source = document.is_file and document.source.endswith(f"/{document.id}")
                    document.id = document.source if is_own_source else f"{document.source}/{document.id}"
        while collisions := _collisions(documents):
            for same in collisions:
                for number, document in enumerate(same[1:], 2):
                    document.id = f"{document.id} ({number})"


def date_fault(date: str, options: ReadOptions) -> str:
    """Why a page of this date is left out, or "" if it is not."""
    if not options.since and not options.until:
        return ""
    if not date:
        return "has no date for --since or --until to go by"
    if date < options.since[: len(date)]:
        return f"captured on {date}, before --since"
    return f"captured on {date}, after --until" if date[: len(options.until)] > options.until else ""


def without_body(document: Document) -> Document:
    # Spelled out, since dataclasses.replace would take longer than parsing a row of JSON.
    return Document(
        document.id,
        document.source,
        document.format,
        "",
        url=document.url,
        date=document.date,
        published=document.published,
        kept=document.kept or _NO_CELLS,
        is_file=document.is_file,
        is_capture=document.is_capture,
        payload_digest=document.payload_digest,
        refers_to=document.refers_to,
        indexed_path=document.indexed_path,
        is_numbered=document.is_numbered,
        token=document.token,
        raw_url=document.raw_url,
    )


def _collisions(documents: list[Document]) -> list[list[Document]]:
    counts = Counter(document.id for document in documents)
    groups: dict[str, list[Document]] = {}
    if len(counts) < len(documents):
        for document in documents:
            if counts[document.id] > 1:
                groups.setdefault(document.id, []).append(document)
    return list(groups.values())
